"""The source that names the lowered forms of a TensorFlow graph."""

# What the spellings, and their gradients, can lower to and XLA has a kernel for.
REACHABLE = (
    "GatherNd",
    "GatherV2",
    "ScatterNd",
    "SelectV2",
    "Slice",
    "StridedSlice",
    "StridedSliceGrad",
    "TensorScatterAdd",
    "TensorScatterMax",
    "TensorScatterMin",
    "TensorScatterUpdate",
    "TensorStridedSliceUpdate",
    "UnsortedSegmentMax",
    "UnsortedSegmentMin",
    "UnsortedSegmentProd",
    "UnsortedSegmentSum",
    "Where",
)

# Defines `lowered_forms_(operations)`, a set.
FORMS = f"""
def lowered_forms_(operations, indexing=frozenset({REACHABLE})):
    def indexes(op):
        # A slice of a shape is only the arithmetic of sizes.
        known = op.type in indexing or op.type.startswith("Segment")
        return known and (op.type == "StridedSliceGrad" or op.inputs[0].op.type != "Shape")

    def options(op):
        dtype, tensors = op.outputs[0].dtype, [*op.inputs, *op.outputs]
        yield "half" if dtype.is_floating and dtype.size == 2 else dtype.name.rstrip("0123456789")
        shapes = [each._shape_tuple() for each in tensors]
        if any(shape is None or None in shape for shape in shapes):
            yield "dynamic"
        if any(shape and 0 in shape for shape in shapes):
            yield "empty"
        if shapes[-1] == ():
            yield "scalar"
        constant = "".join("c" if each.op.type == "Const" else "-" for each in op.inputs)
        yield "operands=" + constant
        if op.type == "GatherV2":
            yield "batched" if op.get_attr("batch_dims") else "unbatched"
        if "StridedSlice" in op.type:
            names = "begin", "end", "ellipsis", "new_axis", "shrink_axis"
            yield "masks=" + "+".join(name for name in names if op.get_attr(name + "_mask"))
            strides = tf.get_static_value(op.inputs[3])
            if strides is not None and (strides < 0).any():
                yield "reversed"
            if strides is not None and (abs(strides) > 1).any():
                yield "strided"

    forms = set()
    for op in operations:
        if indexes(op):
            forms.add(op.type)
            forms.update(op.type + ":" + each for each in options(op))
        for producer in (each.op for each in op.inputs):
            if producer.type not in ("Const", "Placeholder") and (indexes(op) or indexes(producer)):
                forms.add(producer.type + ">" + op.type)
    return forms
"""
