# A tag such as v0.1.0 builds and publishes a release. Started by hand, it only builds.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: The tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" <(sed '/^$/q' Cargo.toml)
      - run: rustup update stable
      - run: cargo test --locked
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: python-source
          path: dist

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, libc: "2_28" }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, libc: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, libc: "2_28" }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.libc || 'auto' }}
          rust-toolchain: stable
          args: --release --out dist
      - name: Try the program, and pack it
        env:
          PROGRAM: target/${{ matrix.target }}/release/rolelint${{ matrix.suffix }}
          NAME: rolelint-${{ matrix.target }}
        run: |
          git init --quiet "$RUNNER_TEMP/sample"
          (program=$PWD/$PROGRAM && cd "$RUNNER_TEMP/sample" && "$program" init --team && "$program" check)
          mkdir "$NAME"
          cp "$PROGRAM" README.md LICENSE-* "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: python-${{ matrix.target }}
          path: dist
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.target }}
          path: rolelint-*.tar.gz

  github:
    if: github.event_name == 'push'
    needs: [source, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum rolelint-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes rolelint-* SHA256SUMS

  # Both registries have to trust this workflow and its `release` environment. No token is stored.
  python:
    if: github.event_name == 'push'
    needs: [source, build]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: python-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1

  crate:
    if: github.event_name == 'push'
    needs: [source, build]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable
      - uses: rust-lang/crates-io-auth-action@v1
        id: registry
      - run: cargo publish --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.registry.outputs.token }}
