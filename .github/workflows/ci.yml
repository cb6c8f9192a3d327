name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_call:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        job: [lint, test, slow, agents]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: ${{ matrix.job == 'lint' && 'lint' || 'tests' }}
          save-if: ${{ github.ref == 'refs/heads/main' && (matrix.job == 'lint' || matrix.job == 'test') }}
      - if: matrix.job == 'agents'
        uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/real-agents
          key: real-agents-${{ runner.os }}-${{ hashFiles('scripts/real-agents') }}
      - name: Let the tests make namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: matrix.job == 'lint'
        run: rustup target add aarch64-apple-darwin x86_64-pc-windows-gnu
      - if: matrix.job == 'slow'
        uses: mamba-org/setup-micromamba@v2
      - run: .ci/run ${{ matrix.job }}
        env:
          REAL_AGENTS_DIR: ${{ runner.temp }}/real-agents

  other-systems:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          save-if: ${{ github.ref == 'refs/heads/main' }}
      - run: cargo test --locked --workspace --no-fail-fast

  audit:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo install --locked cargo-audit
      - run: cargo audit

  newest-agents:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Let the tests make namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq nftables tmux
      - run: scripts/real-agents --newest
