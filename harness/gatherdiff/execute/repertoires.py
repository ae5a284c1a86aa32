"""The repertoire of a framework in one mode. Its releases share it, and so share a stream."""

from collections.abc import Collection
from functools import cache

from packaging.version import Version

from gatherdiff.adapters.adapter import Adapter, Build, covers
from gatherdiff.adapters.contract import Promise, refuses
from gatherdiff.adapters.drivers import Compile, Convert
from gatherdiff.adapters.lowering import is_spelt
from gatherdiff.adapters.spellings import Spelling
from gatherdiff.execute.trials import Subject, jobs_for
from gatherdiff.generate.repertoire import EVERYTHING, Repertoire
from gatherdiff.language.program import Program
from gatherdiff.operations.registry import INDEXING, INPUTS
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.oracle.steps import Step

# Later than any release.
_NEWEST = Version("99999")


@cache
def repertoire(adapter: Adapter, mode: str) -> Repertoire:
    """That of the newest releases. A mode that only old ones have gets any program."""
    if not any(covers(each.requires.versions, _NEWEST) for each in adapter.modes[mode]):
        return EVERYTHING
    natives = {*(each.native for each in adapter.spellings), *adapter.dtype_natives.values()}
    return _OfBuild(Build(adapter, mode, _NEWEST, frozenset(natives), _NEWEST))


def is_plain(promised: Promise) -> bool:
    """Whether the target must give an answer, which can then be compared.

    A rule that goes by the error cannot tell beforehand which calls are refused, so it is left out.
    """
    refusing = (rule for rule in promised.may_raise.values() if not rule.error)
    return promised.expected.output is not None and not any(refusing)


class _OfBuild(Repertoire):
    def __init__(self, build: Build) -> None:
        self._build, mode, offered = build, build.mode, build.spellings
        self.spellings = {
            op: list(dict.fromkeys(each.name for each in offered[op] if not each.on_request))
            for op in INDEXING
            if op in offered
        }
        self.operations = {*offered, *INPUTS}
        self.compiles = bool(mode.cost.slow or mode.find(Compile) or mode.find(Convert))
        self.callings = mode.has_callings
        self.forms, self.switches = tuple(mode.passing.forms), tuple(mode.switches.offered)
        self.forced, self.aims = mode.switches.forced, mode.requires.dtypes

    def takers(self, step: Step) -> list[str]:
        return [it.name for it in self._fitting(step) if not it.on_request]

    def on_request(self, step: Step) -> list[str]:
        dear = (each for each in self._fitting(step) if each.on_request)
        return [each.via for each in dear if not refuses(each, step, self._build.rules)]

    def _fitting(self, step: Step) -> list[Spelling]:
        return [it for it in self._build.spellings.get(step.op, ()) if it.fits(step)]

    def takes_step(self, step: Step, strict: bool, among: Collection[str] = ()) -> bool:
        return any(
            each.fits(step) and not (strict and refuses(each, step, self._build.rules))
            for each in self._build.spellings.get(step.op, ())
            if (not among or each.name in among) and not each.on_request
        )

    def takes(self, program: Program, expected: Expected, strict: bool = False) -> bool:
        """Only a whole program says how its arrays arrive, which matters to a compiler alone."""
        if not self.compiles:
            return is_spelt(expected, self._build)
        jobs = jobs_for(Subject(program, expected), self._build)
        return any(not strict or is_plain(job.promised) for job in jobs if not job.inference)
