"""Recording model code that others wrote, and replaying it.

    python benchmarks/recording.py FOLDER [transformers | flax | paddlenlp | keras_hub | cost]...

FOLDER gets an environment for each library, which a later run reuses, and the cases and reports.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

SCRIPTS = Path(__file__).with_name("recorded")
# What to install, and the targets of the replay. The first is the release that is recorded.
LIBRARIES = {
    "transformers": (
        ["torch==2.13.0", "transformers==5.27.1"],
        ["torch==2.13.0", "torch==2.0.0", "torch==2.13.0:compile"],
    ),
    "flax": (
        ["jax==0.10.2", "flax==0.12.8", "optax==0.2.9"],
        ["jax==0.10.2", "jax==0.6.0", "jax==0.10.2:jit"],
    ),
    "paddlenlp": (
        [
            "paddlepaddle==3.3.1",
            "paddlenlp==2.8.1",
            "aistudio-sdk<0.3",
            "pip",
            "setuptools",
            "huggingface_hub<0.26",
            "datasets<3",
            "pyarrow<18",
            "numpy<2",
        ],
        ["paddle==3.3.1", "paddle==3.2.0", "paddle==3.3.1:to_static"],
    ),
    "keras_hub": (
        ["tensorflow-cpu==2.22.0", "keras==3.15.1", "regex", "kagglehub", "tokenizers"],
        ["tensorflow==2.22.0", "tensorflow==2.21.0", "tensorflow==2.22.0:xla"],
    ),
}
# It would bring a second TensorFlow.
ALONE = {"keras_hub": "keras-hub==0.32.0"}
GATHERDIFF = sys.executable, "-m", "gatherdiff"


def printed(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def interpreter(folder, name):
    python = folder / name / "bin" / "python"
    if not python.exists():
        install = find_uv_bin(), "pip", "install", "-q", "--python", python
        printed(find_uv_bin(), "venv", "-q", "--python", "3.11", folder / name)
        printed(*install, *LIBRARIES[name][0])
        if name in ALONE:
            printed(*install, "--no-deps", ALONE[name])
    return python


def library(folder, name):
    command, cases = (
        (interpreter(folder, name), SCRIPTS / f"with_{name}.py"),
        folder / f"{name}-cases",
    )
    shutil.rmtree(cases, ignore_errors=True)
    same = printed(*command) == printed(*GATHERDIFF, "record", "--out", cases, "--", *command)
    texts = [each.read_text() for each in cases.glob("*.case")]
    said = {site for text in texts for site in re.findall(r"# library: (.*)", text)}
    listed = cases / "not-recorded.txt"
    unsaid = set(re.findall(r", in (\S+): ", listed.read_text() if listed.exists() else ""))
    census = printed(*command, "--census") if name == "transformers" else ""
    sites = said | unsaid | set(re.findall(r"census (.*)", census))
    print(f"{name}: the outputs are {'the same' if same else 'NOT the same'}")
    print(f"  {len(said)} of {len(sites)} lines of the library have a case; {len(texts)} cases")
    print(f"  {sum(map(len, texts)) / 1000:.0f} kB; without a case: {sorted(sites - said)}")
    targets = [word for each in LIBRARIES[name][1] for word in ("--target", each)]
    out = folder / f"{name}-report"
    words = "run", "--cases", cases, "--programs", "0", "--jobs", "1", "--out", out
    subprocess.run([*GATHERDIFF, *words, *targets])
    run = json.loads((out / "results.json").read_text())
    for target in LIBRARIES[name][1]:
        symptoms = [it["symptom"] for it in run["lines"] if it["target"] == target]
        print(f"  {target}: { ({each: symptoms.count(each) for each in symptoms}) }")


def cost(folder):
    command = interpreter(folder, "transformers"), SCRIPTS / "steps.py"
    recorder = *GATHERDIFF, "record", "--out", folder / "cost-cases", "--"
    for model in "llama", "mixtral":
        for steps in "300", "3000":
            bare, recorded = (
                [*map(float, printed(*before, *command, steps, model).split())]
                for before in ((), recorder)
            )
            time = f"{recorded[0] / bare[0]:.2f} times the {bare[0] * 1000:.1f} ms of a step"
            memory = f"{(recorded[1] - bare[1]) / 1000:+.1f} MB on {bare[1] / 1000:.0f}"
            print(f"{model}, {steps} steps: {time}; {memory}")


if __name__ == "__main__":
    for name in sys.argv[2:] or [*LIBRARIES, "cost"]:
        cost(Path(sys.argv[1])) if name == "cost" else library(Path(sys.argv[1]), name)
