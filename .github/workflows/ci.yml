name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          # The install test clones this checkout and reads its history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.27"
          cache-dependency-path: |
            go.sum
            .ci/tools/go.sum
            .ci/e2e/servers/mcp-go/go.sum
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          cache: npm
          cache-dependency-path: .ci/e2e/package-lock.json
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        env:
          # Ubuntu's chromium package is a snap; the runner comes with Chrome.
          CHROMIUM: /usr/bin/google-chrome

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.27"
      - run: go run ./cmd/mcpconform check --mock --strict

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/check
        with:
          start: go run ./cmd/mcpconform mock --instant --listen 127.0.0.1:3000
          url: http://127.0.0.1:3000
          allow: all
          strict: true
