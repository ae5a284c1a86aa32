"""The system's Chromium, driven by Playwright."""

import contextlib
import os
import shutil

from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def shown(page, within=""):
    """The anchors of the cards that a reader sees."""
    return page.locator(f"{within} .card:visible").evaluate_all("all => all.map(it => it.id)")


def card(page, anchor):
    return page.locator(f"[id='{anchor}']")


def copied(scope, label):
    """What a button puts on the clipboard."""
    scope.get_by_role("button", name=label).click()
    expect(scope.get_by_role("status").first).to_contain_text(f"Copied the {label.split()[-1]}")
    return scope.page.evaluate("navigator.clipboard.readText()")
