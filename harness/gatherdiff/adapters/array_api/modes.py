"""How a program is run on an Array API module."""

from gatherdiff.adapters.adapter import Mode

# DLPack is the standard's way out, but before NumPy 2.1 it refuses read-only arrays.
_TO_NUMPY = """\
def numpy_(array):
    return np.asarray(array) if hasattr(array, "__array__") else np.from_dlpack(array)"""


def eager(module: str) -> Mode:
    return Mode(
        imports=f"import {module} as xp",
        setup=_TO_NUMPY,
        tensor=lambda dtype, differentiable: "xp.asarray({data})",
        array=lambda dtype: "numpy_({tensor})",
        dtype="{tensor}.dtype.name",
        # A lazy library computes here, and may not know the shape before.
        forward="out = numpy_(program({inputs}))",
        backward=None,
    )
