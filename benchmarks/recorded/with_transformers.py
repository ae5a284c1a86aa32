"""Twelve architectures of `transformers`, built small: forward, backward and `generate`.

With `--census`, a `TorchFunctionMode` lists the library's lines that index, by itself.
"""

import contextlib
import hashlib
import sys

import torch
import transformers as hf

SMALL = {"vocab_size": 97, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
LAYERS = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, **SMALL}
GROUPED = {"intermediate_size": 48, "num_key_value_heads": 2, **LAYERS}
BOTH = {"d_model": 32, "decoder_start_token_id": 1, **SMALL}
CAUSAL = {
    "llama": GROUPED,
    "mixtral": {"num_local_experts": 4, **GROUPED},
    "qwen2_moe": {"num_experts": 6, "moe_intermediate_size": 16, **GROUPED},
    "gemma2": {"head_dim": 8, "sliding_window": 4, **GROUPED},
    "gpt2": LAYERS,
    "gpt_neox": {"intermediate_size": 48, **LAYERS},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 32, **LAYERS},
    "bloom": LAYERS,
    "falcon": LAYERS,
    "mamba": {"hidden_size": 16, "num_hidden_layers": 1, **SMALL},
}
PAIRED = {
    "t5": {"d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4, **BOTH},
    "bart": {"encoder_layers": 1, "decoder_layers": 1, **BOTH},
}
WAYS = (
    {},
    {"num_beams": 3, "no_repeat_ngram_size": 2},
    {"do_sample": True, "top_k": 9, "top_p": 0.8, "repetition_penalty": 1.2},
)
INDEXING = (
    "getitem setitem gather scatter index take put masked select narrow embedding one_hot nll "
    "sort topk argm nonzero unique cumsum tril triu repeat tile pad diagonal split chunk stack "
    "unfold strided bincount searchsorted bucketize"
)
census = set()


class Census(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, frame = getattr(func, "__name__", ""), sys._getframe(1)
        if any(each in name for each in INDEXING.split()):
            while frame and "/site-packages/torch/" in frame.f_code.co_filename:
                frame = frame.f_back
            path = frame.f_code.co_filename.partition("/site-packages/")[2]
            census.update([f"{path}:{frame.f_lineno}"] * bool(path))
        return func(*args, **(kwargs or {}))


def exercise(name, kind, sizes):
    torch.manual_seed(0)
    model = kind.from_config(hf.AutoConfig.for_model(name, **sizes))
    ids = torch.randint(3, 97, (2, 7))
    mask = torch.tensor([[0, 0, 1, 1, 1, 1, 1], [1] * 7])
    out = model(input_ids=ids, attention_mask=mask, labels=ids)
    out.loss.backward()
    results = [out.logits, *(it.grad for it in model.parameters() if it.grad is not None)]
    model.eval()
    results += [model.generate(ids, attention_mask=mask, max_new_tokens=5, **it) for it in WAYS]
    return results


if __name__ == "__main__":
    for kind, table in (hf.AutoModelForCausalLM, CAUSAL), (hf.AutoModelForSeq2SeqLM, PAIRED):
        for name, sizes in table.items():
            with Census() if "--census" in sys.argv else contextlib.nullcontext():
                results = exercise(name, kind, sizes)
            digest = hashlib.sha256(b"".join(it.detach().numpy().tobytes() for it in results))
            print(name, digest.hexdigest())
    for site in sorted(census):
        print("census", site)
