"""The pages that JAX's rules cite."""


def page(name: str) -> str:
    return f"https://docs.jax.dev/en/latest/_autosummary/jax.{name}.html"


AT = page("Array.at")
ERRORS = "https://docs.jax.dev/en/latest/errors.html"
PROMOTION = (
    "https://github.com/jax-ml/jax/blob/00f5ef2ac0f49f4c963897dbde1fc2755e461432"
    "/docs/type_promotion.rst"
)
SCATTER_SOURCE = (
    "https://github.com/jax-ml/jax/blob/01000020fc5851eca40fb50f040583b8a5fc09f8"
    "/jax/_src/ops/scatter.py"
)
SLICING_SOURCE = (
    "https://github.com/jax-ml/jax/blob/00d2bbc191d31388f192f50606bd36f2c844793f"
    "/jax/_src/lax/slicing.py"
)
SHARP_BITS = (
    "https://raw.githubusercontent.com/jax-ml/jax/jax-v0.4.32"
    "/docs/notebooks/Common_Gotchas_in_JAX.md"
)
