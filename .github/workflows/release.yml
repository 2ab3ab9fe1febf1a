# Pushing a tag such as v0.1.0 makes a draft release with a binary for each system, and their checksums.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # In Debian 12, so that the binary runs wherever glibc is 2.36 or later.
          - { name: linux-x86_64, runner: ubuntu-latest, container: "rust:1.95-bookworm" }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { name: macos-aarch64, runner: macos-latest }
          - { name: macos-x86_64, runner: macos-15-intel }
          - { name: windows-x86_64, runner: windows-latest, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      BUILT: target/release/slotpress${{ matrix.suffix }}
      ASSET: slotpress-${{ matrix.name }}${{ matrix.suffix }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      # The binary holds the files that `init` writes, which must keep their line endings on Windows.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo build --release --locked
      - name: Check that the tag is the binary's version
        run: |
          version=$("$BUILT" --version)
          if [[ $version != "slotpress ${GITHUB_REF_NAME#v}" ]]; then
            echo "error: the tag is $GITHUB_REF_NAME, but this is $version" >&2
            exit 1
          fi
          cp "$BUILT" "$ASSET"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.name }}
          path: ${{ env.ASSET }}
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - run: sha256sum slotpress-* >SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes slotpress-* SHA256SUMS
