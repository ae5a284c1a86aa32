"""Random indices, masks and data for the inputs of a program, each by what it serves as."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from gatherdiff.features.roles import roles
from gatherdiff.language.program import Program
from gatherdiff.numerics.arrays import Array, Data
from gatherdiff.numerics.keys import as_tuple
from gatherdiff.numerics.positions import signed
from gatherdiff.oracle.indices import indices
from gatherdiff.oracle.interpreter import Expected, holds_missing

# A larger input stays as it is, since an input set is written out in full.
_LARGEST = 1200


def _anywhere(random: RandomState, values: Data, size: int) -> Data:
    return random.randint(0, size, values.shape)


def _from_either_end(random: RandomState, values: Data, size: int) -> Data:
    return random.randint(-size, size, values.shape)


def _at_the_ends(random: RandomState, values: Data, size: int) -> Data:
    return random.randint(0, 2, values.shape) * (size - 1)


def _relabelled(random: RandomState, values: Data, size: int) -> Data:
    """Which indices repeat, and which are negative, stays the same."""
    return np.asarray(random.permutation(size)[values % size] - size * (values < 0))


def _shuffled(random: RandomState, data: Data) -> Data:
    return random.permutation(data.ravel()).reshape(data.shape)


def _tossed(random: RandomState, data: Data) -> Data:
    return np.asarray(random.random_sample(data.shape) < random.random_sample())


def _shifted(random: RandomState, data: Data) -> Data:
    return np.asarray(data + np.array(random.randint(1, 9)).astype(data.dtype))


@dataclass(frozen=True)
class Style:
    """How each kind of input is sampled. None leaves it as it is."""

    index: Callable[[RandomState, Data, int], Data] | None
    mask: Callable[[RandomState, Data], Data] | None
    data: Callable[[RandomState, Data], Data] | None


OF_INDICES = (
    Style(_anywhere, _shuffled, _shuffled),
    Style(_from_either_end, _tossed, None),
    Style(_relabelled, _shuffled, None),
    Style(_at_the_ends, _tossed, _shifted),
    Style(_anywhere, None, None),
)
OF_DATA = (Style(None, None, _shuffled), Style(None, None, _shifted))


def _key(inputs: dict[str, Data]) -> bytes:
    return b"".join(data.tobytes() for data in inputs.values())


class Sampler:
    """Its samples depend on the program's own inputs alone."""

    def __init__(self, program: Program, expected: Expected) -> None:
        served, bounds = roles(program), set(_bounds(expected))
        arrays = {
            name: array
            for name, array in expected.inputs.items()
            if 0 < array.size <= _LARGEST and array not in bounds
        }
        self._data = {name: array.data for name, array in arrays.items()}
        self._seen = {_key(self._data)}
        self._random = RandomState(zlib.crc32(_key(self._data)))
        self._sizes = _axis_sizes(expected, arrays)
        self._masks = {name for name, array in arrays.items() if array.dtype == "bool"}
        # These reach an index by way of other calls, so the axis that they index is not known.
        self._indirect = {name for name in arrays if served.get(name) in ("index", "mask")}
        self.addresses = bool(self._sizes or self._masks or self._indirect)

    def fresh(self, style: Style) -> dict[str, Array] | None:
        """New values for some of the inputs. None if the same ones came up before."""
        changes = self._sampled(style)
        if (key := _key(self._data | changes)) in self._seen:
            return None
        self._seen.add(key)
        return {name: Array(data) for name, data in changes.items()}

    def _sampled(self, style: Style) -> dict[str, Data]:
        found, random = {}, self._random
        for name, data in self._data.items():
            if name in self._sizes:
                if style.index:
                    found[name] = _resampled(random, style.index, data, self._sizes[name])
            elif name in self._masks:
                if style.mask:
                    found[name] = style.mask(random, data)
            elif name in self._indirect:
                if style.index:
                    found[name] = _shuffled(random, data)
            elif style.data:
                found[name] = style.data(random, data)
        return found


def _resampled(
    random: RandomState,
    sample: Callable[[RandomState, Data, int], Data],
    data: Data,
    sizes: tuple[int, ...],
) -> Data:
    """There is a size for each coordinate, or one for the whole index."""
    old = signed(data).reshape(-1, len(sizes))
    new, limits = data.reshape(old.shape).copy(), np.iinfo(data.dtype)
    for k, size in enumerate(sizes):
        if size:
            values = sample(random, old[:, k], size)
            free = (old[:, k] >= -size) & (old[:, k] < size)
            if limits.min > -size or limits.max < size:
                free &= (values >= limits.min) & (values <= min(limits.max, size))
            new[free, k] = values[free]
    return new.reshape(data.shape)


def _axis_sizes(expected: Expected, arrays: dict[str, Array]) -> dict[str, tuple[int, ...]]:
    """For each input that is used as an index, the least size of the axes that it indexes."""
    names = {id(array): name for name, array in arrays.items() if array.data.dtype.kind in "iu"}
    found: dict[str, tuple[int, ...]] = {}
    for step in expected.steps:
        if not step.indexes or holds_missing(tuple(step.arguments.values())):
            continue
        sizes: dict[str, tuple[int, ...]] = {}
        for index in indices(step):
            if name := names.get(id(index.given)):
                sizes[name] = (*sizes.get(name, ()), index.size)
        for name, each in sizes.items():
            each = (min(each),) if "key" in step.arguments else each
            before = found.get(name, each)
            same = len(before) == len(each)
            found[name] = (*map(min, before, each),) if same else (min(*before, *each),)
    return found


def _bounds(expected: Expected) -> Iterator[Array]:
    """The bound of a slice sets a shape, so a compiler would build the whole graph again."""
    for step in expected.steps:
        for part in as_tuple(step.get("key")):
            if isinstance(part, slice):
                ends = (part.start, part.stop, part.step)
                yield from (each for each in ends if isinstance(each, Array))
