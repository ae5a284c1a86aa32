"""What a large report costs to open and to filter, and what the plugin adds to pytest's start.

python benchmarks/serving.py [RUN_FOLDER]

The findings are those of the run, or of the tests' red night, repeated. It exits with 1 if a filter
takes longer than opening the page.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from gatherdiff.report.html import page
from gatherdiff.store import results

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from browsing import chromium
from stored_runs import multiplied, stored

TIMES, FINDINGS = 5, 2000
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
ENTERED = f"""([name, value]) => {{
    const form = document.getElementById("filters");
    for (const field of form.querySelectorAll("[name]")) field.value = "";
    form.elements[name].value = value;
    form.dispatchEvent(new Event("input"));
    return {PAINTED};
}}"""


def _filtering(tab, name, value):
    """From the change of a field until the page is painted again."""
    tab.evaluate(ENTERED, [name, ""])
    start = time.monotonic()
    tab.evaluate(ENTERED, [name, value])
    return time.monotonic() - start


def opening(run, folder):
    """Returns whether each filter takes less time than opening the page."""
    path, seconds = folder / "index.html", defaultdict(list)
    path.write_text(page(multiplied(run, FINDINGS)), encoding="utf-8")
    lead = run.findings[0]
    filters = [("text", it) for it in ("put", "x", "ga", '"empty array"')]
    filters += [("verdict", lead.verdict), ("target", lead.target), ("operation", lead.operation)]
    with chromium() as browser:
        for _ in range(TIMES):
            tab = browser.new_page()
            start = time.monotonic()
            tab.goto(path.as_uri())
            tab.evaluate(PAINTED)
            seconds["open"].append(time.monotonic() - start)
            for name, value in filters:
                seconds[f"filter by {name} {value}"].append(_filtering(tab, name, value))
            tab.close()
    medians = {name: statistics.median(each) for name, each in seconds.items()}
    print(f"{FINDINGS:,} findings, {path.stat().st_size / 1e6:.1f} MB")
    for name, each in medians.items():
        print(f"  {name}: {each:.2f} s")
    return max(medians, key=medians.get) == "open"


def starting(folder):
    seconds = {(): [], ("-p", "no:gatherdiff"): []}
    for _ in range(3 * TIMES):
        for words, taken in seconds.items():
            start = time.monotonic()
            subprocess.run(
                [sys.executable, "-m", "pytest", *words], cwd=folder, capture_output=True
            )
            taken.append(time.monotonic() - start)
    loaded, bare = (1000 * min(each) for each in seconds.values())
    print(f"pytest starts in {loaded:.0f} ms with the plugin, and {bare:.0f} ms without")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        given = results.read(Path(sys.argv[1])) if sys.argv[1:] else stored("red")
        quicker = opening(given, Path(scratch))
        starting(scratch)
    sys.exit(not quicker)
