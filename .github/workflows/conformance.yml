name: Conformance

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  hosts:
    name: ${{ matrix.hosts }} hosts
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - hosts: pinned
            flags: ""
          - hosts: latest
            flags: --codex latest --opencode latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Allow user namespaces, which the suite and Codex's sandbox need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Compare with the hosts
        run: tests/conformance/run ${{ matrix.flags }}
