"""Runs on real frameworks, one for each state of the report, kept so that its tests are quick.

python tests/support/stored_runs.py [NAME]...    makes them again
"""

import functools
import itertools
import lzma
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from commands import gatherdiff
from gatherdiff.language.files import shipped_cases
from gatherdiff.store import results
from planting import interpreter

FOLDER = Path(__file__).with_name("runs")
HOME = "/home/someone"

PADDLE, OLD_PADDLE, TORCH = "paddle==3.3.1", "paddle==2.6.2", "torch==2.13.0"


@functools.cache
def stored(name):
    text = lzma.decompress((FOLDER / f"{name}.json.xz").read_bytes())
    return msgspec.json.decode(text, type=results.Run)


def multiplied(run, count):
    """With its findings repeated under other ids until there are that many."""
    repeated = zip(range(count), itertools.cycle(run.findings))
    findings = [msgspec.structs.replace(it, id=f"{number:012x}") for number, it in repeated]
    return msgspec.structs.replace(run, findings=findings, changes=[])


def _words(targets, *more, cases=None):
    """With `cases`, it has those shipped ones and no others."""
    paths = (it for pattern in cases or () for it in sorted(shipped_cases().glob(pattern)))
    words = [word for each in targets for word in ("-t", each)]
    words += [word for each in paths for word in ("--cases", each)]
    return ["run", *words, *["--no-cases"] * (cases is not None), "--jobs", 1, *more]


def _run(folder, targets, *more, **options):
    gatherdiff(*_words(targets, "--out", "night", *more, **options), cwd=folder)


def green(folder):
    for seed in (0, 1):
        _run(folder, ["numpy"], "--programs", 100, "--seed", seed, "--baseline", "night", cases=[])


def red(folder):
    _run(folder, [OLD_PADDLE, "torch==1.6.0"], "--programs", 400)
    _run(folder, [PADDLE, TORCH], "--programs", 400, "--seed", 1, "--baseline", "night")


def interrupted(folder):
    words = _words([PADDLE], "--minutes", 5, "--out", "night", cases=[])
    command, out = [sys.executable, "-m", "gatherdiff", *map(str, words)], folder / "night"
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as run:
        while not ((out / results.FILE).exists() and results.read(out).findings):
            assert run.poll() is None
            time.sleep(0.2)
        run.send_signal(signal.SIGINT)


def not_started(folder):
    _run(folder, ["numpy", f"torch@{sys.executable}"], "--programs", 30, cases=[])


def lost_baseline(folder):
    options = "--only", "take_along_axis", "--programs", 60, "--baseline", "last-night"
    _run(folder, [TORCH], *options, cases=[])


def bisection(folder):
    (folder / "view.case").write_text(
        'x = arange((2, 2), "float32")\ni = array([0], "int64")\nout = transpose(x, (1, 0))[:, i]\n'
    )
    options = "--cases", "view.case", "--programs", 0, "--baseline", "night"
    _run(folder, [OLD_PADDLE], *options, cases=[])
    _run(folder, [PADDLE, TORCH], *options, "--bisect", cases=[])


def six_targets(folder):
    targets = "torch==1.6.0", TORCH, OLD_PADDLE, PADDLE, f"{PADDLE}:to_static", "jax==0.10.2"
    cases = "form-*.case", "paddle-multiply-half-kernel.case", "paddle-narrow-in-a-graph.case"
    _run(folder, targets, "--programs", 12, cases=cases)


TRAINING = """\
import paddle

table = paddle.arange(12, dtype="float32").reshape([3, 4])
rows = paddle.to_tensor([2, 0])
print(paddle.gather(table, rows))
print(table.transpose([1, 0])[:, rows])
print(table[::-1, 3:0:-2])
row = paddle.zeros([4])
row[:] = table[:1]
"""


def recorded(folder):
    (folder / "train.py").write_text(TRAINING)
    gatherdiff("record", "--out", "calls", "--", interpreter(OLD_PADDLE), "train.py", cwd=folder)
    _run(folder, [OLD_PADDLE, PADDLE], "--cases", "calls", "--programs", 0)


def _store(name):
    with tempfile.TemporaryDirectory() as scratch:
        globals()[name](Path(scratch))
        text = (Path(scratch) / "night" / results.FILE).read_text()
    checkout = Path(__file__).parents[2]
    places = {scratch: "work", sys.prefix: "venv", checkout: "gatherdiff", Path.home(): ""}
    for path, stand_in in places.items():
        text = text.replace(f"{path}/", f"{Path(HOME, stand_in)}/")
    packed = msgspec.json.format(text.encode(), indent=-1)
    (FOLDER / f"{name}.json.xz").write_bytes(lzma.compress(packed))


if __name__ == "__main__":
    for each in sys.argv[1:] or [path.name.partition(".")[0] for path in FOLDER.iterdir()]:
        _store(each)
