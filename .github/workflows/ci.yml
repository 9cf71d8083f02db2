name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      # The editor tests install code-server with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install tmux and Chinese fonts
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends tmux fonts-noto-cjk
      - name: Allow user namespaces, in which the tests run sandboxes and agents
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - run: npm run test:fast
        env:
          # Under CI=true a skipped test fails, and the tests of Linux's namespaces skip themselves here.
          CI: 'false'

  # The core tests need a POSIX shell, so Windows has a suite of its own.
  windows:
    runs-on: windows-2025
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - run: npm run lint
      - run: npm run test:windows
