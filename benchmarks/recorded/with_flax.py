"""Layers of Flax with losses of Optax: gradients under `jit`, and decoding from a cache."""

import hashlib

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax


class Decoder(nn.Module):
    decode: bool = False

    @nn.compact
    def __call__(self, ids):
        x = nn.Embed(97, 16)(ids)
        mask = None if self.decode else nn.make_causal_mask(ids)
        x += nn.MultiHeadDotProductAttention(4, decode=self.decode)(x, mask=mask)
        return nn.Dense(97)(nn.LayerNorm()(x))


class Recurrent(nn.Module):
    @nn.compact
    def __call__(self, ids):
        x = nn.Conv(16, (3,), padding="CIRCULAR")(nn.Embed(97, 16)(ids))
        x = nn.ConvTranspose(16, (3,), padding="CIRCULAR")(nn.Conv(8, (2,), padding="CAUSAL")(x))
        cells = nn.RNN(nn.OptimizedLSTMCell(8)), nn.RNN(nn.GRUCell(8))
        return nn.Dense(97)(nn.Bidirectional(*cells)(x, seq_lengths=jnp.array([5, 7])))


def gradients(model, ids):
    def loss(variables):
        logits, paddings = model.apply(variables, ids), jnp.zeros(ids.shape)
        plain = optax.softmax_cross_entropy_with_integer_labels(logits, ids).mean()
        return plain + optax.ctc_loss(logits, paddings, ids[:, :3], paddings[:, :3]).mean()

    return jax.jit(jax.grad(loss))(model.init(jax.random.key(0), ids))


def decoded(ids):
    model, token = Decoder(decode=True), ids[:, :1]
    variables = model.init(jax.random.key(0), ids)
    for _ in range(4):
        logits, cache = model.apply(variables, token, mutable=["cache"])
        variables, token = {**variables, **cache}, logits.argmax(-1)
    return token, optax.projections.projection_simplex(logits[0, 0])


if __name__ == "__main__":
    ids = jax.random.randint(jax.random.key(1), (2, 7), 1, 97)
    for results in gradients(Decoder(), ids), gradients(Recurrent(), ids), decoded(ids):
        leaves = (np.asarray(each).tobytes() for each in jax.tree.leaves(results))
        print(hashlib.sha256(b"".join(leaves)).hexdigest())
