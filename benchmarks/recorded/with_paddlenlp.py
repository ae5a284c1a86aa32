"""Architectures of PaddleNLP, built small: forward, backward and `generate`."""

import hashlib

import paddle
from paddlenlp import transformers as nlp

SMALL = {"vocab_size": 97, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
LAYERS = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, **SMALL}
WIDE = {"intermediate_size": 48, **LAYERS}
T5 = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4, **SMALL}
WAYS = ({}, {"decode_strategy": "sampling", "top_k": 9, "top_p": 0.8, "repetition_penalty": 1.2})
MODELS = (
    (nlp.GPTForCausalLM, nlp.GPTConfig(**WIDE), WAYS),
    (nlp.T5ForConditionalGeneration, nlp.T5Config(**T5), ()),
    (nlp.BertForMaskedLM, nlp.BertConfig(**WIDE), ()),
    (nlp.RoFormerForMaskedLM, nlp.RoFormerConfig(embedding_size=32, **WIDE), ()),
)

if __name__ == "__main__":
    for kind, config, ways in MODELS:
        paddle.seed(0)
        model, ids = kind(config), paddle.randint(3, 97, (2, 7))
        loss, logits = model(input_ids=ids, labels=ids, return_dict=False)[:2]
        loss.backward()
        results = [logits, *(it.grad for it in model.parameters() if it.grad is not None)]
        model.eval()
        results += [model.generate(ids, max_new_tokens=5, **each)[0] for each in ways]
        digest = hashlib.sha256(b"".join(each.numpy().tobytes() for each in results))
        print(kind.__name__, digest.hexdigest())
