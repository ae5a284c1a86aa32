"""PaddlePaddle."""

from gatherdiff.adapters.adapter import Adapter
from gatherdiff.adapters.huge import with_huge
from gatherdiff.adapters.paddle import further
from gatherdiff.adapters.paddle.contract import CONTRACT
from gatherdiff.adapters.paddle.hazards import may_corrupt
from gatherdiff.adapters.paddle.models import MODELS
from gatherdiff.adapters.paddle.modes import MODES
from gatherdiff.adapters.paddle.releases import RELEASES
from gatherdiff.adapters.paddle.spellings import SPELLINGS
from gatherdiff.adapters.paddle.subscript_models import SUBSCRIPT_MODELS
from gatherdiff.oracle.steps import Step


def _counts(step: Step) -> bool:
    """A reducing `put_along_axis` keeps a 32-bit count for each element of the array."""
    return step.op in ("put_along_axis", "scatter") and step.reduce is not None


ADAPTER = Adapter(
    name="paddle",
    title="Paddle",
    releases=RELEASES,
    modes=MODES,
    spellings=tuple(
        with_huge((*SPELLINGS, *further.SPELLINGS), "paddle.zeros({shape}, {x}.dtype)", _counts)
    ),
    contract=CONTRACT,
    models=MODELS | SUBSCRIPT_MODELS,
    most_axes=9,
    # Paddle reads a uint16 array as the bits of 16-bit floats.
    dtypes=dict.fromkeys(("uint16", "uint32", "uint64"))
    | dict.fromkeys(("complex64", "complex128"), ">=2")
    | {"bfloat16": ">=2.3"},
    # Paddle 1 would pin 500 MB in every fresh process, which takes longer than most programs.
    # Its executor logs each start, which would bury the last words of a crash.
    environment={"FLAGS_use_pinned_memory": "0", "GLOG_minloglevel": "1"},
    may_corrupt=may_corrupt,
)
