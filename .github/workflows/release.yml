name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency: release-${{ github.ref }}

jobs:
  tag:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/check-tag "$GITHUB_REF_NAME"

  checks:
    needs: tag
    uses: ./.github/workflows/ci.yml

  build:
    needs: tag
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    # A binary needs the glibc that it was built with, so Linux builds in an older system than the runner's.
    container: ${{ startsWith(matrix.runner, 'ubuntu') && 'buildpack-deps:22.04' || '' }}
    defaults:
      run:
        shell: bash
    env:
      # So that Windows needs no Visual C++ runtime.
      RUSTFLAGS: ${{ startsWith(matrix.runner, 'windows') && '-C target-feature=+crt-static' || '' }}
    steps:
      - if: startsWith(matrix.runner, 'ubuntu')
        run: apt-get update -qq && apt-get install -y -qq jq
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@1.95
      # Apart from the next step, so that no build script sees the secrets.
      - run: cargo build --locked --release
      - run: scripts/release "$GITHUB_REF_NAME"
        env:
          ALLOW_UNSIGNED: ${{ vars.ALLOW_UNSIGNED }}
          MACOS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          MACOS_CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          NOTARY_KEY: ${{ secrets.NOTARY_KEY }}
          NOTARY_KEY_ID: ${{ secrets.NOTARY_KEY_ID }}
          NOTARY_ISSUER: ${{ secrets.NOTARY_ISSUER }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*
          if-no-files-found: error

  publish:
    needs: [checks, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - run: scripts/package dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: scripts/publish "$GITHUB_REF_NAME" dist
        env:
          GH_TOKEN: ${{ github.token }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
