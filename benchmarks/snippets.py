"""`check --python` on the native scripts of publicly reported bugs.

    python benchmarks/snippets.py DIR [NAME]...

DIR holds NAME.py beside NAME.case. Each script is checked, unchanged, on one `fails` target of its
case: the last whose release is at hand, or else the last of all.
"""

import json
import subprocess
import sys
from pathlib import Path

from gatherdiff.targets.cache import cached


def main(folder, names):
    at_hand = {f"{each.name}=={each.version.public}" for each in cached()}
    scripts = [it for it in sorted(folder.glob("*.py")) if not names or it.stem in names]
    hits = 0
    for script in scripts:
        lines = script.with_suffix(".case").read_text().splitlines()
        fails = [line.split()[2:4] for line in lines if line.startswith("# fails:")]
        spec, verdict = ([it for it in fails if it[0].partition(":")[0] in at_hand] or fails)[-1]
        words = "-m", "gatherdiff", "check", "--python", script, "--target", spec, "--json"
        done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
        got = [json.loads(line)["results"][0]["verdict"] for line in done.stdout.splitlines()]
        hits += verdict in got
        told = ", ".join(got) or done.stderr.strip()[-200:]
        result = "gives" if verdict in got else "misses"
        print(f"{script.stem}: {result} {verdict} on {spec} ({told})", flush=True)
    print(f"{hits} of {len(scripts)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
