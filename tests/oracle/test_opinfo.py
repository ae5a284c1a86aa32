"""The oracle against PyTorch, on the samples that PyTorch tests its own makers and moves with."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import expecttest
import pytest

from gatherdiff.campaign.single.checking import check
from gatherdiff.campaign.single.excusing import Excuses
from gatherdiff.execute.trials import Subject
from gatherdiff.language.files import read_cases, shipped_cases
from gatherdiff.language.parser import parse
from planting import TORCH, interpreter

pytestmark = [pytest.mark.framework, pytest.mark.slow, pytest.mark.nightly]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """PyTorch's test code imports `expecttest`, which its wheel does not ask for."""
    folder = tmp_path_factory.mktemp("opinfo")
    shutil.copytree(Path(expecttest.__file__).parent, folder / "expecttest")
    script = Path(__file__).parents[1] / "support" / "opinfo_samples.py"
    variables = os.environ | {"PYTHONPATH": str(folder)}
    return json.loads(subprocess.check_output([interpreter(TORCH), script], env=variables))


@pytest.mark.parametrize("mode", ["eager", "jvp", "grad2"])
def test_each_sample_agrees_or_has_a_rule_or_a_known_issue(samples, target, mode):
    started, verdicts, unexplained = target(f"{TORCH}:{mode}"), Counter(), []
    excuses = Excuses(started, read_cases([shipped_cases()]))
    for name, programs in samples.items():
        checked = [check(Subject.of(parse(text)), started) for text in programs]
        assert any(each.verdict not in ("undefined", "unsupported") for each in checked), name
        verdicts.update(each.verdict.value for each in checked)
        pairs = zip(programs, checked, strict=True)
        unexplained += [
            text for text, it in pairs if it.verdict.is_finding and not excuses.sources(it)
        ]
    print(len(samples), "OpInfos:", dict(verdicts))
    assert unexplained == []
