"""Plant bugs in real torch, and print how each is reported. Takes a seed, 0 by default."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from planted.torch_bugs import FURTHER
from planting import found_unaided, is_small, once_per_operation, planted_findings


def main():
    seed = int(sys.argv[1]) if sys.argv[1:] else 0
    with tempfile.TemporaryDirectory() as folder:
        for name in FURTHER:
            hit = found_unaided(folder, name, seed)
            print(
                f"{name}: " + (f"{hit[0].title}, after {hit[1]:.0f} s" if hit else "missed"),
                flush=True,
            )
        found = planted_findings(folder, 20_000, seed)
    good = 0
    for name, (_, findings, _) in found.items():
        once, small = once_per_operation(findings), all(map(is_small, findings))
        good += once and small
        print(f"{name}: {'missed' if not findings else 'once' if once else 'repeated'}", end="")
        print("" if small else ", large")
        for finding in findings:
            print(f"    {finding.id}  {finding.verdict}  {finding.title} ({finding.count})")
    hits = sum(bool(findings) for _, findings, _ in found.values())
    print(f"{hits} of {len(found)} found; {good} once for each operation, and small")


if __name__ == "__main__":
    main()
