"""How Array API libraries are packaged."""

from gatherdiff.adapters.releases import Releases

STRICT = Releases(module="array_api_strict", distribution="array-api-strict", oldest="2.4.1")
DASK = Releases(module="dask", distribution="dask", extras=("array",), oldest="2025.1.0")


def of_module(module: str) -> Releases:
    """For a module that is installed already. A submodule often has no version of its own."""
    package = module.partition(".")[0]
    version = f'getattr(__import__("{package}"), "__version__", "0")'
    return Releases(module=module, distribution=package, version=version)
