"""What a maintainer does with the page of a red night, in a browser.

The night is Paddle 3.3.1 and torch 2.13.0, against a baseline of 2.6.2 and 1.6.0.
"""

import re

import pytest
from playwright.sync_api import expect

from browsing import card, copied, shown
from gatherdiff.store.results import Finding, members
from stored_runs import HOME, stored

RED = stored("red")
PHONE = {"viewport": {"width": 340, "height": 640}, "is_mobile": True}


def first(holds, items=RED.items):
    """One whose id is on no other target, and so is its anchor."""
    ids = [each.id for each in RED.items]
    return next(each for each in items if holds(each) and ids.count(each.id) == 1)


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    return {anchor[:12] for anchor in shown(page)}


def test_it_opens_on_the_outcome_why_and_against_what(visit):
    page = visit("red")
    findings, changes = len(RED.new_findings), len(RED.new_changes)
    expect(page.locator("h1")).to_have_text(
        f"Failed {findings} new findings, {changes} new changes"
    )
    reasons = [f"{findings} got worse", f"{changes} behaviours changed"]
    expect(page.locator("#why a")).to_have_text(reasons)
    date = RED.trend[0].started[:16].replace("T", " ")
    rows = [f"paddle==3.3.1 2.6.2 {date}", f"torch==2.13.0 2.13.0+cpu 1.6.0 {date}"]
    expect(page.locator("#targets tbody tr")).to_contain_text(rows)
    expect(page.get_by_role("button", name="Copy upstream report")).to_be_in_viewport()


def test_everything_that_got_worse_comes_first(visit):
    page = visit("red")
    worse = [it for it in RED.findings if any(each.evidence.passed_before for each in members(it))]
    anchors = shown(page)[: len(worse)]
    assert sorted(each[:12] for each in anchors) == sorted(each.id for each in worse)
    assert anchors == shown(page, "#worse")
    crash = first(lambda it: (it.status, it.verdict) == ("known", "crash"), worse)
    expect(card(page, crash.id)).to_contain_text("does not fail the run: this bug comes and goes")
    expect(page.locator("#why")).to_contain_text("crashes or hangs")


def test_a_change_says_what_happens_now(visit):
    change = first(lambda it: it.kind == "now-accepts" and it.old_rule, RED.changes)
    page = visit("red", f"#{change.id}")
    summary = card(page, change.id).locator(".about")
    expect(summary.locator("b")).to_contain_text("now accepts a call that it refused")
    expect(summary).to_contain_text(f"No longer true: {change.old_rule[0].replace('`', '')}")
    expect(summary.locator("code").first).to_be_visible()
    assert "`" not in "".join(page.locator(".about").all_text_contents())


def test_each_change_is_there_once_with_a_script_to_copy(visit):
    page = visit("red")
    assert sorted(each[:12] for each in shown(page, "#changed")) == sorted(
        each.id for each in RED.new_changes
    )
    told = page.locator("#changed .about").evaluate_all(
        """all => all.map(it => it.closest(".card").dataset.target
            + (it.querySelector(".rule") ?? it.querySelector("b")).textContent)"""
    )
    assert len(set(told)) == len(told)
    assert len({each.script for each in RED.changes} - {None}) == len(RED.changes)
    change = first(lambda it: it.variants, RED.new_changes)
    card(page, change.id).locator(".about").click()
    assert copied(card(page, change.id), "Copy script") == change.script


def test_a_search_finds_whole_words_and_phrases_and_marks_them(visit):
    page = visit("red")
    about = {it.id for it in RED.items if any("put" in _operations(each) for each in members(it))}
    assert search(page, "put") == about
    marks = page.locator(".card:visible").evaluate_all(
        "all => all.map(it => it.querySelector('summary mark')?.textContent.toLowerCase())"
    )
    assert set(marks) <= {"put", "put_"}
    assert set() < search(page, '"empty array"') < search(page, "array empty")
    assert search(page, '"array empty"') == set()
    # Every script has this, and a word that is nowhere whole is looked for as a part.
    assert search(page, "SystemExit") == set()
    assert search(page, "masked_scat") >= search(page, "masked_scatter") != set()


def _operations(example):
    return {example.operation, *re.findall(r"(\w+)\(", example.program)}


def test_a_mark_spans_a_highlighted_program_and_changes_no_copy(visit):
    finding = first(lambda it: "x[m] = v" in it.program and it.script, RED.findings)
    found = card(visit("red", f'#?text="x[m] = v"&id={finding.id}'), finding.id)
    assert "".join(found.locator("> .program mark").all_text_contents()) == "x[m] = v"
    assert copied(found, "Copy script") == finding.script
    found.page.get_by_role("button", name="Clear").click()
    expect(found.page.locator("mark, .snippet")).to_have_count(0)
    assert found.locator("> .program").text_content() == finding.program


def test_a_filter_moves_the_counts_matches_variants_and_says_if_nothing_does(visit):
    page = visit("red")
    page.get_by_label("verdict").select_option("crash")
    crashes = [it for it in RED.items if any(each.symptom == "crash" for each in members(it))]
    assert any(each.symptom != "crash" for each in crashes)
    assert sorted(each[:12] for each in shown(page)) == sorted(each.id for each in crashes)
    for name in "worse", "changed", "fixed", "known":
        count = str(len(shown(page, f"#{name}")))
        expect(page.locator(f"[data-count={name}]")).to_have_text([count, count])
    expect(page.locator("output")).to_contain_text(f"{len(crashes)} of {len(RED.items)}")
    page.locator("h1").click()
    page.keyboard.press("/")
    page.keyboard.type("zebra")
    expect(page.get_by_text("Nothing matches")).to_be_in_viewport()


def test_each_cell_of_the_matrix_leads_to_as_many_items_as_it_says(visit):
    page = visit("red", "#?text=gather")
    link = page.locator("#matrix td a").first
    link.click()
    assert len(shown(page)) == int(link.text_content().split()[0])
    expect(page.locator(".card:visible").first).to_be_in_viewport()
    pairs = page.locator("#matrix td a, #targets a").evaluate_all(
        """all => all.map(link => {
            link.click();
            const listed = document.querySelectorAll(".card:not(.extra)");
            return [parseInt(link.textContent), listed.length];
        })"""
    )
    assert len(pairs) > 40
    assert [said for said, _ in pairs] == [listed for _, listed in pairs]


def test_the_matrix_has_a_key_and_says_why_a_cell_is_empty(visit):
    def cells(page, operation):
        return page.locator(f"#matrix tr:has(th:text-is('{operation}')) td")

    page = visit("six_targets")
    key = page.locator("#matrix .key dt").all_text_contents()
    assert {"not run", "not counted", "no such function"} < set(key)
    # The first two are torch 1.6.0 and 2.13.0.
    expect(cells(page, "take_along_axis").nth(0)).to_have_text("no such function")
    expect(cells(page, "take_along_axis").nth(1)).to_have_text("not run")
    expect(cells(page, "argmax").nth(0)).to_have_text("not run")
    # Programs multiply on every target.
    assert {it.strip() for it in cells(page, "multiply").all_text_contents()} == {
        "1 known",
        "not counted",
    }


def test_a_link_keeps_the_filter_and_the_finding(visit):
    page = visit("red")
    page.locator("[name=target]").select_option("torch==2.13.0")
    search(page, "index")
    anchors = shown(page)
    card(page, anchors[-1]).locator(".about").click()
    link = copied(card(page, anchors[-1]), "Copy link")
    assert link == page.url
    other = visit("red", link[link.index("#") :])
    assert shown(other) == anchors
    expect(card(other, anchors[-1]).locator(".program").first).to_be_in_viewport()
    other.get_by_role("link", name="Matrix").click()
    other.reload()
    assert shown(other) == anchors
    other.go_back()
    expect(card(other, anchors[-1])).to_have_class(re.compile("linked"))


def test_a_link_to_a_folded_finding_or_a_variant_opens_it(visit):
    finding = first(lambda it: it.status == "known" and it.variants, RED.findings[::-1])
    page = visit("red", f"#{finding.id}")
    expect(card(page, finding.id).locator(".sides")).to_be_in_viewport()
    page.goto(f"{page.url.partition('#')[0]}#?verdict=fix&id={finding.variants[0].id}")
    expect(page.locator(".linked .variants")).to_contain_text(finding.variants[0].id)


@pytest.mark.parametrize(
    ("run", "fragment", "word"),
    [
        ("red", "#?target=jax%3D%3D0.1", "no target “jax==0.1”"),
        ("red", "#0123456789ab", "no finding or change “0123456789ab”"),
        ("green", "#?id=<b>%", "no finding or change “<b>%”"),
    ],
)
def test_a_link_to_what_the_run_lacks_says_so(visit, run, fragment, word):
    notice = visit(run, fragment).get_by_role("alert")
    expect(notice).to_contain_text(word)
    expect(notice).to_be_in_viewport()


def test_the_upstream_report_says_the_fault_links_the_issue_and_holds_no_path(visit):
    def report(run, item):
        return copied(card(visit(run, f"#{item.id}"), item.id), "Copy upstream report")

    known = first(lambda it: it.script and str(it.known).startswith("https://"), RED.findings)
    assert f"Existing report: <{known.known}>" in report("red", known)
    bare = next(it for it in stored("six_targets").findings if it.title == "masked_fill")
    assert report("six_targets", bare).startswith("# masked\\_fill returns wrong values\n")
    traced = report("red", first(lambda it: HOME in it.before, RED.changes))
    assert ".../torch/lib/libc10.so" in traced
    assert "someone" not in traced


def test_a_second_click_on_copy_gives_the_same_text(visit):
    page = visit("red")
    finding = next(each for each in RED.findings if each.id == shown(page)[0])
    box = page.get_by_role("button", name="Copy script").bounding_box()
    for _ in range(2):
        page.evaluate("navigator.clipboard.writeText('')")
        page.mouse.click(box["x"] + box["width"] - 3, box["y"] + box["height"] / 2)
        page.wait_for_function("() => navigator.clipboard.readText()")
        assert page.evaluate("navigator.clipboard.readText()") == finding.script
        expect(page.get_by_text("Copied the script")).to_be_visible()
    # A page that is served over plain HTTP has no such function.
    page.evaluate("navigator.clipboard.writeText = undefined")
    assert finding.script in copied(card(page, finding.id), "Copy upstream report")


def test_a_fixed_wrong_gradient_shows_the_gradients(visit):
    fixed = first(lambda it: (it.status, it.symptom) == ("fixed", "wrong-gradient"))
    sides = card(visit("red", f"#{fixed.id}"), fixed.id).locator(".sides > div")
    expect(sides).to_contain_text(["gradient of", "gradient of"])
    expect(sides.locator(".grid").last).to_contain_text("gradient of")


def test_what_was_not_tested_is_in_plain_words_and_a_long_error_is_whole(visit):
    change = max(RED.new_changes, key=lambda it: len(it.before))
    page = visit("red", f"#{change.id}")
    error = card(page, change.id).locator(".sides pre").first
    assert len(error.text_content()) > 3000
    assert change.before.endswith(error.text_content())
    assert "\n...\n" not in change.before
    assert error.evaluate("it => it.scrollHeight <= it.clientHeight")
    text = page.locator("#untested").text_content()
    assert "could not be written for this target" in text
    assert "gather_nd" in text
    assert not re.search("spelling|feature|lowered|undefined|unsupported|pairs|skipped", text, re.I)


@pytest.mark.parametrize(("run", "scheme"), [("red", "light"), ("six_targets", "dark")])
def test_on_a_phone_nothing_is_cut_off_or_overprinted(visit, run, scheme):
    page = visit(run, color_scheme=scheme, **PHONE)
    page.locator(".card > summary:visible").last.click()
    page.locator("#support summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    faults = page.evaluate(
        """() => {
            const boxes = [...document.querySelectorAll(".matrix, .matrix :is(td, th), dt")];
            const cut = boxes.filter(it => it.scrollWidth > it.clientWidth + 1
                || it.getBoundingClientRect().right > innerWidth);
            const pen = document.createElement("canvas").getContext("2d");
            const narrow = [...document.querySelectorAll("option")].filter(it => {
                pen.font = getComputedStyle(it.parentElement).font;
                return pen.measureText(it.text).width > it.parentElement.clientWidth - 24;
            });
            return [...cut, ...narrow].map(it => it.textContent);
        }"""
    )
    assert faults == []
    cell = page.locator("#matrix td").first
    assert stored(run).targets[0].version in cell.evaluate(
        "it => getComputedStyle(it, '::before').content"
    )
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (scheme == "light")


def test_wrong_elements_are_marked(visit):
    def plain(it):
        return isinstance(it, Finding) and it.verdict == "wrong-value" and it.status == "new"

    finding = first(plain)
    expected, actual = card(visit("red", f"#{finding.id}"), finding.id).locator(".grid").all()
    pairs = zip(*(it.locator("td").all_text_contents() for it in (expected, actual)), strict=True)
    assert actual.locator("td.marked").all_text_contents() == [b for a, b in pairs if a != b] != []
