"""How RETURNN is packaged."""

from gatherdiff.adapters.releases import Releases
from gatherdiff.adapters.tensorflow.releases import RELEASES as TENSORFLOW

RELEASES = Releases(
    module="returnn",
    distribution="returnn",
    # It asks for NumPy alone. Its back ends are held still, so that a change is RETURNN's own.
    pins={"": ("dm-tree",)},
    by_mode={
        "torch": ("torch==2.13.0",),
        "tensorflow": (f"{TENSORFLOW.distribution}==2.22.0",),
        "jax": ("jax==0.10.2", "optax"),
    },
    oldest="1.20261022.211313",
    build_variable="UV_TORCH_BACKEND",
)
