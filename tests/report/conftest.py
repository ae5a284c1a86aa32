import functools
import itertools

import msgspec
import pytest

import commands
import gatherdiff
from browsing import CHROMIUM, chromium
from gatherdiff.report import html
from planted.numpy_bugs import NASTY
from planting import planted_numpy
from stored_runs import stored

_VISITS = itertools.count()


@pytest.fixture(scope="session")
def nasty(tmp_path_factory):
    """A later night, with a new finding whose error and title hold markup."""
    folder = tmp_path_factory.mktemp("nights")
    options = {"programs": 40, "only": ["take", "masked_select"], "no_cases": True}
    options |= {"out": folder / "run", "baseline": folder / "run"}
    gatherdiff.run(planted_numpy(folder, "take__clips_negative_indices"), **options)
    # A finding persists once it has been accepted for a night, and its case is gone again.
    assert commands.gatherdiff("accept", "run", cwd=folder).returncode == 0
    gatherdiff.run(f"numpy@{folder / 'python'}", **options, cases=folder / "cases")
    target = planted_numpy(folder, "take__clips_negative_indices", "extract__raises_markup")
    run = gatherdiff.run([target, "numpy"], **options, seed=1)
    old, new = run.findings
    new = msgspec.structs.replace(new, title=NASTY, known="javascript:alert(1)")
    return msgspec.structs.replace(run, findings=[old, new], changes=[])


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop, which other tests must not inherit."""
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH or in CHROMIUM")
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    """Of the page of a run, or of the stored run of that name, which is written only once."""

    def written(run):
        path = tmp_path_factory.mktemp("page") / "index.html"
        path.write_text(html.page(run), encoding="utf-8")
        return path.as_uri()

    by_name = functools.cache(lambda name: written(stored(name)))
    return lambda run: by_name(run) if isinstance(run, str) else written(run)


@pytest.fixture(scope="module")
def trouble():
    return []


@pytest.fixture(scope="module")
def tab(browser, trouble):
    """A tab takes a second to start, so those with default options are one."""

    def started(**options):
        permissions = ["clipboard-read", "clipboard-write"]
        page = browser.new_page(offline=True, permissions=permissions, **options)
        page.on("request", lambda it: it.is_navigation_request() or trouble.append(it.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        return page

    usual = started()
    return lambda **options: started(**options) if options else usual


@pytest.fixture
def visit(tab, address, trouble):
    """Whatever a test does, the page must load nothing else, log no error and open no dialog."""

    def opened(run, fragment="", **options):
        page = tab(**options)
        # Without a query of its own, it would only move within the page that is open.
        page.goto(f"{address(run)}?{next(_VISITS)}{fragment}")
        return page

    trouble.clear()
    yield opened
    assert trouble == []
