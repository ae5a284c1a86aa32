"""Finding the release in which a program's outcome changed."""

from collections.abc import Callable, Sequence

from packaging.version import InvalidVersion, Version

from gatherdiff.adapters.adapter import covers
from gatherdiff.campaign.single import pasting
from gatherdiff.campaign.single.checking import Checked, check
from gatherdiff.errors import GatherdiffError, RunError, UsageError
from gatherdiff.execute.trials import Subject, Trial
from gatherdiff.judge.changes import change
from gatherdiff.language.program import Program
from gatherdiff.record.pasted import Snippet
from gatherdiff.store.results import Bisection
from gatherdiff.targets import environments, resolution
from gatherdiff.targets.environments import Progress
from gatherdiff.targets.target import Target, release_spec
from gatherdiff.targets.uv import UvError


class Survey:
    """Some programs on the releases of one framework, in one mode. Each release starts once."""

    def __init__(self, target: Target, subjects: Sequence[Subject], progress: Progress) -> None:
        self._adapter, self._mode = target.adapter, target.mode
        self._releases, self._subjects, self._progress = target.releases, subjects, progress
        # For each release that was tried, a result for each program, or why there is none.
        self.tried: dict[Version, list[Checked] | GatherdiffError] = {}
        self._listed: dict[tuple[Version, Version], list[Version]] = {}

    def on(self, version: Version) -> list[Checked]:
        """Raises if the release cannot be installed or started."""
        if version not in self.tried:
            spec = release_spec(self._adapter.name, version, self._mode)
            try:
                with Target(spec) as target:
                    target.start(self._progress)
                    results = self.tried[version] = [check(it, target) for it in self._subjects]
                verdicts = ", ".join(dict.fromkeys(each.verdict for each in results))
                self._progress(f"{spec}: {verdicts}")
            except GatherdiffError as error:
                self.tried[version] = error
        if isinstance(found := self.tried[version], GatherdiffError):
            raise found
        return found

    def usable(self, version: Version) -> bool:
        said = version in self.tried
        try:
            self.on(version)
        except GatherdiffError as error:
            if not said:
                self._progress(f"skipping {version}: {str(error).splitlines()[0]}")
            return False
        return True

    def at_hand(self) -> list[Version]:
        """The releases that need no download, oldest first."""
        ready = environments.ready(self._adapter.name, self._releases)
        return self._with_mode([each for each in ready if not each.is_prerelease])

    def between(self, low: Version, high: Version) -> list[Version]:
        for (first, last), listed in self._listed.items():
            inside = [each for each in listed if low < each < high]
            if first <= low and high <= last and (inside or (first, last) == (low, high)):
                return inside
        try:
            listed = resolution.between(self._releases, low, high)
        except UvError as error:
            name = self._adapter.name
            raise RunError(f"cannot list the releases of {name}. uv says:\n{error}") from error
        self._listed[low, high] = self._with_mode(listed)
        return self._listed[low, high]

    def narrow(
        self, old: Version, new: Version, is_new: Callable[[list[Checked]], bool]
    ) -> tuple[Version, Version, list[Version]]:
        """The last old and the first new release, and those that had to be skipped."""
        skipped: list[Version] = []
        while True:
            # A release that is at hand costs seconds, and any other a download.
            left = [each for each in self.at_hand() if old < each < new and each not in skipped]
            left = left or [each for each in self.between(old, new) if each not in skipped]
            if not left:
                return old, new, sorted(skipped)
            middle = left[(len(left) - 1) // 2]
            if not self.usable(middle):
                skipped.append(middle)
            elif is_new(self.on(middle)):
                new = middle
            else:
                old = middle

    def _with_mode(self, versions: list[Version]) -> list[Version]:
        modes = self._adapter.modes[self._mode]
        return [
            each for each in versions if any(covers(mode.requires.versions, each) for mode in modes)
        ]


def bisect(
    given: Program | Snippet, spec: str, old: str, new: str, progress: Progress
) -> tuple[Bisection, Trial | None, Trial]:
    """The first release that does what `new` does. Also gives the runs on either side of it.

    A snippet runs on `new`, and the first of its chains whose outcome differs is bisected.
    """
    target = Target(spec)
    if target.spec.version or target.spec.python or target.spec.channel:
        raise UsageError(f"--target {spec}: give NAME[:MODE]; --old and --new choose the releases")
    low, high = _version("--old", old), _version("--new", new)
    if low >= high:
        raise UsageError(f"--old {old} must come before --new {new}")
    programs = [given] if isinstance(given, Program) else []
    if isinstance(given, Snippet):
        newest = Target(release_spec(target.adapter.name, high, target.mode))
        programs = [each.program for each in pasting.chains(given, [newest], progress)]
    survey = Survey(target, list(map(Subject.of, programs)), progress)
    first, last = survey.on(low), survey.on(high)
    changed = [
        (number, trial)
        for number, checked in enumerate(last)
        for _, trial in checked.runs
        if (was := _run_like(first[number], trial)) and change(was, trial)
    ]
    if not changed:
        verdicts = " and ".join(dict.fromkeys(each.verdict for each in (*first, *last)))
        raise UsageError(
            f"nothing changed between {old} and {new} ({verdicts}); "
            "give releases that both run the program, with different outcomes"
        )
    number, model = changed[0]

    def is_new(results: list[Checked]) -> bool:
        trial = _run_like(results[number], model)
        return trial is not None and change(trial, model) is None

    low, high, skipped = survey.narrow(low, high, is_new)
    found = Bisection(last_old=str(low), first_new=str(high), skipped=list(map(str, skipped)))
    before, after = (_run_like(survey.on(each)[number], model) for each in (low, high))
    assert after is not None
    return found, before, after


def origin(survey: Survey, number: int, verdict: str, target: Target, version: str) -> Bisection:
    """Where the finding on a target came in. Its program is that `number` of the survey."""
    floor, own = Version(f"{target.adapter.releases.oldest}.dev0"), Version(version)
    # Only in a managed environment does a version stand for the build. Else its release is tried.
    final = target.managed or own.is_prerelease
    above = Version(own.public if final else f"{own.base_version}.post999")
    new = above
    skipped: list[Version] = []

    def is_new(results: list[Checked]) -> bool:
        return results[number].verdict == verdict

    def earlier() -> Version | None:
        """What is at hand, then the release before, which most often passes, then the oldest."""
        left = [each for each in survey.at_hand() if floor < each < new and each not in skipped]
        if left:
            return left[-1]
        left = [each for each in survey.between(floor, new) if each not in skipped]
        return None if not left else left[-1] if new == above else left[0]

    while old := earlier():
        if not survey.usable(old):
            skipped.append(old)
        elif is_new(survey.on(old)):
            new = old
        else:
            old, new, more = survey.narrow(old, new, is_new)
            skipped += more
            break
    listed = [str(each) for each in sorted(set(skipped))]
    first = str(new) if new != above else version if final else target.label
    return Bisection(last_old=str(old) if old else None, first_new=first, skipped=listed)


def _run_like(checked: Checked, model: Trial) -> Trial | None:
    return next((trial for _, trial in checked.runs if trial.label == model.label), None)


def _version(flag: str, text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise UsageError(f"{flag} {text}: give a version alone, such as 1.5.1") from None
