"""How JAX is packaged."""

from gatherdiff.adapters.releases import Releases

RELEASES = Releases(
    module="jax",
    distribution="jax",
    # Older releases name the jaxlib that matches them only in this extra.
    extras=("cpu",),
    backend="jaxlib",
    by_mode={"cuda": ("jax[cuda12]=={version}",)},
    oldest="0.4.13",
    offers={
        "": ">=0.4.13",
        "jnp.put_along_axis": ">=0.10.2",
        "jnp.zeros(1).at[0].subtract": ">=0.8.1",
    },
    nightly_index="https://us-python.pkg.dev/ml-oss-artifacts-published/jax/simple/",
    pins={"<0.4.26": ("numpy<2", "scipy<1.12"), "<0.4.17": ("ml_dtypes<0.3",)},
)
