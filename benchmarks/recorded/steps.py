"""`python steps.py N MODEL` prints the CPU seconds of a step, and the peak memory in kB."""

import resource
import sys
import time

import torch
import transformers as hf

torch.set_num_threads(1)
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 97}
MORE = {"intermediate_size": 48, "num_key_value_heads": 2, "num_local_experts": 4}
model = hf.AutoModelForCausalLM.from_config(hf.AutoConfig.for_model(sys.argv[2], **SIZES, **MORE))
steps, start = int(sys.argv[1]), time.process_time()
for step in range(steps):
    ids = torch.randint(3, 97, (2, 5 + step % 23))
    model(input_ids=ids, labels=ids).loss.backward()
print((time.process_time() - start) / steps, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
