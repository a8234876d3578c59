name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: uv run unbury demo
      - name: Put Chrome on PATH for the web page's tests
        run: |
          printf '#!/bin/sh\nexec "%s" "$@"\n' "$CHROME" >"$RUNNER_TEMP/google-chrome"
          chmod +x "$RUNNER_TEMP/google-chrome"
          echo "$RUNNER_TEMP" >>"$GITHUB_PATH"
        env:
          CHROME: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
      - run: uv run pytest

  containers:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        service: [demo, test-opensearch, test-elasticsearch]
    steps:
      - uses: actions/checkout@v5
      - run: docker compose -f docker/compose.yaml run --rm ${{ matrix.service }}
      - if: failure()
        run: docker compose -f docker/compose.yaml --profile "*" logs --tail 100

  packages:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest]
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: uvx cibuildwheel --output-dir dist
      - if: matrix.os == 'ubuntu-latest'
        run: uv build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: dist/
