name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        script: [run, packages]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the oldest supported Rust
        run: |
          toolchain=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$toolchain" --profile minimal --component clippy,rustfmt
          rustup default "$toolchain"
      - run: bash .ci/${{ matrix.script }}

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Write a project to check
        run: |
          mkdir sample
          touch sample/rolelint.toml
          echo "Read [the policy](rolelint.toml)." >sample/AGENTS.md
      - uses: ./
        with:
          working-directory: sample
          args: --strict
          sarif-file: rolelint.sarif
      - name: Later steps can run rolelint
        working-directory: sample
        run: |
          rolelint init --team
          git add .
          rolelint check --staged
