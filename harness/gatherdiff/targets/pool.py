"""Targets that stay started between calls, since an import takes seconds."""

from gatherdiff.errors import GatherdiffError
from gatherdiff.targets.target import Target


class Pool:
    def __init__(self) -> None:
        self._targets: dict[str, Target | GatherdiffError] = {}

    def started(self, spec: str) -> Target:
        """A target that would not start is not tried again."""
        if spec not in self._targets:
            target = Target(spec)
            try:
                self._targets[spec] = target.start()
            except GatherdiffError as error:
                self._targets[spec] = error
            finally:
                if self._targets.get(spec) is not target:
                    target.close()
        if isinstance(found := self._targets[spec], GatherdiffError):
            raise found.with_traceback(None)
        found.revive()
        return found

    def close(self) -> None:
        while self._targets:
            if isinstance(target := self._targets.popitem()[1], Target):
                target.close()
