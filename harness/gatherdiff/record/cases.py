"""The folder that a recording leaves: a case for each site and features, and what is not there."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from gatherdiff import features
from gatherdiff.errors import UsageError
from gatherdiff.features.facts import Facts
from gatherdiff.language.printer import show
from gatherdiff.language.program import Program
from gatherdiff.record.inside.calls import Unsayable
from gatherdiff.record.programs import Writer, site_header
from gatherdiff.record.session import Entry, Seen, Site, Unsaid

UNSAID = "not-recorded.txt"
_DRAWN = "its values were not known, as in a graph, so these are made up"


@dataclass(frozen=True)
class Recording:
    # By the name of its file.
    cases: dict[str, Program]
    sites: set[Site]
    unsaid: Counter[Unsaid]
    seen: Seen


def recording(seen: Seen) -> Recording:
    cases, sites, unsaid = dict[str, Program](), set[Site](), seen.unsaid.copy()
    for entry in seen.calls:
        try:
            name, case = _case(entry, raised=entry["number"] not in seen.returned)
        except Unsayable as error:
            function = f"{entry['framework']} {entry['via'] or entry['op']}"
            unsaid[Unsaid(function, entry["site"], str(error))] += 1
            continue
        sites.add(entry["site"])
        cases[name] = min(cases.get(name, case), case, key=lambda it: (len(show(it)), show(it)))
    return Recording(cases, sites, unsaid, seen)


def _case(entry: Entry, raised: bool) -> tuple[str, Program]:
    writer, site = Writer({}), entry["site"]
    writer.add(entry)
    floating = any("float" in each["dtype"] for each in _arrays(entry["arguments"]))
    program, expected = writer.program(("no_gradients",) * (floating and not entry["tracked"]))
    if entry["drawn"] and expected.error:
        raise Unsayable("its sizes are not known until the graph runs")
    found = features.found(Facts(program, expected, len(expected.steps) - 1), features.IN_TRIGGERS)
    kinds = [(each["dtype"], len(each["shape"])) for each in _arrays(entry["arguments"])]
    identity = site, entry["framework"], entry["op"], entry["via"], sorted(found), kinds, raised
    digest = hashlib.sha256(ascii(identity).encode()).hexdigest()[:8]
    file, _, line = site.call.rpartition(":")
    stem = re.sub(r"\W+", "_", PurePosixPath(file).stem, flags=re.ASCII).strip("_")[:60]
    metadata = [
        *site_header(site),
        *[("note", _DRAWN)] * entry["drawn"],
        *[("raised", "yes")] * raised,
    ]
    return f"{stem}-{line}-{entry['op']}-{digest}.case", replace(program, metadata=tuple(metadata))


def _arrays(given: object) -> list[Entry]:
    if isinstance(given, dict) and "members" in given:
        return [given]
    parts = given.values() if isinstance(given, dict) else given if isinstance(given, tuple) else ()
    return [each for part in parts for each in _arrays(part)]


def prepare(folder: Path) -> None:
    """Before the command runs, so that its time is not lost to a folder that cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / UNSAID).open("a").close()
    except OSError as error:
        raise UsageError(f"{folder}: {error.strerror}; give a folder to write cases into") from None


def write(made: Recording, folder: Path) -> int:
    """It adds to what is there, and returns the number of other cases."""
    others = {each.name for each in folder.glob("*.case")} - made.cases.keys()
    for name, case in made.cases.items():
        if not (folder / name).exists():
            (folder / name).write_text(show(case), encoding="utf-8")
    listed = folder / UNSAID
    lines = [
        unsaid_line(each, count) + "\n" for each, count in sorted(made.unsaid.items(), key=str)
    ]
    listed.write_text("".join(lines), encoding="utf-8")
    if not lines:
        listed.unlink()
    return len(others)


def unsaid_line(unsaid: Unsaid, count: int) -> str:
    places = ", in ".join(text for _, text in site_header(unsaid.site))
    return f"{places}: {unsaid.function}, {count:,} call{'s' * (count != 1)}: {unsaid.reason}"
