name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    # The last image that has Python 3.7, which the oldest releases need.
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    env:
      UV_TORCH_BACKEND: cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # The last one is the default.
          python-version: |
            3.7
            3.8
            3.11
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/gatherdiff
          key: tests-${{ hashFiles('harness/gatherdiff/adapters/*/releases.py') }}
          restore-keys: tests-
      - run: .ci/run
