"""The names of what XLA would be given, read from the primitives that a program runs."""

_SCATTERS = ("scatter", *(f"scatter_{name}" for name in ("add", "sub", "mul", "min", "max")))
_OPTIONS = ("clip", "fill", "sorted", "unique", "batched")
_COMBINED = (f"{name} {option}" for name in ("gather", *_SCATTERS) for option in _OPTIONS)

REACHABLE = (
    *("dynamic_slice", "dynamic_update_slice", "gather", "gather promise", *_SCATTERS),
    # Only a key subtracts, and only `vmap` gives one batching dimensions.
    *(form for form in _COMBINED if form != "scatter_sub batched"),
)

# Each operand has an `aval`, the `maker` that it came from in this graph, and may be `constant`.
SOURCE = """
def indexes_(name):
    return name.startswith(("gather", "scatter", "dynamic_"))


def options_(params):
    numbers = params["dimension_numbers"]
    flags = {
        "batched": getattr(numbers, "operand_batching_dims", ()),
        "sorted": params["indices_are_sorted"],
        "unique": params["unique_indices"],
    }
    return [params["mode"].name.split("_")[0].lower(), *filter(flags.get, flags)]


def kind_(dtype):
    if dtype.name in ("float16", "bfloat16"):
        return "half"
    return {"b": "bool", "i": "int", "u": "uint", "f": "float", "c": "complex"}[dtype.kind]


def forms_of_(name, params, operands, out):
    if not indexes_(name):
        return [f"{each.maker}>{name}" for each in operands if indexes_(each.maker)]
    x = operands[0]
    if name.startswith("dynamic_"):
        roles, options = ["x", "v"][: 1 + ("update" in name)], []
        window = operands[1].aval if "update" in name else out
        geometry = "whole" if window.shape == x.aval.shape else "part"
    else:
        roles, options = ["x", "index", "v"][: len(operands)], options_(params)
        *rows, depth = operands[1].aval.shape
        geometry = "depth " + ("0", "1", "several")[min(depth, 2)]
        geometry += " window" * bool(params["dimension_numbers"][0])
        geometry += " single" * all(size == 1 for size in rows)
    pairs = list(zip(itertools.chain(roles, itertools.repeat("index")), operands))
    details = [*options, " ".join(options), geometry, kind_(x.aval.dtype)]
    if "batched" in options:
        details.append(f"batched {geometry}")
    for role, each in pairs:
        details += [f"constant {role}"] * each.constant + [f"empty {role}"] * (not each.aval.size)
        if role == "index":
            details.append(f"{each.aval.dtype.name} index")
    fused = [f"{each.maker}>{name} {role}" for role, each in pairs if each.maker]
    return [name, *(f"{name} {each}" for each in details if each), *fused]
"""
