"""JAX."""

from gatherdiff.adapters.adapter import Adapter
from gatherdiff.adapters.jax import further
from gatherdiff.adapters.jax.contract import CONTRACT
from gatherdiff.adapters.jax.models import MODELS
from gatherdiff.adapters.jax.modes import MODES
from gatherdiff.adapters.jax.releases import RELEASES
from gatherdiff.adapters.jax.spellings import SPELLINGS

ADAPTER = Adapter(
    name="jax",
    title="JAX",
    releases=RELEASES,
    modes=MODES,
    spellings=(*SPELLINGS, *further.SPELLINGS),
    contract=CONTRACT,
    models=MODELS,
    # XLA sizes its thread pools by NPROC, and by default one worker would take most of a GPU.
    environment={"NPROC": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"},
)
