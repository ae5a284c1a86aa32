"""How a program is run on TensorFlow."""

from gatherdiff.adapters.adapter import Mode


def _tensor(dtype: str, differentiable: bool) -> str:
    return "tf.cast({data}, tf.bfloat16)" if dtype == "bfloat16" else "tf.constant({data})"


def _array(dtype: str) -> str:
    # A gradient may be an IndexedSlices, whose repeated rows are summed by the conversion.
    dense = "tf.convert_to_tensor({tensor}).numpy()"
    return dense + ('.astype("float32")' if dtype == "bfloat16" else "")


MODES = {
    "eager": (
        Mode(
            # The thread pools start with the first tensor, so the import is safe to fork.
            imports="import tensorflow as tf",
            # A GPU is used whenever there is one, and its kernels check no index.
            setup='tf.config.set_visible_devices([], "GPU")',
            tuning=(
                "tf.config.threading.set_intra_op_parallelism_threads(1)\n"
                "tf.config.threading.set_inter_op_parallelism_threads(1)"
            ),
            tensor=_tensor,
            array=_array,
            dtype="{tensor}.dtype.name",
            forward=(
                "with tf.GradientTape() as tape:\n"
                "    tape.watch([{floating}])\n"
                "    out = program({inputs})"
            ),
            backward="grads = tape.gradient(out, [{floating}], w)",
        ),
    )
}
