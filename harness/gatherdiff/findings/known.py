"""Known issues: what the headers of some cases say of one build."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from packaging.version import Version

from gatherdiff.adapters.adapter import Build, covers
from gatherdiff.features import DAMAGES
from gatherdiff.findings import headers
from gatherdiff.findings.headers import Condition, Listing
from gatherdiff.findings.identity import Cause
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.files import shipped_cases
from gatherdiff.language.printer import show
from gatherdiff.language.program import Program


@dataclass(frozen=True, eq=False)
class Issue:
    case: Program
    # What its own program shows: verdicts, or kinds of change.
    symptoms: tuple[str, ...]
    # Whether it is expected on this release, so that passing means that it was fixed.
    due: bool = False
    # Whether it was seen in this mode, on this release or a later one.
    seen: bool = False

    @cached_property
    def conditions(self) -> list[Condition]:
        return headers.conditions(self.case)

    @property
    def erratic(self) -> bool:
        """Whether its own program can pass by luck, or shows nothing alone."""
        damages = any(DAMAGES in each.features for each in self.conditions)
        unstated = bool(self.case.header("finding")) and not self.case.header("accepted")
        return Verdict.FLAKY in self.symptoms or damages or unstated

    @property
    def source(self) -> str:
        return source_of(self.case)

    @property
    def title(self) -> str | None:
        return next(iter(self.case.header("title")), None)

    @cached_property
    def users(self) -> bool:
        """Whether the user accepted it, and it did not come with gatherdiff."""
        shipped = Path(self.case.origin).parent == shipped_cases()
        return not shipped or bool(self.case.header("accepted"))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(show(self.case).encode()).hexdigest()[:12]

    def is_named(self, cause: Cause) -> bool:
        """Whether a `finding` line gives that id."""
        return any(it.lower() in (cause.id, cause.former_id) for it in self.case.header("finding"))


def source_of(case: Program) -> str:
    """The upstream report, or the name of the case file where there is none."""
    return next(iter(case.header("source")), "") or Path(case.origin).name


def issues_for(cases: Iterable[Program], build: Build) -> list[Issue]:
    return [issue for case in cases if (issue := issue_for(case, build))]


def issue_for(case: Program, build: Build) -> Issue | None:
    """What a case's header says of a target. Another mode takes after a part, or the default."""
    version, adapter = Version(build.version.base_version), build.adapter
    own = [each for each in headers.listings(case) if each.framework == adapter.name.lower()]
    if listed := [each for each in own if (each.framework, each.mode) in _names(build)]:
        return _on_release(case, listed, version)
    parts = [(part,) for part in build.mode_name.split("+")]
    for modes in (*parts, ("eager", adapter.default_mode)):
        if issue := _on_release(case, [each for each in own if each.mode in modes], version):
            return replace(issue, due=False, seen=False)
    return None


def accepted_changes(cases: Iterable[Program], build: Build) -> list[Issue]:
    """An accepted change holds for any two releases between which its case shows it."""
    found = []
    for case in cases:
        kinds = [
            kind for name, mode, kind in headers.changes(case) if (name, mode) in _names(build)
        ]
        found += [Issue(case, tuple(kinds))] * bool(kinds)
    return found


def _on_release(case: Program, listed: list[Listing], version: Version) -> Issue | None:
    """One that is not named takes after those next to it."""
    if named := [each for each in listed if covers(str(each.versions), version)]:
        verdicts = tuple(each.verdict for each in named if each.verdict)
        return Issue(case, verdicts, due=True, seen=True) if len(verdicts) == len(named) else None
    exact = [(end, each.verdict) for each in listed for end in each.ends]
    below = max((v for v, _ in exact if v < version), default=None)
    above = min((v for v, _ in exact if v > version), default=None)
    older = tuple(verdict for v, verdict in exact if v == below and verdict)
    newer = tuple(verdict for v, verdict in exact if v == above and verdict)
    due = bool(older) and (above is None or bool(newer))
    return Issue(case, older + newer, due, seen=bool(newer)) if older + newer else None


def _names(build: Build) -> set[tuple[str, str]]:
    """A header that names no mode is read as `eager`, which stands for any default mode."""
    default = ["eager"] * (build.mode_name == build.adapter.default_mode)
    return {(build.adapter.name.lower(), mode) for mode in (build.mode_name, *default)}
