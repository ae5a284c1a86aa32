"""How a program is run on JAX."""

from gatherdiff.adapters.adapter import Mode


def _tensor(dtype: str, differentiable: bool) -> str:
    return "jnp.array({data}, jnp.bfloat16)" if dtype == "bfloat16" else "jnp.array({data})"


def _array(dtype: str) -> str:
    return "np.asarray({tensor})" + ('.astype("float32")' if dtype == "bfloat16" else "")


MODES = {
    "eager": (
        Mode(
            # XLA starts its threads with the first array, so the process can still be forked.
            imports="import jax\nimport jax.numpy as jnp",
            setup=(
                'jax.config.update("jax_platforms", "cpu")\n'
                'jax.config.update("jax_enable_x64", True)'
            ),
            tensor=_tensor,
            array=_array,
            dtype="{tensor}.dtype.name",
            # This repeats the forward pass, so that a refusal to differentiate spares the values.
            backward="grads = jax.vjp(lambda {floating}: program({inputs}), {floating})[1](w)",
            # Even eagerly, each primitive is compiled for each new shape.
            deadline=30.0,
        ),
    )
}
