"""What Dask's known bugs make of a call."""

from gatherdiff.adapters.contract import Decision
from gatherdiff.numerics.arithmetic import shape_of
from gatherdiff.oracle.indices import Index, indices
from gatherdiff.oracle.steps import Step


def _refuses_chunk_offsets(step: Step) -> bool:
    """Such an index gets the same name in the graph as the array of offsets that Dask makes."""

    def matches(index: Index) -> bool:
        values = index.values.tolist()
        if step.x.viewing is None:
            return bool(values == [0, (index.size + 1) // 2])
        # A view has whatever is left of its base's chunks.
        return index.values.shape in ((1,), (2,)) and values[0] == 0 and 0 not in values[1:]

    return any(map(matches, indices(step)))


def _refuses_long_value(step: Step) -> bool:
    """What `x[key] += v` writes back has the shape of its place."""
    shape = step.positions().shape if step.operator else shape_of(step.v)
    return any(size > 1 for size in shape)


DASK: dict[str, Decision] = {
    "refuses-chunk-offsets": _refuses_chunk_offsets,
    "refuses-long-value": _refuses_long_value,
}
