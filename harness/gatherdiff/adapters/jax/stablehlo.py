"""Worker source that lowers one primitive by JAX's own rule, and runs it without XLA.

A module holds one primitive, so that programs share what they have in common. StableHLO's reference
interpreter takes and gives MLIR attributes. A value is a list of them, its *parts*: a complex one
has two, since the bindings abort on a complex result.
"""

_LOWERING = """
import contextlib, dataclasses, functools, inspect, itertools, re
from jax._src import core as core_, sharding_impls as shardings_, source_info_util as sources_
from jax._src.interpreters import mlir as mlir_, pxla as pxla_
from jax._src.lib.mlir import ir as ir_
from jax._src.lib.mlir.dialects import func as func_, hlo as hlo_
from jaxlib.mlir.dialects.stablehlo import eval_module as eval_module_

context_ = mlir_.make_ir_context()
context_.enable_multithreading(False)
parameters_ = functools.lru_cache(None)(lambda kind: set(inspect.signature(kind).parameters))
# JAX's own caches, which it would begin afresh for each module.
caches_ = {"lowering_cache": {}, "aval_to_ir_types_cache": {}}
with context_:
    caches_["traceback_caches"] = mlir_.TracebackCaches()


def built_(kind, **offered):
    # Releases differ in which of these they take.
    return kind(**{name: offered[name] for name in offered.keys() & parameters_(kind)})


@functools.lru_cache(4096)
def types_(shape, dtype):
    if dtype.kind == "c":
        return types_(shape, np.finfo(dtype).dtype) * 2
    return [ir_.RankedTensorType.get(shape, mlir_.dtype_to_ir_type(dtype))]


def grouped_(parts, avals):
    parts = iter(parts)
    return [list(itertools.islice(parts, 1 + (each.dtype.kind == "c"))) for each in avals]


def whole_(parts):
    return hlo_.complex(*parts) if parts[1:] else parts[0]


def split_(value, aval):
    return [hlo_.real(value), hlo_.imag(value)] if aval.dtype.kind == "c" else [value]


@functools.lru_cache(4096)
def lowered_(primitive, params, avals):
    params = dict(params)
    outs = primitive.abstract_eval(*avals, **params)[0]
    outs = outs if primitive.multiple_results else [outs]
    owner = built_(
        mlir_.ModuleContext, context=context_, platforms=("cpu",), backend=None,
        axis_context=shardings_.ShardingContext(1), keepalives=[],
        host_callbacks=[], channel_iterator=itertools.count(1),
        lowering_parameters=mlir_.LoweringParameters(), **caches_,
    )
    site = built_(
        mlir_.LoweringRuleContext, module_context=owner, name_stack=sources_.new_name_stack(),
        traceback=None, primitive=primitive, avals_in=avals, avals_out=outs,
        tokens_in=mlir_.TokenSet(), tokens_out=None, const_lowering={},
    )
    rule = mlir_._platform_specific_lowerings["cpu"].get(primitive) or mlir_._lowerings[primitive]
    types = [sum([types_(each.shape, each.dtype) for each in side], []) for side in (avals, outs)]
    main = func_.FuncOp("main", ir_.FunctionType.get(*types), ip=owner.ip)
    block, shared = main.add_entry_block(), caches_["lowering_cache"]
    known = len(shared)
    try:
        with ir_.InsertionPoint(block):
            operands = map(whole_, grouped_(block.arguments, avals))
            results = getattr(rule, "rule", rule)(site, *operands, **params)
            func_.ReturnOp(sum(map(split_, jax.tree_util.tree_leaves(list(results)), outs), []))
    finally:
        # These may call a function that only this module has.
        while len(shared) > known and len(owner.module.body.operations) > 1:
            shared.popitem()
    owner.module.operation.verify()
    return owner.module, outs
"""

# The interpreter aborts the process on what it lacks, so it gets only what it is known to have.
_RUNNING = """
RUNNABLE_ = set('''
    abs add add_any and argmax argmin broadcast_in_dim clamp complex concatenate conj copy
    convert_element_type div dynamic_slice dynamic_update_slice eq ge gather gt imag iota le lt
    max min mul ne neg not or pad real reduce_and reduce_max reduce_min reduce_or reduce_sum rem
    reshape rev scatter scatter_add scatter_sub scatter_mul scatter_min scatter_max select_n
    sign slice sort split squeeze stack stop_gradient sub tile transpose unstack xor
    lt_to le_to eq_to
'''.split())
# It takes microseconds for an element, so beyond this many the compiler is quicker.
MOST_ELEMENTS_ = 6000


# A backward pass repeats much of the forward one.
@functools.lru_cache(1024)
def results_(module, *parts):
    return eval_module_(module, list(parts))


def summed_(parts, aval, axis, reverse):
    # JAX lowers this to a window as long as the axis, which would take the interpreter seconds.
    if reverse or aval.dtype.kind not in "iu":
        raise Unscreened_("a running sum")
    return parts_(np.cumsum(data_(parts, aval), axis, aval.dtype))


def misread_(parts, aval):
    # The interpreter takes the top bit of an unsigned index for a sign.
    return aval.dtype.kind == "u" and (data_(parts, aval) > np.iinfo(aval.dtype).max // 2).any()


def run_(primitive, params, avals, operands):
    if primitive.name == "cumsum":
        return [summed_(*operands, *avals, **params)], avals
    if primitive.name.replace("-", "_") not in RUNNABLE_:
        raise Unscreened_(primitive.name)
    module, outs = lowered_(primitive, tuple(params.items()), avals)
    if max(each.size for each in (*avals, *outs)) > MOST_ELEMENTS_:
        raise Unscreened_("a large array")
    if primitive.name.startswith(("gather", "scatter", "dynamic_")):
        if any(map(misread_, operands[1:], avals[1:])):
            raise Unscreened_("a large unsigned index")
    return grouped_(results_(module, *sum(operands, [])), outs), outs
"""

# The bindings cannot read bfloat16, and each release packs bools in its own way.
_CONVERTING = """
(cast_,) = jax.make_jaxpr(lambda x: x.astype("float32"))(np.int8(0)).eqns


def converted_(parts, shape, old, new):
    params = dict(cast_.params, new_dtype=np.dtype(new))
    return run_(cast_.primitive, params, (aval_(shape, old),), [parts])[0][0]


@functools.lru_cache(4096)
def aval_(shape, dtype, weak=False):
    return core_.ShapedArray(shape, np.dtype(dtype), weak_type=weak)


def parts_(data):
    if data.dtype.kind == "c":
        return parts_(data.real) + parts_(data.imag)
    if data.dtype.kind == "b":
        return converted_(parts_(data.astype("uint8")), data.shape, "uint8", "bool")
    element = mlir_.dtype_to_ir_type(data.dtype)
    return [ir_.DenseElementsAttr.get(np.ascontiguousarray(data), type=element, shape=data.shape)]


def data_(parts, aval):
    data = np.empty(aval.shape, aval.dtype)
    if data.dtype.kind == "c":
        data.real, data.imag = map(np.array, parts)
    elif data.size:
        if data.dtype in (np.bool_, jnp.bfloat16):
            parts = converted_(parts, data.shape, data.dtype, "float32")
        data[...] = np.array(parts[0])
    return data
"""

SOURCE = _LOWERING + _RUNNING + _CONVERTING
