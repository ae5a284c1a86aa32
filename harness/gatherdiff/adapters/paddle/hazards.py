"""The programs after which Paddle's heap cannot be trusted.

A stray write seldom kills the program that made it. An innocent one that follows must not take
the blame.
"""

from gatherdiff.adapters import conditions
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.keys import Role, index_data
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.interpreter import Expected
from gatherdiff.oracle.steps import Step

_odd_index_dtype = conditions.index_dtype_outside(("int32", "int64"))


def may_corrupt(expected: Expected) -> bool:
    # Many kernels check neither their indices nor their shapes.
    if expected.output is None:
        return True
    empty = any(isinstance(result, Array) and not result.size for result in expected.results)
    # These make a view from strides, which nothing checks.
    strided = any(step.op in ("as_strided", "narrow") for step in expected.steps)
    return empty or strided or any(_hazardous(step) for step in expected.steps if step.indexes)


def _hazardous(step: Step) -> bool:
    # One kernel serves both writes, and it overruns on repeated, negative and broadcast indices.
    if step.op in ("scatter", "put_along_axis") or _odd_index_dtype(step):
        return True
    if step.op in ("getitem", "setitem"):
        return _hazardous_key(step)
    if step.op in conditions.MASKED:
        return isinstance(step.value, Array)
    # `gather` mishandles a negative axis and a 0-d index.
    if step.op == "take" and ((step.axis or 0) < 0 or not index_data(step.index).ndim):
        return True
    # Backward kernels use a negative index as it is, and expect a value of the index's shape.
    return conditions.negative_index(step) or conditions.value_broadcasts(step)


def _hazardous_key(step: Step) -> bool:
    """Beside anything but a forward slice, an index array can land on the wrong axis or offset."""
    parts = key_parts(step)
    if not any(part.advanced for part in parts):
        return step.op == "setitem" and (
            conditions.value_broadcasts(step) or not step.positions().size
        )
    vectors = [part for part in parts if part.advanced and part.span == 1 and part.plain.ndim]
    slices = [part for part in parts if part.role is Role.SLICE and (part.plain.step or 1) > 0]
    return step.op == "setitem" or len(vectors) + len(slices) < len(parts)
