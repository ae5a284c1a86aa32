"""What the known bugs of the ONNX exporter make of a call."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.contract import Decision
from gatherdiff.numerics.keys import Role
from gatherdiff.oracle.indices import key_parts
from gatherdiff.oracle.steps import Step


def _refuses_mixed_indices(step: Step) -> bool:
    """A mask becomes int64 coordinates."""
    arrays = (part for part in key_parts(step) if part.advanced)
    return len({"int64" if it.role is Role.MASK else it.plain.dtype.name for it in arrays}) > 1


def _mean_overwrites(step: Step) -> Step | None:
    return step.but(reduce=None, include_self=True) if step.reduce == "mean" else None


def _refuses_empty_vectors(step: Step) -> bool:
    return all(array.shape == (0,) for array in conditions.arrays(step))


MODELS: dict[str, Decision] = {
    "refuses-mixed-indices": _refuses_mixed_indices,
    "mean-overwrites": _mean_overwrites,
    "refuses-empty-vectors": _refuses_empty_vectors,
}
