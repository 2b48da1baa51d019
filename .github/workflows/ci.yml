name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: 3.11-bookworm, targets: lint docs test }
          - { os: ubuntu-24.04-arm, python: 3.11-bookworm, targets: test }
          - { os: ubuntu-latest, python: 3.11-bookworm, targets: test-lowest }
          - { os: ubuntu-latest, python: "3.15", targets: test } # The newest that Numba supports.
    runs-on: ${{ matrix.os }}
    container: python:${{ matrix.python }} # Debian, whose packages .ci/run installs.
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run ${{ matrix.targets }}

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PYTHONUTF8: "1" # The tests read and write text without naming its encoding.
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.13" }
      - run: make test PYTHON=python
        shell: bash
