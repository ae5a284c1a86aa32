"""The other ways in which one known issue shows, as its `also` lines give them."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.program import Program
from gatherdiff.triage import context, editing
from gatherdiff.triage.groups import Group
from gatherdiff.triage.probes import Sighting


@dataclass(frozen=True)
class Reach:
    case: Program
    symptoms: frozenset[str]
    # Patterns for `operation/spelling`.
    spellings: tuple[str, ...]
    features: frozenset[str]

    def holds(self, group: Group) -> bool:
        """A reduced program keeps only the features that its symptom depends on."""
        cause, example = group.cause, group.example
        # A damaged heap kills the process in whichever later call meets it.
        if (
            cause.symptom == Verdict.CRASH
            and group.reduced
            and self.call_in(cause.symptom, example)
        ):
            return True
        if not self._names(cause.symptom, cause.spelling):
            return False
        return self.features <= cause.trigger or (
            group.reduced and example.number is not None and self._has(example, example.number)
        )

    def call_in(self, symptom: str, sighting: Sighting) -> str | None:
        """The spelling of a call that lies within it, wherever in the program that stands."""
        for number in editing.working_calls(sighting.subject):
            spelling = sighting.spelling_at(number)
            if self._names(symptom, spelling) and self._has(sighting, number):
                return spelling
        return None

    def _names(self, symptom: str, spelling: str) -> bool:
        named = any(fnmatchcase(spelling.lower(), each) for each in self.spellings)
        return named and symptom in self.symptoms

    def _has(self, sighting: Sighting, number: int) -> bool:
        return all(context.has(sighting.subject, number, name) for name in self.features)
