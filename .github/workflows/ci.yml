name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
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
