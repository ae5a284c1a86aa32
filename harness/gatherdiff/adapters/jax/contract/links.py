"""The pages that JAX's rules cite."""


def page(name: str) -> str:
    return f"https://docs.jax.dev/en/latest/_autosummary/jax.{name}.html"


AT = page("Array.at")
ERRORS = "https://docs.jax.dev/en/latest/errors.html"
PROMOTION = "https://docs.jax.dev/en/latest/type_promotion.html"
SHARP_BITS = "https://docs.jax.dev/en/latest/notebooks/Common_Gotchas_in_JAX.html"

_SOURCE = "https://github.com/jax-ml/jax/blob/jax-v0.10.2/jax/_src"
INDEXING_SOURCE = f"{_SOURCE}/numpy/indexing.py"
REFS_SOURCE = f"{_SOURCE}/state/primitives.py"
SCATTER_SOURCE = f"{_SOURCE}/ops/scatter.py"
SLICING_SOURCE = f"{_SOURCE}/lax/slicing.py"
