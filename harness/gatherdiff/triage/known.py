"""Known issues: case files whose header says where they fail, or which change was accepted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from gatherdiff.adapters import registry
from gatherdiff.adapters.adapter import Build, covers
from gatherdiff.errors import UsageError
from gatherdiff.judge.changes import ChangeKind
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.operations import OPERATIONS
from gatherdiff.language.program import Program
from gatherdiff.language.source import nearest
from gatherdiff.triage.context import CONTEXT
from gatherdiff.triage.features import FEATURES, INVALID
from gatherdiff.triage.groups import Group
from gatherdiff.triage.reach import Reach

_RELEASES = re.compile(r"([a-z][\w.-]*?)\s*([<>=!~][^:]*)?(?::\s*([a-z][\w+-]*))?")
_ALSO = re.compile(r"(.+?)\s+in\s+(.+?)\s+with\s+(\w.*)")
_ANY = "any"
_FINDINGS = [verdict for verdict in Verdict if verdict.is_finding]
_FORMS = {
    "fails": "fails: torch==2.13.0 wrong-value, or a range such as torch>=2.1,<2.4:compile",
    "clean": "clean: torch==2.12.0, torch==2.13.0:compile",
    "trigger": "trigger: negative index, empty array",
    "also": "also: rejects, crash in getitem, put/index_add* with negative index, empty array",
    "changed": "changed: torch==1.5.1 torch==1.6.0 now-accepts",
}


@dataclass(frozen=True)
class Listing:
    framework: str
    mode: str
    versions: SpecifierSet
    # None where the case is clean.
    verdict: Verdict | None

    @property
    def ends(self) -> list[Version]:
        """The releases that it names and includes. `<2.4` says that 2.4 is past the issue."""
        bounds = [each.version for each in self.versions if each.operator in ("==", "<=", ">=")]
        return [Version(bound.removesuffix(".*")) for bound in bounds if not self._stops]

    @property
    def _stops(self) -> bool:
        return self.verdict is not None and any(each.operator == "<" for each in self.versions)


@dataclass(frozen=True)
class Issue:
    verdicts: tuple[Verdict, ...]
    # Whether it is expected on this release, so that passing means that it was fixed.
    due: bool

    @property
    def erratic(self) -> bool:
        """Whether it comes and goes, as with the heap, so that a pass proves nothing."""
        return Verdict.FLAKY in self.verdicts


def check_header(case: Program) -> None:
    """Raises UsageError for a line that would otherwise match nothing, silently."""
    listings(case)
    _accepted(case)
    _trigger(case)
    reaches(case)


def is_about(case: Program, group: Group) -> bool:
    """A broader bug can fail a case too, which then reduces to less than its trigger."""
    return _trigger(case) <= group.cause.trigger


def _trigger(case: Program) -> frozenset[str]:
    return _features(case, "trigger", ",".join(case.header("trigger")))


def _features(case: Program, key: str, text: str) -> frozenset[str]:
    proper = {name.lower(): name for name in (*FEATURES, *CONTEXT)}
    for name in _items(text):
        if name not in proper and not name.startswith(INVALID):
            raise _bad(case, key, f"{name!r} is no feature; {nearest(name, proper.values())}")
    return frozenset(proper.get(name, name) for name in _items(text))


def _items(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.lower().split(",") if item.strip()]


def reaches(case: Program) -> list[Reach]:
    def pattern(item: str) -> str:
        operation, _, spelling = item.partition("/")
        _word(case, "also", operation, [_ANY, *OPERATIONS])
        return f"{'*' if operation == _ANY else operation}/{spelling or '*'}"

    found = []
    for line in case.header("also"):
        if not (match := _ALSO.fullmatch(line.lower())):
            raise _bad(case, "also", "it needs verdicts, operations and at least one feature")
        words = {_word(case, "also", word, [_ANY, *_FINDINGS]) for word in _items(match[1])}
        verdicts = frozenset(_FINDINGS if _ANY in words else words)
        spellings = tuple(map(pattern, _items(match[2])))
        found.append(Reach(case, verdicts, spellings, _features(case, "also", match[3])))
    return found


def issue_for(case: Program, build: Build) -> Issue | None:
    """What a case's header says of a target. A mode that it leaves out takes after the default."""
    version, adapter = Version(build.version.base_version), build.adapter
    own = [each for each in listings(case) if each.framework == adapter.name.lower()]
    if listed := [each for each in own if (each.framework, each.mode) in _names(build)]:
        return _on_release(listed, version)
    issue = _on_release([it for it in own if it.mode in ("eager", adapter.default_mode)], version)
    return issue and replace(issue, due=False)


def _on_release(listed: list[Listing], version: Version) -> Issue | None:
    """One that is not named takes after those next to it."""
    if named := [each for each in listed if covers(str(each.versions), version)]:
        verdicts = tuple(each.verdict for each in named if each.verdict)
        return Issue(verdicts, due=True) if len(verdicts) == len(named) else None
    exact = [(end, each.verdict) for each in listed for end in each.ends]
    below = max((v for v, _ in exact if v < version), default=None)
    above = min((v for v, _ in exact if v > version), default=None)
    older = tuple(verdict for v, verdict in exact if v == below and verdict)
    newer = tuple(verdict for v, verdict in exact if v == above and verdict)
    return (
        Issue(older + newer, due=bool(older) and (above is None or bool(newer)))
        if older + newer
        else None
    )


def accepts_change(case: Program, build: Build, group: Group) -> bool:
    changes = {(*name, group.cause.symptom) for name in _names(build)}
    return not changes.isdisjoint(_accepted(case)) and is_about(case, group)


def _names(build: Build) -> set[tuple[str, str]]:
    """A header that names no mode is read as `eager`, which stands for any default mode."""
    default = ["eager"] * (build.mode_name == build.adapter.default_mode)
    return {(build.adapter.name.lower(), mode) for mode in (build.mode_name, *default)}


def source_of(case: Program) -> str:
    """The upstream report, or the name of the case file where there is none."""
    return next(iter(case.header("source")), "") or Path(case.origin).name


def annotate(group: Group, case: Program) -> None:
    if group.known is None:
        group.known, group.title = source_of(case), next(iter(case.header("title")), None)


def listings(case: Program) -> list[Listing]:
    found = []
    for line in case.header("fails"):
        releases, _, word = line.lower().rpartition(" ")
        found.append(
            _releases(case, "fails", releases, Verdict(_word(case, "fails", word, _FINDINGS)))
        )
    for line in case.header("clean"):
        # A comma also stands inside a range, where an operator follows it.
        items = re.split(r",(?=\s*[a-z])", line.lower().strip(", "))
        found += [_releases(case, "clean", item, None) for item in items]
    return found


def _accepted(case: Program) -> list[tuple[str, str, str]]:
    found = []
    for line in case.header("changed"):
        *targets, word = line.lower().split() or [""]
        kind = _word(case, "changed", word, ChangeKind)
        pair = {
            (r.framework, r.mode) for r in (_releases(case, "changed", t, None) for t in targets)
        }
        if len(targets) != 2 or len(pair) != 1:
            raise _bad(case, "changed", "it needs two releases of one framework, in one mode")
        found.append((*pair.pop(), kind))
    return found


def _word(case: Program, key: str, word: str, known: Iterable[str]) -> str:
    if word not in list(known):
        verb = "name" if key == "also" else "end in"
        raise _bad(case, key, f"it cannot {verb} {word!r}; {nearest(word, known)}")
    return word


def _releases(case: Program, key: str, text: str, verdict: Verdict | None) -> Listing:
    try:
        if match := _RELEASES.fullmatch(text.strip()):
            if not match[1].startswith(registry.ARRAY_API):
                _spelt_right(case, key, match[1], registry.names())
            _spelt_right(case, key, match[3] or "eager", ["eager"])
            return Listing(match[1], match[3] or "eager", SpecifierSet(match[2] or ""), verdict)
    except (InvalidSpecifier, InvalidVersion):
        pass
    raise _bad(case, key, f"{text.strip()!r} names no releases")


def _spelt_right(case: Program, key: str, word: str, known: list[str]) -> None:
    """A name like none of ours may be that of an adapter or a mode that is not installed."""
    if word not in known and (hint := nearest(word, known, "?")) != "?":
        raise _bad(case, key, f"{word!r} looks misspelt; {hint}")


def _bad(case: Program, key: str, problem: str) -> UsageError:
    return UsageError(
        f"{case.origin}: in the header `{key}`, {problem}\nhint: write # {_FORMS[key]}"
    )
