name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      UV_TORCH_BACKEND: cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the Pythons of the oldest releases
        # Only the versioned names go on PATH, so that `python3` stays the one above.
        run: |
          mkdir -p "$HOME/pythons/bin"
          for version in 3.7 3.8; do
            micromamba create --yes --quiet --prefix "$HOME/pythons/$version" \
              --channel conda-forge "python=$version"
            ln -s "$HOME/pythons/$version/bin/python$version" "$HOME/pythons/bin/"
          done
          echo "$HOME/pythons/bin" >> "$GITHUB_PATH"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/gatherdiff
          key: tests-ubuntu-24.04-${{ hashFiles('harness/gatherdiff/adapters/*/releases.py') }}
          restore-keys: tests-ubuntu-24.04-
      - run: .ci/run
