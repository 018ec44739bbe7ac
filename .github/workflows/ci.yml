# `cargo xtask test workflows` checks this file with actionlint. It has not yet run on GitHub.
name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # Each system runs the steps that it can, and names the rest.
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # The instruction guard and the last release's examples need the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: cargo xtask test

  # What a Unity developer does at a desk: a plug-in for the editor, and one for the Linux server.
  desk:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-2025, platform: win-x64 }
          - { os: macos-15, platform: osx-arm64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mlugg/setup-zig@v2
        with:
          version: 0.15.2
      - run: cargo xtask package unity ${{ matrix.platform }} linux-x64

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - name: Build every platform's packages, and use each
        run: >-
          cargo xtask test packages oldest-glibc
          linux-x64 linux-arm64 linux-musl-x64 linux-musl-arm64 win-x64
      - run: cargo xtask package godot mesh
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist
          if-no-files-found: error

  project:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: cargo xtask test workflows deny
      # The mesh and the engines' plug-ins have lock files of their own.
      - name: Look for known vulnerabilities
        run: |
          micromamba create --yes --prefix "$RUNNER_TEMP/deny" cargo-deny=0.19
          git ls-files '*Cargo.lock' | sed 's/lock$/toml/' | xargs -I {} \
            "$RUNNER_TEMP/deny/bin/cargo-deny" --locked --all-features --workspace --manifest-path {} \
            check --config deny.toml advisories

  everything:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' || github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: cargo xtask test --all
