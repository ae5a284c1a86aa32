"""Architectures of KerasHub on TensorFlow, built small: forward, backward and `generate`."""

import hashlib

import keras
import numpy as np
import tensorflow as tf
from keras_hub import models, samplers

SIZES = {"vocabulary_size": 97, "num_layers": 1, "hidden_dim": 32, "intermediate_dim": 48}
GROUPED = {"num_query_heads": 4, "num_key_value_heads": 2, **SIZES}
MODELS = (
    (models.GPT2CausalLM, models.GPT2Backbone, {"num_heads": 4, **SIZES}),
    (models.LlamaCausalLM, models.LlamaBackbone, GROUPED),
    (models.GemmaCausalLM, models.GemmaBackbone, {"head_dim": 8, **GROUPED}),
)

if __name__ == "__main__":
    for kind, backbone, sizes in MODELS:
        keras.utils.set_random_seed(0)
        model = kind(backbone=backbone(**sizes), preprocessor=None)
        ids = np.random.randint(3, 97, (2, 7))
        given = {"token_ids": ids, "padding_mask": np.arange(7) < [[4], [5]]}
        with tf.GradientTape() as tape:
            logits = model(given)
            loss = keras.losses.sparse_categorical_crossentropy(ids, logits, from_logits=True)
        results = [logits, *map(tf.convert_to_tensor, tape.gradient(loss, model.trainable_weights))]
        ways = samplers.TopKSampler(k=4, seed=0), samplers.BeamSampler(2), "greedy"
        # The last runs in a graph.
        for sampler in ways:
            model.compile(sampler=sampler, run_eagerly=sampler != "greedy", jit_compile=False)
            results.append(model.generate(given, stop_token_ids=None)["token_ids"])
        digest = hashlib.sha256(b"".join(np.asarray(each).tobytes() for each in results))
        print(kind.__name__, digest.hexdigest())
