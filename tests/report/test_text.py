"""Text from users and frameworks stays text."""

from html.parser import HTMLParser
from pathlib import Path

import msgspec
import pytest

from gatherdiff.campaign import results
from gatherdiff.campaign.running import Plan, run
from gatherdiff.errors import UsageError
from gatherdiff.language.files import read_case, shipped_cases
from gatherdiff.report import differences
from gatherdiff.report.html import page
from gatherdiff.report.terminal import run_summary
from gatherdiff.report.upstream import upstream_report

NASTY = "</pre><script>alert(1)</script> \x1b[2J\n```\n# heading"


@pytest.fixture(scope="module")
def nasty():
    case = read_case(shipped_cases() / "numpy-ufunc-at-broadcast-value.case")
    real = run(Plan(targets=["numpy==2.4.6"], cases=[case], programs=0))
    fields = {"title": NASTY, "actual": NASTY, "known": "javascript:alert(1)", "status": "new"}
    finding = msgspec.structs.replace(real.findings[0], **fields)
    return msgspec.structs.replace(real, findings=[finding])


def test_in_the_page(nasty):
    tags, text = [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append((tag, dict(attributes).get("href", "#")))

        def handle_data(self, data):
            text.append(data)

    Reader().feed(page(nasty))
    assert [tag for tag, link in tags if tag == "script" or not link.startswith("#")] == []
    assert NASTY.replace("\x1b", "\\x1b") in text


def test_in_markdown(nasty):
    report = upstream_report(nasty, nasty.findings[0])
    assert report.startswith("# \\</pre\\>\\<script\\>")
    assert "````text\n</pre><script>alert(1)</script> \\x1b[2J\n```\n# heading\n````" in report


def test_in_the_terminal(nasty):
    assert "\\x1b[2J" in run_summary(nasty, Path())


def test_results_open_again_unless_they_are_newer(nasty, tmp_path):
    (tmp_path / results.FILE).write_bytes(results.encode(nasty))
    assert results.read(tmp_path) == nasty
    (tmp_path / results.FILE).write_text('{"format": 2}')
    with pytest.raises(UsageError, match="needs a newer gatherdiff"):
        results.read(tmp_path)


def test_the_page_of_differences_is_current():
    stored = Path(__file__).parents[2] / "docs" / "differences.md"
    assert stored.read_text(encoding="utf-8") == differences.page()
