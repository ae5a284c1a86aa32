"""The page in a browser, for each way in which a run can end."""

from pathlib import Path

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from browsing import card, shown
from gatherdiff.report import markdown
from gatherdiff.report.text import printable
from gatherdiff.store import results
from planted.numpy_bugs import NASTY
from stored_runs import multiplied, stored


@pytest.mark.parametrize(
    ("run", "heading", "why"),
    [
        ("green", "Passed Nothing new", "No program failed"),
        ("interrupted", "Error The run did not finish, 1 new finding", "The run was interrupted"),
        ("not_started", "Error The run did not finish", "No module named 'torch'"),
        ("lost_baseline", "Failed 1 new finding", "No baseline was found in last-night"),
        ("six_targets", "Failed 10 new findings, 1 new change", "10 findings are new"),
    ],
)
def test_the_first_screen_says_how_it_ended_and_on_what(visit, run, heading, why):
    page = visit(run)
    expect(page.locator("h1")).to_have_text(heading)
    expect(page.locator("#why").get_by_text(why)).to_be_in_viewport()
    targets = stored(run).targets
    rows = page.locator("#targets tbody tr")
    expect(rows).to_contain_text([each.target for each in targets])
    expect(rows).to_contain_text([(it.version or "did not start") for it in targets])
    assert len(shown(page)) == len(stored(run).items)


def test_a_bisection_names_the_release(visit):
    page, (finding,) = visit("bisection"), stored("bisection").findings
    expect(page.locator("#worse .since")).to_have_text("since 3.1.1, and not in 3.1.0")
    expect(page.locator(".strip .chip")).to_contain_text(
        ["2.6.2 (baseline): agrees", "3.1.0: agrees", f"3.1.1: {finding.verdict}"]
    )
    expect(page.locator(".others > summary")).to_contain_text("torch==2.13.0: agrees")
    expect(page.locator("#trend li")).to_have_class(["passed", "new"])


def test_a_replay_leads_with_the_lines_of_the_users_code(visit):
    page, run = visit("recorded"), stored("recorded")
    (line,), entry = run.lines, page.locator(".entry").first
    expect(page.locator("#why a").first).to_have_text("1 line of your code needs a look")
    expect(entry.locator(".sites")).to_have_text("train.py:6")
    expect(entry.locator(".sides pre")).to_have_text([line.before, line.after])
    expect(entry.locator(".instead")).to_contain_text("paddle.gather")
    known = next(each for each in run.findings if each.status == "known")
    assert shown(page)[0] == shown(page, "#yours")[0] == known.id
    page.get_by_role("searchbox").fill("train.py:6")
    expect(page.locator(".entry:visible .sites mark")).to_have_count(1 + len(run.items))
    entry.get_by_role("link", name=known.title).click()
    expect(card(page, known.id).locator(".sides")).to_be_in_viewport()
    assert "train.py:6" in markdown.summary(run)


def test_of_2000_findings_each_can_be_reached(visit):
    run = multiplied(stored("six_targets"), 2000)
    page = visit(run)
    assert len(shown(page, "#new")) == 100
    page.get_by_role("searchbox").fill("narrow")
    count = sum("narrow" in each.title for each in run.findings)
    page.get_by_role("button", name=f"Show all {count}").click()
    assert len(shown(page)) == count
    page.keyboard.press("Enter")
    expect(card(page, shown(page)[100]).locator(".program")).to_be_visible()
    page.goto(f"{page.url.partition('#')[0]}#{run.findings[-1].id}")
    expect(card(page, run.findings[-1].id).locator(".sides")).to_be_in_viewport()


def test_it_reads_without_scripts(visit):
    page, run = visit("six_targets", java_script_enabled=False), stored("six_targets")
    assert len(shown(page)) == page.locator(".card .sides").count() == len(run.items)
    expect(page.locator("button:visible")).to_have_count(0)


@pytest.mark.parametrize("folder", ["first-run", "format-1/night"])
def test_an_older_format_opens(visit, folder):
    run = results.read(Path(__file__).parents[1] / "support" / folder)
    page = visit(run, f"#{run.findings[-1].id}")
    expect(page.locator(".linked .sides")).to_be_in_viewport()
    expect(page.locator("#matrix td.absent")).to_have_count(0)


def test_markup_stays_text(visit, nasty):
    finding = replace(nasty.findings[1], sites=[NASTY])
    parts = dict.fromkeys(("program", "before", "after", "instead", "symptom"), NASTY)
    line = results.Line(
        sites=[NASTY], inside=[NASTY], target=finding.target, id=finding.id, **parts
    )
    page = visit(replace(nasty, findings=[finding], lines=[line]), f"#?text=alert&id={finding.id}")
    assert page.locator(".card summary b").text_content() == printable(NASTY)
    for part in ".card .sides", ".card .sites", ".line .sites", ".line .sides", ".instead":
        assert printable(NASTY) in page.locator(part).text_content()
    assert page.locator("script").count() == 1
    assert page.locator("a:not([href^='#'])").count() == 0
