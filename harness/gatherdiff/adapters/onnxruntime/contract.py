"""What the ONNX exporter and ONNX Runtime say that they cannot do."""

from dataclasses import replace

from gatherdiff.adapters.torch.contract import compiled

# The exporter captures the graph with `torch.export`.
CONTRACT = tuple(replace(rule, modes=()) for rule in compiled.RULES if "export" in rule.modes)
