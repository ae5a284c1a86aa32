"""The source files and the groups of spellings that rules name."""

SOURCE = "https://github.com/rwth-i6/returnn/blob/a6e5adc/returnn"
ARRAYS = f"{SOURCE}/frontend/array_.py"
ON_TORCH = f"{SOURCE}/torch/frontend/_backend.py"
ON_TENSORFLOW = f"{SOURCE}/tf/frontend_low_level/_backend.py"
ON_JAX = f"{SOURCE}/jax/frontend/_backend.py"

GATHERS = ("getitem", "take", "gather", "take_along_axis")
SCATTERS = ("put", "scatter", "put_along_axis")
FRAME_WRITES = ("setitem/slice_update", "at/slice_update")

VECTOR = 'x = arange((3,), "float32", 1)\n'
