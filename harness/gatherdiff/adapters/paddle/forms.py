"""The source that names the lowered forms of a Paddle program, in either of its two IRs."""

# What the spellings lower to under one name in every release that has graphs.
REACHABLE = (
    "gather",
    "gather_nd",
    "index_add",
    "index_put",
    "index_sample",
    "index_select",
    "masked_select",
    "put_along_axis",
    "scatter",
    "scatter_nd_add",
    "set_value",
    "slice",
    "strided_slice",
    "take_along_axis",
    "where",
)

# Defines `lowered_forms_(block)`, a set.
FORMS = """
def lowered_forms_(block):
    import re

    def pir():
        for op in block.ops:
            operands = [each for each in op.operands_source() if each.initialized()]
            producers = [each.get_defining_op().name().partition(".")[2] for each in operands]
            yield op, op.name().partition(".")[2], producers

    def legacy():
        made = {}
        for op in block.ops:
            yield op, op.type, [made.get(name, "data") for name in op.input_arg_names]
            made.update(dict.fromkeys(op.output_arg_names, op.type))

    def options(op):
        if is_legacy:
            attrs = op.all_attrs()
            tensors = [block.vars.get(name) for name in op.input_arg_names + op.output_arg_names]
            tensors = [each for each in tensors if each is not None]
        else:
            attrs, tensors = op.attrs(), op.operands_source() + op.results()
            tensors = [each for each in tensors if each.initialized()]
            tensors = [each for each in tensors if each.is_dense_tensor_type()]
        shapes = [tuple(each.shape) for each in tensors]
        if tensors:
            dtype = tensors[-1].dtype.name.lower()
            yield "half" if dtype.endswith("16") and "int" not in dtype else dtype.rstrip("0123468")
        if any(-1 in shape for shape in shapes):
            yield "dynamic"
        if any(0 in shape for shape in shapes):
            yield "empty"
        if () in shapes:
            yield "scalar"
        for name in "reduce", "Reduce", "include_self", "Include_self", "overwrite", "accumulate":
            if name in attrs:
                yield "%s=%s" % (name.lower(), attrs[name])
        for name in "decrease_axis", "decrease_axes", "none_axes":
            if attrs.get(name):
                yield name

    indexes = re.compile(
        "gather|scatter|index_|masked_|_along_axis|slice|set_value|where|nonzero|embedding|lookup"
    ).search
    is_legacy, forms = hasattr(block, "vars"), set()
    unfused = "data", "full", "full_int_array", "fill_constant", "assign_value", "assign_value_"
    for op, name, producers in legacy() if is_legacy else pir():
        # A slice of a shape is only the arithmetic of sizes.
        if indexes(name) and not {"shape", "shape64"}.intersection(producers[:1]):
            forms.add(name.rstrip("_").replace("_with_tensor", ""))
            forms.update(name + ":" + each for each in options(op))
            if "data" not in producers[1:] and any(each in unfused for each in producers[1:]):
                forms.add(name + ":constant")
        for each in producers:
            if each not in unfused and (indexes(name) or indexes(each)):
                forms.add(each + ">" + name)
    return forms
"""
