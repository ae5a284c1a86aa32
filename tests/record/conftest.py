import textwrap

import pytest

from commands import gatherdiff
from gatherdiff.language.files import read_case
from gatherdiff.targets.target import Target


@pytest.fixture
def record(tmp_path):
    """`record(spec, source)` records `main.py` in that target's interpreter, into `recorded/`."""

    def run(spec, source):
        (tmp_path / "main.py").write_text(textwrap.dedent(source).lstrip("\n"))
        done = gatherdiff("record", "--", Target(spec).locate(), "main.py", cwd=tmp_path)
        done.cases = [read_case(it) for it in sorted((tmp_path / "recorded").glob("*.case"))]
        done.sites = {site for case in done.cases for site in case.header("site")}
        return done

    return run
