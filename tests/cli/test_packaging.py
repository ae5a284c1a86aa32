import subprocess
import sys
import zipfile
from pathlib import Path

from uv import find_uv_bin

from commands import results

ROOT = Path(__file__).parents[2]


def test_a_wheel_runs_the_shipped_cases_outside_the_checkout(tmp_path):
    subprocess.run(
        [find_uv_bin(), "build", "-q", "--python", sys.executable, "-o", tmp_path, ROOT], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    # Run from `site`, the wheel's copy comes before the checkout's.
    source = "import gatherdiff.cli as c; print(c.__file__); c.main()"
    words = "run", "--target", "numpy", "--programs", "10", "--out", "out"
    done = subprocess.run(
        [sys.executable, "-c", source, *words], cwd=site, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(site))
    assert results(site / "out")["cases"] == len(list((ROOT / "cases").glob("*.case")))
