"""Running the installed command, as a user would."""

import json
import subprocess
import sys


def gatherdiff(*words, cwd=None):
    command = [sys.executable, "-m", "gatherdiff", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def results(folder):
    return json.loads((folder / "results.json").read_text())
