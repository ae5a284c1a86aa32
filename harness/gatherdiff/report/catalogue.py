"""The docs page of bugs in the newest releases, made from the shipped known issues."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from gatherdiff.adapters import registry
from gatherdiff.findings.headers import Listing, listings
from gatherdiff.findings.known import source_of
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.files import read_case, read_cases, shipped_cases
from gatherdiff.language.program import Program
from gatherdiff.report.text import inline, with_code
from gatherdiff.store.merging import by

_INTRODUCTION = """\
# Bugs in the newest releases

These {count} known issues from `cases/` fail on the newest release that was tried, which is
in the first column. One that a newer release has fixed, or that needs a mode which it has
dropped, is not here. Nor are [the doubtful ones](#not-counted). Cases with one cause count
once, under the worst harm among them. `gatherdiff check CASE --target SPEC` shows one with
its native source.

The judgments are model-labelled. So are the searches, which were made in a stored copy of the
trackers: "no report found" does not mean that there is none. `python -m
gatherdiff.report.catalogue` writes this page from the cases."""
_DOUBTFUL = """\
## Not counted

The docs do not support calling these bugs. They stay known issues, and fail no run."""
_HARMS = {
    "Silent wrong results": (
        *(Verdict.WRONG_VALUE, Verdict.WRONG_GRADIENT, Verdict.WRONG_SHAPE, Verdict.WRONG_DTYPE),
        Verdict.MUTATES_INPUT,
    ),
    "Invalid programs that get a result": (Verdict.ACCEPTS,),
    "Crashes and hangs": (Verdict.CRASH, Verdict.HANG),
    "Refusals": (Verdict.REJECTS,),
    # Last, since beside another verdict `flaky` only says that the failure comes and goes.
    "Failures that depend on what ran before": (Verdict.FLAKY,),
}
_WORST_FIRST = [verdict for verdicts in _HARMS.values() for verdict in verdicts]
_HEAD = "| in | bug | modes | also fails on | clean on | upstream |\n|---|---|---|---|---|---|"


@dataclass(frozen=True, eq=False)
class _Bug:
    case: Program
    release: Version
    # The lines of its header that name that release and a verdict.
    current: list[Listing]

    @property
    def harm(self) -> int:
        """A wrong answer to a call that the framework itself forbids is only a missing check."""
        worst = min(_WORST_FIRST.index(each.verdict) for each in self.current if each.verdict)
        return max(worst, _WORST_FIRST.index(Verdict.ACCEPTS) * bool(self.case.header("invalid")))

    @property
    def framework(self) -> str:
        return f"{registry.load(self.current[0].framework).title} {self.release}"

    @property
    def reported(self) -> bool:
        return source_of(self.case).startswith("https:")


def page() -> str:
    cases = read_cases([shipped_cases()])
    failing = [bug for each in registry.built_in() for bug in _failing(cases, each.name)]
    sound = (each for each in failing if not each.case.header("doubtful"))
    bugs = [min(alike, key=_lead) for alike in by(lambda it: _cause(it.case), sound)]
    harms = {
        name: [it for it in bugs if _WORST_FIRST[it.harm] in its] for name, its in _HARMS.items()
    }
    harms = {name: its for name, its in harms.items() if its}
    sections = [_INTRODUCTION.format(count=len(bugs)), _counts(bugs, harms)]
    for title, its in harms.items():
        sections += [f"## {title}", "\n".join([_HEAD, *map(_row, its)])]
    doubts = [(bug, why) for bug in failing for why in bug.case.header("doubtful")]
    rows = [_cells([bug.framework, _link(bug.case), with_code(why)]) for bug, why in doubts]
    sections += [_DOUBTFUL, "\n".join(["| in | case | why |\n|---|---|---|", *rows])]
    return "\n\n".join(sections) + "\n"


def _cause(case: Program) -> str:
    """The cases of one bug share a report, or name the first of them."""
    for name in case.header("same"):
        return _cause(read_case(shipped_cases() / name))
    return source_of(case)


def _counts(bugs: Sequence[_Bug], harms: Mapping[str, Sequence[_Bug]]) -> str:
    def row(name: str, own: Sequence[_Bug]) -> str:
        counts = [sum(each in its for each in own) for its in harms.values()]
        return _cells([name, *counts, len(own), sum(each.reported for each in own)])

    head = ["in", *map(str.lower, harms), "all", "of those, reported"]
    rows = [row(own[0].framework, own) for own in by(lambda it: it.framework, bugs)]
    return "\n".join([_cells(head), "|---" * len(head) + "|", *rows, row("all", bugs)])


def _cells(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _link(case: Program) -> str:
    return f"[{inline(case.header('title')[0])}](../cases/{Path(case.origin).name})"


def _lead(bug: _Bug) -> tuple[int, int]:
    return bug.harm, len(bug.case.origin)


def _failing(cases: Sequence[Program], framework: str) -> Iterator[_Bug]:
    own = [(case, [it for it in listings(case) if it.framework == framework]) for case in cases]
    newest = max((end for _, lines in own for it in lines for end in it.ends), default=None)
    for case, lines in own:
        if newest and (current := [it for it in lines if it.verdict and newest in it.ends]):
            yield _Bug(case, newest, current)


def _row(bug: _Bug) -> str:
    case, (first, *_) = bug.case, bug.current
    adapter, release = registry.load(first.framework), bug.release
    own = [each for each in listings(case) if each.framework == first.framework]
    failing = {end for each in own if each.verdict for end in each.ends} - {release}
    clean = {end for each in own if not each.verdict for end in each.ends} - failing - {release}
    modes = [adapter.default_mode if each.mode == "eager" else each.mode for each in bug.current]
    source = source_of(case)
    cells = (
        bug.framework,
        _link(case),
        ", ".join(dict.fromkeys(modes)),
        _versions(failing),
        _versions(clean),
        f"[reported upstream]({source})" if bug.reported else "no report found",
    )
    return _cells(cells)


def _versions(versions: set[Version]) -> str:
    return ", ".join(map(str, sorted(versions)))


if __name__ == "__main__":
    print(page(), end="")
