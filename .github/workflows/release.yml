# A tag such as v0.1.0 makes a draft release. Run by hand, it only builds.
name: Release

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
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag names the version of both workspaces
        if: github.ref_type == 'tag'
        run: |
          for manifest in Cargo.toml desktop/Cargo.toml; do
            grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" "$manifest" ||
              { echo "::error file=$manifest::The version is not that of $GITHUB_REF_NAME"; exit 1; }
          done

  command-line:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, because a binary needs a glibc as new as the one that it was built with.
        include:
          - { runner: ubuntu-22.04, platform: x86_64-linux }
          - { runner: ubuntu-22.04-arm, platform: aarch64-linux }
          - { runner: macos-15, platform: aarch64-macos }
          - { runner: macos-15-intel, platform: x86_64-macos }
          - { runner: windows-2025, platform: x86_64-windows }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        if: runner.os == 'Linux'
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build the server and the client
        if: runner.os == 'Linux'
        run: cargo build --release --locked -p stoa
      - name: Build the client alone
        if: runner.os != 'Linux'
        run: cargo build --release --locked -p stoa --no-default-features
      - name: Pack
        run: |
          version=$(target/release/stoa --version | cut -d ' ' -f 2)
          name=stoa-$version-$PLATFORM
          mkdir dist "$name"
          cp -r README.md docs "$name"
          if [[ $RUNNER_OS == Windows ]]; then
            cp target/release/stoa.exe "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp target/release/stoa "$name"
            tar czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: command-line-${{ matrix.platform }}
          path: dist/*
          if-no-files-found: error

  desktop:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, bundle: deb, extension: deb, target: x86_64-unknown-linux-gnu }
          - { runner: macos-15, bundle: dmg, extension: dmg, target: universal-apple-darwin }
          - { runner: windows-2025, bundle: nsis, extension: exe, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'macOS'
        run: rustup target add aarch64-apple-darwin x86_64-apple-darwin
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libayatana-appindicator3-dev libssl-dev libwebkit2gtk-4.1-dev
      - name: Build
        working-directory: desktop
        env:
          BUNDLE: ${{ matrix.bundle }}
          TARGET: ${{ matrix.target }}
        run: |
          npm ci
          npm run build -- --target "$TARGET" --bundles "$BUNDLE" -- --locked
      - uses: actions/upload-artifact@v4
        with:
          name: desktop-${{ matrix.bundle }}
          path: desktop/target/${{ matrix.target }}/release/bundle/${{ matrix.bundle }}/*.${{ matrix.extension }}
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [command-line, desktop]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Make a draft release
        working-directory: dist
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./* ../SHA256SUMS
