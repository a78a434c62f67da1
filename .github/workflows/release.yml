# Builds both programs for each system. A tag that starts with v also publishes them.
#
# The site knows these files by their names; see SYSTEMS in src/web/site/laptop.js.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: stable
  CARGO_PROFILE_RELEASE_STRIP: "true"
  PROGRAMS: matchline matchline-adapter

jobs:
  linux:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, processor: x86_64 }
          - { runner: ubuntu-24.04-arm, processor: aarch64 }
    runs-on: ${{ matrix.runner }}
    env:
      PROCESSOR: ${{ matrix.processor }}
      TARGET: ${{ matrix.processor }}-unknown-linux-musl
      # A static glibc would not do: to look up a host name, it loads the laptop's own libraries.
      CC_x86_64_unknown_linux_musl: musl-gcc
      CC_aarch64_unknown_linux_musl: musl-gcc
    steps:
      - uses: actions/checkout@v5
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends musl-tools
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - name: Name the programs, and see that they are static and start
        run: |
          mkdir dist
          for program in $PROGRAMS; do
            cp "target/$TARGET/release/$program" "dist/$program-linux-$PROCESSOR"
            file "dist/$program-linux-$PROCESSOR" | grep -E 'static(ally|-pie) linked'
            "dist/$program-linux-$PROCESSOR" --version
          done
      - uses: actions/upload-artifact@v5
        with: { name: "linux-${{ matrix.processor }}", path: dist }

  # With MinGW, since that is the build which CI checks and the LAN rehearsal runs.
  windows:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends gcc-mingw-w64-x86-64-win32
      - run: rustup toolchain install stable --profile minimal
      - run: checks/cargo-for-windows build --release --locked
      - name: Name the programs
        run: |
          mkdir dist
          for program in $PROGRAMS; do
            cp "target/windows/x86_64-pc-windows-gnu/release/$program.exe" "dist/$program-windows-x86_64.exe"
          done
      - uses: actions/upload-artifact@v5
        with: { name: windows, path: dist }

  windows-starts:
    needs: windows
    runs-on: windows-2025
    steps:
      - uses: actions/download-artifact@v5
        with: { name: windows }
      - run: ./matchline-adapter-windows-x86_64.exe --version
      - run: ./matchline-windows-x86_64.exe play pentago One house Other house-random

  # One file runs on both kinds of Mac, since a browser does not tell which kind it is on.
  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal --target aarch64-apple-darwin,x86_64-apple-darwin
      - run: cargo build --release --locked --target aarch64-apple-darwin --target x86_64-apple-darwin
      - name: Join the two builds, and see that they start
        run: |
          mkdir dist
          for program in $PROGRAMS; do
            lipo -create -output "dist/$program-macos" target/*-apple-darwin/release/"$program"
            "dist/$program-macos" --version
          done
      - uses: actions/upload-artifact@v5
        with: { name: macos, path: dist }

  publish:
    needs: [linux, windows-starts, macos]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: { path: dist, merge-multiple: true }
      - run: cp ../python-adapter/matchline-adapter.py . && sha256sum matchline* > SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
