"""Running a snippet under the recorder, and the programs that its chains of calls are."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gatherdiff.errors import UsageError
from gatherdiff.language.program import Program
from gatherdiff.operations.operators import OPERATORS
from gatherdiff.operations.registry import OPERATIONS
from gatherdiff.record.inside.calls import Unsayable
from gatherdiff.record.pasted import Snippet
from gatherdiff.record.programs import Writer, header, site_header
from gatherdiff.record.session import BOOT, Entry, Seen, Unsaid, session

SECONDS, _MOST_PROGRAMS = 120, 200
_NOTES = {
    "drawn": "some values were not known, as in a graph, so these are made up",
    "shrunk": "its arrays were too large to check, so these are smaller ones",
}


@dataclass(frozen=True)
class Chain:
    program: Program
    # False if it is only the start of a longer one.
    whole: bool


def run(snippet: Snippet, python: Path, variables: Mapping[str, str]) -> tuple[int | None, Seen]:
    """Its status, or None if it was stopped. What it prints goes to stderr."""
    home = Path.cwd() if snippet.name.startswith("<") else Path(snippet.name).absolute().parent
    framework = (*snippet.frameworks, "numpy")[0]
    given = {"imports": snippet.imports, "prompts": snippet.prompts, "framework": framework}
    with session(Path.cwd(), snippet=snippet.name, home=str(home), **given) as recording:
        (path := recording.folder / "snippet.py").write_text(snippet.code, encoding="utf-8")
        process = subprocess.Popen(
            [python, BOOT / "run_snippet.py", path],
            env={**variables, **recording.variables(variables)},
            stdin=subprocess.DEVNULL,
            stdout=sys.__stderr__,
            start_new_session=True,
        )
        try:
            status = process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return status, recording.seen()


def chains(snippet: Snippet, seen: Seen) -> list[Chain]:
    """One ends at each result that no call took, and one at each indexing call before that.

    It adds to `seen.unsaid` those that cannot be said.
    """
    calls = {each["number"]: each for each in seen.calls}
    behind: dict[object, set[object]] = {}
    for number, entry in sorted(calls.items(), key=lambda it: it[0][1]):
        earlier = [behind[it] for it in _numbers(entry["arguments"]) if it in behind]
        behind[number] = {number}.union(*earlier)
    taken = {it for each in calls.values() for it in _numbers(each["arguments"])}
    found: dict[object, Chain] = {}
    for number in calls:
        entries = [calls[each] for each in behind if each in behind[number]]
        whole = number not in taken
        if not (_indexes(entries[-1]) or (whole and any(map(_indexes, entries)))):
            continue
        try:
            for program in _programs(entries, seen):
                key = program.statements, program.calling
                if key not in found or (whole and not found[key].whole):
                    found[key] = Chain(program, whole)
        except Unsayable as error:
            function = entries[-1]["via"] or entries[-1]["op"]
            seen.unsaid[Unsaid(function, entries[-1]["site"], str(error))] += 1
        if len(found) > _MOST_PROGRAMS:
            raise UsageError(
                f"{snippet.name}: it makes more than {_MOST_PROGRAMS} different indexing calls"
                "\nhint: for a whole program, use gatherdiff record"
            )
    return list(found.values())


def _indexes(entry: Entry) -> bool:
    return OPERATIONS[entry["op"]].principal and entry["op"] not in (*OPERATORS, "invert")


def _numbers(given: object) -> Iterator[object]:
    if isinstance(given, dict) and "number" in given:
        yield given["number"]
    elif isinstance(given, dict | tuple):
        for each in given.values() if isinstance(given, dict) else given:
            yield from _numbers(each)
    elif isinstance(given, slice):
        yield from _numbers((given.start, given.stop, given.step))


def _programs(entries: list[Entry], seen: Seen) -> Iterator[Program]:
    """One for each member of a `vmap` that was kept."""
    site = next(each["site"] for each in reversed(entries) if _indexes(each))
    notes = [header("note", text) for key, text in _NOTES.items() if any(it[key] for it in entries)]
    member, members = 0, 1
    while member < members:
        writer = Writer(seen.inputs, member)
        for entry in entries:
            writer.add(entry)
        yield replace(writer.program()[0], metadata=(*site_header(site), *notes))
        member, members = member + 1, writer.members
