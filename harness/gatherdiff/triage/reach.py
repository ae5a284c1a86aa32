"""The other ways in which one known issue shows, as its `also` lines give them."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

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
        cause = group.cause
        if self._names(cause.symptom, cause.spelling) and self.features <= cause.trigger:
            return True
        # A finding is filed under its last call, which may only be where an earlier fault shows.
        return group.reduced and self.call_in(cause.symptom, group.example) is not None

    def call_in(self, symptom: str, sighting: Sighting) -> str | None:
        """The spelling of a call that lies within it, wherever in the program that stands."""
        for number in editing.working_calls(sighting.subject):
            spelling = sighting.spelling_at(number)
            if self._names(symptom, spelling) and all(
                context.has(sighting.subject, number, name) for name in self.features
            ):
                return spelling
        return None

    def _names(self, symptom: str, spelling: str) -> bool:
        named = any(fnmatchcase(spelling.lower(), each) for each in self.spellings)
        return named and symptom in self.symptoms
