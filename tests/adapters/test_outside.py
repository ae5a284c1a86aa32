"""Other people's libraries: through the Array API, and through an adapter of their own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from commands import gatherdiff, results
from contracts import check_rule
from gatherdiff.adapters import registry
from gatherdiff.adapters.array_api import dask

PAGE = (Path(__file__).parents[2] / "docs" / "adapters.md").read_text(encoding="utf-8")
STRICT, DASK = "array-api-strict==2.6.1", "dask==2026.11.0"
STANDARD = registry.load("array-api-strict").contract
LIBRARY = """\
from numpy import *
import numpy

__version__ = "1.0"

def take(x, indices, axis=None):
    return numpy.take(x, numpy.maximum(indices, 0), axis)
"""


def test_a_module_needs_no_adapter(tmp_path, monkeypatch):
    (tmp_path / "MyLib.py").write_text(LIBRARY)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    words = "--only", "take", "--programs", 200, "--no-cases", "--out", tmp_path / "out"
    assert gatherdiff("run", "--target", "array-api.MyLib", *words).returncode == 1
    found = results(tmp_path / "out")["findings"]
    assert ("wrong-value", ["negative index"]) in [(it["verdict"], it["trigger"]) for it in found]


@pytest.mark.framework
@pytest.mark.parametrize("rule", STANDARD, ids=lambda rule: rule.title)
def test_a_rule_of_the_standard_bears_on_its_example(rule, trials):
    """Neither library need take the freedom that it gives."""
    for trial in (*trials(STRICT, rule.example), *trials(DASK, rule.example)):
        assert not trial.verdict.is_finding
    promised = trials(STRICT, rule.example)[0].job.promised
    assert rule in (*promised.changed, *promised.may_raise.values())


@pytest.mark.framework
@pytest.mark.parametrize("rule", dask.RULES, ids=lambda rule: rule.title)
def test_dask_needs_its_own_rule(rule, target, trials):
    check_rule(rule, [DASK], target, trials)


@pytest.mark.framework
def test_the_adapter_of_the_docs_installs_and_checks_gradients(tmp_path, monkeypatch):
    (source,) = re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S)
    (settings,) = re.findall(r"^```toml\n(.*?)^```", PAGE, re.M | re.S)
    (command,) = re.findall(r"^gatherdiff (run --target autograd.*)", PAGE, re.M)
    assert len(source.splitlines()) < 80
    project, site = tmp_path / "project", tmp_path / "site"
    project.mkdir()
    (project / "gatherdiff_autograd.py").write_text(source)
    (project / "pyproject.toml").write_text(settings)
    install = [find_uv_bin(), "pip", "install", "-q", "--python", sys.executable]
    subprocess.run([*install, "--target", site, project], check=True)

    monkeypatch.setenv("PYTHONPATH", str(site))
    assert gatherdiff(*command.split(), "--out", tmp_path / "out").returncode in (0, 1)
    (target,) = results(tmp_path / "out")["targets"]
    assert target["spellings"]["getitem/__getitem__"]["gradients"] > 10
