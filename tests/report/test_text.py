"""Text from users and frameworks stays text."""

import re
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from markdown_it import MarkdownIt

from gatherdiff.errors import UsageError
from gatherdiff.report import catalogue, differences, junit, markdown
from gatherdiff.report.terminal import run_summary
from gatherdiff.report.text import printable, without_paths
from gatherdiff.report.upstream import upstream_report
from gatherdiff.store import results
from planted.numpy_bugs import NASTY

SHOWN = printable(NASTY)


def test_control_characters_are_written_out():
    assert printable("a\x00\x1b\ufffe\ud800\n\té") == "a\\x00\\x1b\\ufffe\\ud800\n\té"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('File "/home/a b/env/lib/python3.11/site-packages/jax/x.py",', 'File ".../jax/x.py",'),
        ("(at /scratch/ann/pytorch/Index.cpp:12)", "(at .../Index.cpp:12)"),
        ("no space in /Users/ann", "no space in ~"),
        ("see https://a.org/b/c, and/or x[1]/2/3", "see https://a.org/b/c, and/or x[1]/2/3"),
    ],
)
def test_paths_of_the_machine_are_left_out(text, left):
    assert without_paths(text) == left


@pytest.mark.parametrize("status", ["new", "persisting"])
def test_in_markdown(nasty, status):
    finding = msgspec.structs.replace(nasty.findings[1], status=status)
    run = msgspec.structs.replace(nasty, findings=[finding])
    for text in (markdown.summary(run), upstream_report(run, finding)):
        blocks = MarkdownIt("commonmark").enable("table").parse(text)
        spans = [span for block in blocks for span in block.children or ()]
        assert {span.type for span in spans} == {"text"}
        assert "html_block" not in {block.type for block in blocks}
        assert " ".join(SHOWN.split()) in [span.content for span in spans]
        in_full = status == "new" or text.startswith("# \\<")
        assert any(SHOWN in each.content for each in blocks if each.type == "fence") == in_full


def test_in_junit(nasty):
    planted, clean = root = ElementTree.fromstring(junit.document(nasty))
    (failed,) = planted.findall("testcase[failure]")
    assert failed.get("name").endswith(SHOWN)
    assert SHOWN.splitlines()[0] in failed[0].text
    assert planted.find("testcase/skipped").get("message") == "persisting: wrong-value"
    assert [planted.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [each.get("name") for each in clean.iter("testcase")][1:] == ["take", "masked_select"]
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("6", "1", "0")


def test_a_run_that_failed_is_an_error_in_junit(nasty):
    root = ElementTree.fromstring(junit.document(msgspec.structs.replace(nasty, interrupted=True)))
    assert root.get("errors") == "2"


def test_in_the_terminal(nasty):
    assert "\\x1b[2J" in run_summary(nasty, Path())


def test_a_summary_stays_short(nasty):
    long = msgspec.structs.replace(nasty.findings[1], title="`" * 9999, program="é" * 99999)
    many = [msgspec.structs.replace(long, status=it) for it in ("new", "known")] * 1000
    assert len(markdown.summary(msgspec.structs.replace(nasty, findings=many)).encode()) < 2**18


def test_results_open_again_unless_they_are_newer(nasty, tmp_path):
    (tmp_path / results.FILE).write_bytes(results.encode(nasty))
    assert results.read(tmp_path) == nasty
    (tmp_path / results.FILE).write_text('{"format": 3}')
    with pytest.raises(UsageError, match="needs a newer gatherdiff"):
        results.read(tmp_path)


@pytest.mark.parametrize(
    ("name", "maker"), [("differences", differences), ("catalogue", catalogue)]
)
def test_a_generated_page_is_current(name, maker):
    stored = Path(__file__).parents[2] / "docs" / f"{name}.md"
    assert stored.read_text(encoding="utf-8") == maker.page()


@pytest.mark.parametrize(
    ("name", "section"),
    [
        ("openvino-write-by-mask", "Silent wrong results"),
        ("tensorflow-product-with-bools", "Invalid programs that get a result"),
        ("paddle-value-with-extra-axes", "Crashes and hangs"),
        ("returnn-sum-over-a-set", "Not counted"),
        ("paddle-index-put-0d-mask", "Not counted"),
        # Fixed long ago, fixed in the newest release, in a mode that this lacks, and a twin.
        ("merged-batch-time", None),
        ("torch-gather-broadcast-int32-index", None),
        ("torch-script-0d-mask", None),
        ("jax-addupdate-int-and-step", None),
    ],
)
def test_the_catalogue_has_a_bug_under_its_harm_alone(name, section):
    parts = catalogue.page().split("\n## ")
    found = [each.partition("\n")[0] for each in parts if f"cases/{name}.case" in each]
    assert found == [section] * bool(section)


def test_the_readme_counts_what_the_catalogue_holds():
    text, readme = catalogue.page(), (Path(__file__).parents[2] / "README.md").read_text()
    rows = [
        len(re.findall(r"\| (\[reported upstream|no report)", it)) for it in text.split("\n## ")
    ]
    assert f"[{sum(rows)} bugs in the newest releases]" in readme
    assert f"{rows[1]} give a wrong result silently" in readme
    assert f"{text.count('[reported upstream]')} were reported upstream" in readme
