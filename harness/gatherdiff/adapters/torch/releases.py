"""How PyTorch is packaged."""

from gatherdiff.adapters.releases import Releases

RELEASES = Releases(
    module="torch",
    distribution="torch",
    pins={
        # These import `pkg_resources.packaging` without asking for setuptools.
        "==1.10.*": ("setuptools<70",),
        # Wheels built against NumPy 1 cannot exchange arrays with NumPy 2.
        "<1.13": ("numpy<1.24",),
        "<2.3": ("numpy<2",),
    },
    build_variable="UV_TORCH_BACKEND",
)
