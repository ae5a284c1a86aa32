"""TensorFlow."""

from gatherdiff.adapters.adapter import Adapter
from gatherdiff.adapters.tensorflow import further
from gatherdiff.adapters.tensorflow.contract import CONTRACT
from gatherdiff.adapters.tensorflow.hazards import may_corrupt
from gatherdiff.adapters.tensorflow.models import MODELS
from gatherdiff.adapters.tensorflow.modes import MODES
from gatherdiff.adapters.tensorflow.releases import RELEASES
from gatherdiff.adapters.tensorflow.spellings import SPELLINGS

ADAPTER = Adapter(
    name="tensorflow",
    title="TensorFlow",
    releases=RELEASES,
    modes=MODES,
    spellings=(*SPELLINGS, *further.SPELLINGS),
    contract=CONTRACT,
    models=MODELS,
    # Otherwise it logs each error that it also raises.
    environment={"TF_CPP_MIN_LOG_LEVEL": "2"},
    may_corrupt=may_corrupt,
)
