import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.py")))
def test_a_benchmark_imports(name):
    """No other test runs them, so they would break unseen."""
    subprocess.run([sys.executable, "-c", f"import {name}"], cwd=FOLDER, check=True)
