"""Choose the Python and the packages for a release.

The rule: the first interpreter that the release has wheels for, and every dependency as it was
just after the release came out.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from packaging.utils import canonicalize_name
from packaging.version import Version

from gatherdiff.adapters.releases import Releases
from gatherdiff.errors import UsageError
from gatherdiff.targets import uv
from gatherdiff.targets.interpreters import Interpreter, interpreters

# The packages that belong to a release are not all uploaded on one day.
_GRACE = timedelta(days=7)
# Of Python 3. Releases for it alone cannot be run, and are listed so that they can be named.
_OLDEST_MINOR = 6


@dataclass(frozen=True)
class Plan:
    interpreter: Interpreter
    packages: tuple[str, ...]
    wheels_only: tuple[str, ...]


def plan(releases: Releases, version: Version, progress: Callable[[str], None]) -> Plan:
    failures: dict[Interpreter, uv.NoSolutionError] = {}
    for interpreter in interpreters(downloads=True):
        if not releases.works_on(version, interpreter.version):
            continue
        try:
            packages = _as_released(releases, version, interpreter, progress)
        except uv.NoSolutionError as error:
            if error.lacks_release_of(canonicalize_name(releases.distribution)):
                raise UsageError(
                    f"uv finds no release {version} of {releases.distribution}; "
                    "check the version, and any index or cut-off date in uv's settings"
                ) from error
            failures[interpreter] = error
        else:
            # `==` would also let in another build of that version, such as `+cpu`.
            pins = tuple(f"{name}==={package.version}" for name, package in packages.items())
            return Plan(interpreter, pins, _compiled(releases))
    raise _nothing_fits(f"{releases.distribution} {version}", failures)


def newest(releases: Releases, among: str = "", prereleases: bool = False) -> Version:
    """The newest release that fits an interpreter on this machine, or else one to download.

    `among` is a range of versions.
    """
    if releases.source_only:
        return _newest_source(releases, among, prereleases)
    project, *others = releases.requirements(None)
    versions: list[Version] = []
    failures: dict[Interpreter, uv.NoSolutionError] = {}
    for interpreter in interpreters(downloads=True):
        if versions and interpreter.path is None:
            break
        resolve = _resolver(releases, interpreter)
        # Without a floor, uv builds each early source release in turn for an old Python.
        wanted = ",".join(filter(None, [among, f">={max(versions)}" if versions else ""]))
        try:
            packages = resolve([project + wanted, *others], prereleases=prereleases)
        except uv.NoSolutionError as error:
            failures[interpreter] = error
        else:
            found = Version(packages[canonicalize_name(releases.distribution)].version)
            versions.append(Version(found.public))
    if not versions:
        raise _nothing_fits(releases.distribution, failures)
    return max(versions)


def between(releases: Releases, low: Version, high: Version) -> list[Version]:
    """The releases between two that can be installed on this platform, oldest first.

    uv only names the newest in a range, so this walks down, going to an older Python when one has
    no more. That can pass over a release, but never returns none where there is one.
    """
    found: list[Version] = []
    name = canonicalize_name(releases.distribution)
    wheels_only = [] if releases.source_only else [name]
    for interpreter in _listing_pythons(releases):
        resolve = _resolver(releases, interpreter)
        with suppress(uv.NoSolutionError):
            while True:
                # A bound that is a pre-release would let pre-releases in.
                above = f">={low.base_version}" if low.is_prerelease else f">{low.public}"
                top = min(found, default=high)
                wanted = f"{name}{above},<{top.base_version if top.is_prerelease else top.public}"
                packages = resolve([wanted], dependencies=False, wheels_only=wheels_only)
                found.append(Version(Version(packages[name].version).public))
    return found[::-1]


def _listing_pythons(releases: Releases) -> list[Interpreter]:
    """Newest first. Source fits any Python, but uv needs a real one to read its metadata."""
    if releases.source_only:
        return [next(interpreters(downloads=False))]
    newest_minor = max(each.minor[1] for each in interpreters(downloads=True))
    return [Interpreter((3, minor), None) for minor in range(newest_minor, _OLDEST_MINOR - 1, -1)]


def _newest_source(releases: Releases, among: str, prereleases: bool) -> Version:
    (interpreter,) = _listing_pythons(releases)
    resolve = _resolver(releases, interpreter)
    wanted = [releases.distribution + among]
    (package,) = resolve(wanted, dependencies=False, prereleases=prereleases).values()
    return Version(package.version)


def _as_released(
    releases: Releases, version: Version, interpreter: Interpreter, progress: Callable[[str], None]
) -> dict[str, uv.Package]:
    resolve = _resolver(releases, interpreter)
    requirements = releases.requirements(version)
    (release,) = resolve([f"{releases.distribution}=={version}"], dependencies=False).values()
    if release.uploaded is not None:
        # The release fixes its own backend, whose date may be that of a later upload.
        undated = [releases.backend] if releases.backend else []
        with suppress(uv.NoSolutionError):
            return resolve(requirements, before=release.uploaded + _GRACE, undated=undated)
    packages = resolve(requirements)
    progress("the index has no usable dates for it; taking the newest dependencies that fit")
    return packages


def _resolver(releases: Releases, interpreter: Interpreter) -> partial[dict[str, uv.Package]]:
    return partial(
        uv.resolve,
        python=interpreter.path,
        python_version=interpreter.version,
        wheels_only=_compiled(releases),
        index=releases.index,
    )


def _compiled(releases: Releases) -> tuple[str, ...]:
    """What takes too long to build from source. Old pure-Python dependencies often lack wheels."""
    own = () if releases.source_only else (releases.backend or releases.distribution,)
    return (*own, "numpy")


def _nothing_fits(wanted: str, failures: dict[Interpreter, uv.NoSolutionError]) -> UsageError:
    if not failures:
        return UsageError(f"{wanted} needs an older Python than any that uv can find")
    first, explanation = next(iter(failures.items()))
    tried = ", ".join(each.version for each in sorted(failures, key=lambda each: each.minor))
    return UsageError(
        f"{wanted} cannot be installed on this platform with any of Python {tried}. Choose another "
        f"release, or name your own build as NAME@PYTHON. For {first.version}, uv says:\n"
        f"{explanation}"
    )
