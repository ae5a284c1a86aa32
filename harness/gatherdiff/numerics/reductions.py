"""Combining several elements into one: the core of `sum` and of every write."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

import numpy as np

from gatherdiff.numerics import dtypes, rounding
from gatherdiff.numerics.arrays import (
    ANYTHING,
    Array,
    Data,
    Edge,
    Refused,
    Span,
    Undetermined,
    allocatable,
    anything_where,
    reweighted,
    taken,
)
from gatherdiff.numerics.gradients import period
from gatherdiff.numerics.limits import MAX_ELEMENTS

_UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "mean": np.add,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
}


def fold(members: Array, slots: Data, count: int, reduce: str) -> Array:
    """Element `k` combines the flat `members` whose slot is `k`. Only a sum may have none."""
    if reduce in ("min", "max"):
        return _extreme(members, slots, count, _UFUNCS[reduce])
    if members.inexact:
        return (_product if reduce == "mul" else _total)(members, slots, count, reduce)
    data = _by_slot(_UFUNCS[reduce], members.data.ravel(), slots, count)
    unsure = _unsure(members, slots, count)
    if reduce == "mean":
        return _integer_mean(members, slots, data, unsure)
    return Array(data, choices=anything_where(unsure))


def last_wins(members: Array, slots: Data, count: int, one_value: bool) -> Array:
    """Element `k` is any one of the members whose slot is `k`; the last is the one shown."""
    last = np.zeros(count, np.intp)
    last[slots] = np.arange(slots.size)
    shown = taken(last, members)
    if one_value or count == slots.size:
        return shown
    competing = np.bincount(slots, minlength=count)[slots] > 1
    candidates = sum(len(each) for _, sets in _rivals(members, slots, competing) for each in sets)
    if candidates > MAX_ELEMENTS:
        problem = f"a write has more candidates than the limit of {MAX_ELEMENTS:,}"
        raise Refused(problem, "repeat fewer indices")
    allocatable([candidates])
    choices = np.full(count, None) if shown.choices is None else shown.choices.copy()
    for slot, sets in _rivals(members, slots, competing):
        union = ANYTHING.union(*sets) if all(sets) else ANYTHING
        choices[slot] = None if len(union) == 1 else union
    winner = (last[slots] == np.arange(slots.size)).astype(float)
    edge = Edge(members, np.arange(slots.size), slots, winner, np.where(competing, math.inf, 0.0))
    return Array(shown.data, [edge], choices, _widest(members, slots, count))


def _rivals(
    members: Array, slots: Data, competing: Data
) -> Iterator[tuple[int, set[frozenset[object]]]]:
    """What the members of each slot may hold. A set is large, so one slot is made at a time."""
    (contested,) = competing.nonzero()
    values, own = members.data.ravel(), members.choices
    for slot, group in groupby(contested[slots[contested].argsort()], slots.item):
        sets = set()
        for member in group:
            if own is not None and own[member] is not None:
                sets.add(own[member])
            else:
                # One NaN object for all, since a set tells NaNs apart by identity.
                value = values.item(member)
                sets.add(frozenset([value if value == value else math.nan]))
        yield slot, sets


def _by_slot(ufunc: np.ufunc, values: Data, slots: Data, count: int) -> Data:
    result = np.zeros(count, values.dtype)
    if ufunc.identity is None:
        result[slots] = values
    elif ufunc.identity:
        result.fill(ufunc.identity)
    ufunc.at(result, slots, values)
    return result


def _any(mask: Data, slots: Data, count: int) -> Data:
    result: Data = np.bincount(slots[mask], minlength=count) > 0
    return result


def _unsure(members: Array, slots: Data, count: int) -> Data:
    if members.choices is None:
        return np.zeros(count, bool)
    return _any(members.unsure(), slots, count)


def _widest(members: Array, slots: Data, count: int) -> Data:
    if members.slack is None:
        return np.zeros(count)
    return _by_slot(np.maximum, members.slack, slots, count)


def _integer_mean(members: Array, slots: Data, total: Data, unsure: Data) -> Array:
    if members.dtype == "bool":
        raise Undetermined("bools have no mean")
    terms = np.bincount(slots, minlength=total.size)
    magnitude = np.bincount(slots, np.abs(members.wide()), total.size)
    # `magnitude` is a float, too coarse to tell whether a sum near 2**63 fits.
    unsure = unsure | (np.maximum(magnitude, terms) > min(np.iinfo(members.dtype).max, 2**62))
    floor, rest = np.divmod(total, np.where(unsure, 1, terms).astype(total.dtype))
    choices = np.full(total.size, None)
    for slot in ((total < 0) & (rest != 0)).nonzero()[0]:
        choices[slot] = frozenset([int(floor[slot]), int(floor[slot]) + 1])
    choices[unsure] = ANYTHING
    return Array(floor, choices=choices)


def _total(members: Array, slots: Data, count: int, reduce: str) -> Array:
    values, dtype = members.wide(), members.dtype
    if reduce == "add" and rounding.exact(members):
        data = np.bincount(slots, values, count).astype(members.data.dtype)
        return Array(data, [Edge(members, np.arange(slots.size), slots)])
    terms = np.bincount(slots, minlength=count)
    total = _by_slot(np.add, values, slots, count)
    magnitude = np.bincount(slots, rounding.finite_size(values), count)
    slack: Data = np.bincount(slots, members.margin(), count)
    fraction = _any(rounding.fractional(values), slots, count) | (slack > 0)
    slack = slack + rounding.bound(dtype, magnitude, terms, fraction)
    unsure = _unsure(members, slots, count) | rounding.may_overflow(dtype, magnitude)
    share: Data | float = 1.0
    if reduce == "mean":
        total, share = total / terms, 1 / terms[slots]
        slack = slack / terms + rounding.bound(dtype, magnitude / terms, 2, terms > 1)
    edge = Edge(members, np.arange(slots.size), slots, share, _unknown(unsure)[slots])
    return Array(total.astype(dtypes.NUMPY[dtype]), [edge], anything_where(unsure), slack)


def _product(members: Array, slots: Data, count: int, reduce: str) -> Array:
    values, dtype = members.wide(), members.dtype
    terms = np.bincount(slots, minlength=count)
    product = _by_slot(np.multiply, values, slots, count)
    sizes, margin = rounding.finite_size(values), members.margin()
    magnitude = _by_slot(np.multiply, sizes, slots, count)
    fraction = _any(rounding.fractional(values) | (margin > 0), slots, count)
    slack = _by_slot(np.multiply, sizes + margin, slots, count) - magnitude
    slack += rounding.bound(dtype, magnitude, terms, fraction)
    # A partial product can overflow although a zero comes later.
    largest = _by_slot(np.multiply, np.maximum(sizes, 1), slots, count)
    unsure = _unsure(members, slots, count) | rounding.may_overflow(dtype, largest)
    # And it can underflow although a large factor comes later.
    smallest = _by_slot(np.multiply, np.where(sizes > 0, np.minimum(sizes, 1), 1), slots, count)
    wild = _any(~np.isfinite(values), slots, count)
    unsure |= rounding.may_underflow(dtype, smallest) & ((largest > 1) | wild)
    if dtype in dtypes.COMPLEX:
        unsure |= wild

    zero = values == 0
    nonzero = np.where(zero, 1, values)
    others = _by_slot(np.multiply, nonzero, slots, count)[slots] / nonzero
    weight = np.where(np.bincount(slots, zero, count)[slots] > zero, 0, others).real
    error = _division_error(dtype, np.abs(weight), terms[slots], largest[slots])
    lost = rounding.may_underflow("float64", smallest)
    error += _unknown(unsure | wild | lost | _any(margin > 0, slots, count))[slots]
    curve = partial(_product_curve, members, slots, count, others, error)
    edge = Edge(members, np.arange(slots.size), slots, weight, error, curve=curve)
    return Array(product.astype(dtypes.NUMPY[dtype]), [edge], anything_where(unsure), slack)


def _product_curve(
    members: Array,
    slots: Data,
    count: int,
    others: Data,
    error: Data,
    tangent: Callable[[Array], Span],
) -> tuple[Data, Data]:
    """`others` is the product of each member's fellows, but for those that are zero."""
    values, (change, reach) = members.wide().real, rounding.centred(tangent(members))
    zero = values == 0
    divisor = np.where(zero, 1, values)

    def of_fellows(each: Data) -> Data:
        total: Data = np.bincount(slots, each, count)[slots] - each
        return total

    def derived(each: Data) -> Data:
        zeros = of_fellows(zero.astype(float))
        terms = np.select(
            [zeros == 0, zeros == 1], [of_fellows(each * ~zero), of_fellows(each * zero)]
        )
        result: Data = others.real * terms
        return result

    # A framework that divides by the factor also computes terms that cancel.
    size = np.abs(others) * np.bincount(slots, np.abs(change / divisor), count)[slots]
    rounded = rounding.bound(members.dtype, size, 4 * (of_fellows(1 + 0 * values) + 2), size > 0)
    unknown = _unknown(np.isinf(error))
    return derived(change / divisor), np.abs(derived(reach / np.abs(divisor))) + rounded + unknown


def _division_error(dtype: str, weight: Data, terms: Data | int, largest: Data) -> Data:
    """Frameworks multiply a product by its cotangent first, and then divide by the factor."""
    error = rounding.bound(dtype, weight, terms + 1, weight > 0)
    return error + _unknown(rounding.may_overflow(dtype, largest * period(dtype)))


def lone_factors(x: Array) -> Array:
    """`x`, each element taken as a product of one, as an element that `mul` leaves alone may be."""
    if not x.tracked or not x.floating:
        return x
    return reweighted(
        x, error=_division_error(x.dtype, np.ones(x.size), 1, rounding.finite_size(x.wide()))
    )


def _extreme(members: Array, slots: Data, count: int, ufunc: np.ufunc) -> Array:
    values = members.wide() if members.inexact else members.data.ravel()
    best = _by_slot(ufunc, values, slots, count)
    unsure, slack = _unsure(members, slots, count), _widest(members, slots, count)
    wins = values == best[slots]
    winners = np.bincount(slots, wins, count)[slots]
    unknown = _unknown(unsure | (slack > 0) | (best != best))[slots]
    tied = wins & (winners > 1)
    edge = Edge(members, np.arange(slots.size), slots, wins / np.maximum(winners, 1), unknown, tied)
    return Array(best.astype(members.data.dtype), [edge], anything_where(unsure), slack)


def _unknown(mask: Data) -> Data:
    return np.where(mask, math.inf, 0.0)
