"""The lowered forms of an FX graph, as Inductor would get it."""

# Inductor has code of its own for each, or calls the eager kernel with arguments that it lays out.
_INDEXING = (
    *("index", "index_put", "gather", "scatter", "scatter_add", "scatter_reduce", "embedding"),
    *("slice", "select", "slice_scatter", "select_scatter", "where"),
    *("index_reduce", "take", "put", "masked_scatter", "nonzero", "masked_select"),
)
_VIEWS = (
    *("view", "reshape", "permute", "expand", "squeeze", "unsqueeze", "as_strided", "diagonal"),
    *("as_strided_scatter", "diagonal_scatter", "rev", "flip", "cat", "split", "unbind", "copy"),
)

REACHABLE = (
    *("index", "index_put", "gather", "scatter", "scatter_reduce", "slice", "select"),
    *("slice_scatter", "select_scatter", "where", "expand", "permute", "copy"),
    *("scatter_add", "embedding", "masked_scatter", "index_reduce"),
)
"""Those that every release with Inductor can have."""

SOURCE = (
    f"""
INDEXING_ = {{*{_INDEXING}}}
NOTED_ = {{*INDEXING_, *{_VIEWS}}}
"""
    + """
def operator_(node):
    if node.op != "call_function":
        return "input" if node.op == "placeholder" else "constant"
    return getattr(node.target, "__name__", "call").split(".")[0]


def family_(node):
    return operator_(node).replace("_unsafe_", "").strip("_")


def kind_(dtype):
    if dtype in (torch.float16, torch.bfloat16):
        return "half"
    if dtype.is_complex or dtype.is_floating_point:
        return "complex" if dtype.is_complex else "float"
    return "bool" if dtype == torch.bool else "int"


def tensor_of_(node):
    value = node.meta.get("val")
    return value if isinstance(value, torch.Tensor) and value.layout == torch.strided else None


def is_computed_(node):
    return node.op == "get_attr" or (node.op != "placeholder" and tensor_of_(node) is not None)


def layout_(tensor):
    sizes, strides = tuple(tensor.shape), tensor.stride()
    # Comparing a symbol would add a guard.
    if not all(type(each) is int for each in sizes + strides):
        return "symbolic"
    if 0 in sizes:
        return "empty"
    if all(size == 1 for size in sizes):
        return "one element" if sizes else "no axes"
    if any(size > 1 and not stride for size, stride in zip(sizes, strides)):
        return "stride 0"
    return "" if tensor.is_contiguous() else "strided"


def options_(node):
    schema = getattr(node.target, "_schema", None)
    given = dict(zip([each.name for each in schema.arguments] if schema else (), node.args))
    given.update(node.kwargs)
    indices = given["indices"] if isinstance(given.get("indices"), (list, tuple)) else ()
    tensors = [tensor_of_(each) for each in indices if each is not None]
    chosen = {
        "accumulate": given.get("accumulate"),
        str(given.get("reduce")): given.get("reduce"),
        "without self": given.get("include_self") is False,
        "None": len(tensors) < len(indices),
        "several": len(tensors) > 1,
        "mask": any(t is not None and t.dtype in (torch.bool, torch.uint8) for t in tensors),
        "step": type(given.get("step", 1)) is not int or given.get("step", 1) != 1,
        "number": isinstance(given.get("value"), (int, float, complex)),
    }
    return [option for option in chosen if chosen[option]], given


def lowered_(node):
    name, family = operator_(node), family_(node)
    inputs = node.all_input_nodes
    near = [each for each in inputs if family in INDEXING_ or family_(each) in INDEXING_]
    found = {family_(each) + ">" + family for each in near if is_computed_(each)}
    if family not in NOTED_:
        return found
    options, given = options_(node)
    form = name + ("(" + ", ".join(options) + ")") * bool(options)
    found |= {family, form}
    if tensor_of_(node) is not None:
        found.add(form + " " + kind_(tensor_of_(node).dtype))
    if name.endswith("_") and inputs and inputs[0].op == "placeholder":
        found.add(form + " writes an input")
    for role, value in given.items():
        for each in value if isinstance(value, (list, tuple)) else [value]:
            if isinstance(each, torch.fx.Node):
                tensor = tensor_of_(each)
                layout = "symbolic" if tensor is None else layout_(tensor)
                if layout and each.op != "get_attr":
                    found.add("%s %s: %s" % (form if family in INDEXING_ else name, role, layout))
    return found
"""
)
