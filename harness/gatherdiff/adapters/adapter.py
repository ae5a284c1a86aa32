"""Everything that gatherdiff knows about a framework, as data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from gatherdiff.adapters.contract import Decision, Rule
from gatherdiff.adapters.drivers import Compile, Device
from gatherdiff.adapters.mode import Mode
from gatherdiff.adapters.releases import Releases
from gatherdiff.adapters.screen import Screen
from gatherdiff.adapters.spellings import Spelling
from gatherdiff.numerics.limits import MAX_RANK
from gatherdiff.oracle.interpreter import Expected

# An adapter of someone else's needs `Mode` from here.
__all__ = ["CUDA", "Adapter", "Build", "Mode", "also_on_cuda", "covers"]

# The last part of the name of a mode that runs on a GPU, as in `jit+cuda`.
CUDA = "cuda"

_EAGER = frozenset(("jvp", "grad2", "threads", "sharded", "huge"))

# By name, the mode for each range of releases.
Modes = Mapping[str, tuple[Mode, ...]]


def also_on_cuda(modes: Modes, device: Device) -> Modes:
    moved = {f"{name}+{CUDA}": tuple(it.under(device) for it in modes[name]) for name in modes}
    return {**modes, **moved}


@dataclass(frozen=True, kw_only=True, eq=False)
class Adapter:
    name: str
    title: str
    releases: Releases
    modes: Modes
    """The first is the default."""

    spellings: tuple[Spelling, ...]
    contract: tuple[Rule, ...]

    models: Mapping[str, Decision] = field(default_factory=dict)
    """The wrong answers of known bugs, by the name that a case gives in its `model` line."""

    source: "Adapter | None" = None
    """For a converter, the framework that it converts from, in which its spellings are written.

    That framework's contract holds too, and its release decides which spellings exist. Each program
    is first run there, and what fails there is not held against the converter.
    """

    dtypes: Mapping[str, str | None] = field(default_factory=dict)
    """The dtypes that some releases lack, each with the releases that have it, or None."""

    dtype_natives: Mapping[str, str] = field(default_factory=dict)
    """An expression for each dtype that a build may lack whatever its version."""

    most_axes: int = MAX_RANK
    """Of any tensor that it can make."""

    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables for its workers."""

    may_corrupt: Callable[[Expected], bool] = lambda expected: False
    """Whether this program may damage the process, so that a later failure there proves nothing."""

    @property
    def default_mode(self) -> str:
        return next(iter(self.modes))

    def mode_named(self, parts: Sequence[str]) -> str:
        """The parts may come in any order, and a device alone means the default mode on it."""
        plain = [part for part in parts if part != CUDA] or [self.default_mode]
        name = "+".join(plain + [CUDA] * (CUDA in parts))
        alike = (it for it in self.modes if sorted(it.split("+")) == sorted(name.split("+")))
        return next(alike, name)

    def releases_for(self, mode: str) -> Releases:
        return replace(self.releases.in_mode(mode), environment=self.environment)

    def lacked_dtypes(self, version: Version) -> set[str]:
        return {
            dtype
            for dtype, versions in self.dtypes.items()
            if versions is None or not covers(versions, version)
        }

    def rules(self, mode: str, version: Version) -> tuple[Rule, ...]:
        return tuple(
            rule
            for rule in self.contract
            if covers(rule.versions, version) and (not rule.modes or _among(mode, rule.modes))
        )


def _among(mode: str, names: tuple[str, ...]) -> bool:
    """What holds for `jit`, or for `cuda`, holds for `jit+cuda`. `jvp` alone is eager too."""
    parts = mode.split("+")
    return any(part in names for part in parts) or ("eager" in names and _EAGER.issuperset(parts))


@cache
def covers(versions: str, version: Version) -> bool:
    """A nightly or a release candidate counts as the release that it leads to."""
    return SpecifierSet(versions).contains(version.base_version)


class Build:
    """An adapter narrowed to one installed copy of its framework, in one mode."""

    def __init__(
        self,
        adapter: Adapter,
        mode: str,
        version: Version,
        present: frozenset[str],
        source_version: Version | None = None,
    ):
        """`present` holds the `native` names that the copy has."""
        self.adapter = adapter
        self.mode_name = mode
        self.version = version
        self.mode = next(it for it in adapter.modes[mode] if covers(it.requires.versions, version))
        self.source_version = source_version
        self.present = present
        # Set once it is known to work on this copy.
        self.screen: Screen | None = None
        absent = {name for name, native in adapter.dtype_natives.items() if native not in present}
        self.missing_dtypes = adapter.lacked_dtypes(version) | absent
        self.rules = adapter.rules(mode, version)
        if (source := adapter.source) and source_version:
            self.missing_dtypes |= source.lacked_dtypes(source_version)
            self.rules = source.rules(source.default_mode, source_version) + self.rules
            version = source_version
        # The functions that its release is known to have, and the methods that forms may call in
        # their place. They are called even if absent, and the error is then the build's.
        self.expected: set[str] = set()
        self.spellings: dict[str, list[Spelling]] = {}
        for spelling in adapter.spellings:
            wanted = not spelling.only_in or _among(mode, spelling.only_in)
            wanted &= not _among(mode, spelling.not_in)
            wanted &= covers(spelling.versions, version)
            if wanted and adapter.releases.has(spelling.native, self.version):
                self.expected.add(spelling.native)
                if (owner := adapter.releases.tensor_class) and spelling.via.isidentifier():
                    self.expected.add(f"{owner}.{spelling.via}")
            if wanted and (spelling.native in present or spelling.native in self.expected):
                self.spellings.setdefault(spelling.op, []).append(spelling)

    def may_corrupt(self, expected: Expected) -> bool:
        compiler = self.mode.find(Compile)
        return self.adapter.may_corrupt(expected) or bool(
            compiler and compiler.may_corrupt(expected)
        )
