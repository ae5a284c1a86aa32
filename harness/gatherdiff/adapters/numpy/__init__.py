"""NumPy itself: outputs only. Its spellings check the oracle from outside."""

from gatherdiff.adapters.adapter import Adapter
from gatherdiff.adapters.numpy import further
from gatherdiff.adapters.numpy.contract import CONTRACT
from gatherdiff.adapters.numpy.modes import MODES
from gatherdiff.adapters.numpy.releases import RELEASES
from gatherdiff.adapters.numpy.spellings import SPELLINGS

ADAPTER = Adapter(
    name="numpy",
    title="NumPy",
    releases=RELEASES,
    modes=MODES,
    spellings=(*SPELLINGS, *further.SPELLINGS),
    contract=CONTRACT,
    dtypes={"bfloat16": None},
)
