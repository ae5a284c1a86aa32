"""The source that evaluates an HLO module with XLA's own interpreter, and generates no code.

`Client::ComputeConstant` is what the bridge folds shapes with. It pads dynamic dimensions as the
compiler does, and then interprets. Python has no binding for it, so it is called by its symbol.
Only protocol buffers cross over, which leaves two layouts to rely on: an `XlaComputation` is an
int64 and then its proto, and a `StatusOr` is one word, padding and then its value.
"""

# Defines `evaluate_(hlo, arguments)`: from a serialized module and ndarrays, a list of ndarrays.
EVALUATOR = """
def evaluator_():
    import ctypes, os, platform
    from tensorflow.compiler.xla import xla_data_pb2 as data
    from tensorflow.compiler.xla.service import hlo_pb2

    # A wrong guess at a layout or a calling convention would be a crash, and not an exception.
    release = tuple(map(int, tf.__version__.split(".")[:2]))
    if not (2, 19) <= release <= (2, 22) or platform.machine() != "x86_64":
        raise NotImplementedError("the layouts are not known")
    if tf.config.list_physical_devices("GPU"):
        raise NotImplementedError("the default client would be the GPU's")
    library = ctypes.CDLL(os.path.join(tf.sysconfig.get_lib(), "libtensorflow_cc.so.2"))

    def native(arity, *symbols):
        function = [getattr(library, each) for each in symbols if hasattr(library, each)][0]
        function.argtypes, function.restype = [ctypes.c_void_p] * arity, ctypes.c_size_t
        return function

    # A function that returns an object takes the place for it as its first argument.
    client = native(0, "_ZN3xla13ClientLibrary16LocalClientOrDieEv")
    compute = native(4, "_ZNK3xla6Client15ComputeConstantERKNS_14XlaComputationEPKNS_6LayoutE")
    constructor = "_ZN3xla14HloModuleProtoC1EPN6google8protobuf5ArenaE"
    new_module = native(3, constructor, constructor + "b")
    parse = native(3, "_ZN6google8protobuf11MessageLite14ParseFromArrayEPKvi")
    to_proto = native(2, "_ZNK3xla11LiteralBase7ToProtoEv")
    byte_size = native(1, "_ZNK3xla12LiteralProto12ByteSizeLongEv")
    serialize = native(3, "_ZNK6google8protobuf11MessageLite16SerializeToArrayEPvi")
    free_module = native(1, "_ZN3xla14HloModuleProtoD1Ev")
    free_literal = native(1, "_ZN3xla7LiteralD1Ev")
    free_proto = native(1, "_ZN3xla12LiteralProtoD1Ev")

    def place():
        # Zeroed, larger than any of the objects, and aligned as a literal must be.
        room = ctypes.create_string_buffer(4096 + 64)
        return (ctypes.c_uint64 * 512).from_buffer(room, -ctypes.addressof(room) % 64)

    def computed(module):
        computation, result, proto = place(), place(), place()
        inner = ctypes.byref(computation, 8)
        raw = module.SerializeToString()
        new_module(inner, None, None)
        parse(inner, raw, len(raw))
        compute(result, client(), computation, None)
        free_module(inner)
        # Abseil has written success both ways.
        if result[0] not in (0, 1):
            raise Unscreened_("the evaluator refuses the module")
        # The padding differs by release. A literal starts with the address of its virtual table.
        literal = ctypes.byref(result, 8 * next(k for k in range(1, 9) if result[k]))
        to_proto(proto, literal)
        raw = ctypes.create_string_buffer(byte_size(proto))
        serialize(proto, raw, len(raw))
        free_proto(proto)
        free_literal(literal)
        return data.LiteralProto.FromString(raw.raw)

    dtypes = {data.PRED: np.dtype(bool), data.BF16: np.dtype(tf.bfloat16.as_numpy_dtype)}
    for name in "S8 S16 S32 S64 U8 U16 U32 U64 F16 F32 F64 C64 C128".split():
        kind = name[0].lower().replace("s", "i")
        dtypes[getattr(data, name)] = np.dtype(kind + str(int(name[1:]) // 8))

    def field(shape):
        return data.PrimitiveType.Name(shape.element_type).lower() + "s"

    def parts(dtype):
        return np.dtype("f%d" % (dtype.itemsize // 2)) if dtype.kind == "c" else dtype

    def store(array, literal):
        held = getattr(literal, field(literal.shape))
        if isinstance(held, bytes):
            setattr(literal, field(literal.shape), array.tobytes())
        else:
            held.extend(array.ravel().view(parts(array.dtype)).tolist())

    def loaded(literal):
        shape = literal.shape
        dtype, held = dtypes[shape.element_type], getattr(literal, field(shape))
        if isinstance(held, bytes):
            flat = np.frombuffer(held, dtype)
        else:
            flat = np.array(list(held), parts(dtype)).view(dtype)
        order = list(shape.layout.minor_to_major)[::-1]
        return flat.reshape([shape.dimensions[k] for k in order]).transpose(np.argsort(order))

    def matched(parameters, arguments):
        left = iter(arguments)
        for each in parameters:
            kind = dtypes[each.shape.element_type], tuple(each.shape.dimensions)
            yield next((array for array in left if (array.dtype, array.shape) == kind), None)

    def simplify(each):
        # The evaluator crashes on a slice of a scalar, which has no start index.
        if each.opcode in ("dynamic-slice", "dynamic-update-slice") and not each.shape.dimensions:
            each.opcode = "copy"
            del each.operand_ids[:-1]

    def evaluate(hlo, arguments):
        module = hlo_pb2.HloModuleProto.FromString(hlo)
        for computation in module.computations:
            for each in computation.instructions:
                simplify(each)
        (entry,) = (c for c in module.computations if c.id == module.entry_computation_id)
        parameters = [each for each in entry.instructions if each.opcode == "parameter"]
        parameters.sort(key=lambda each: each.parameter_number)
        # An argument that the bridge needed as a constant has no parameter, and none has a name.
        first = list(matched(parameters, arguments))
        last = list(matched(parameters[::-1], arguments[::-1]))[::-1]
        for each, array, other in zip(parameters, first, last):
            if array is None or other is None or array.tobytes() != other.tobytes():
                raise Unscreened_("cannot tell which argument a parameter is")
            each.opcode, each.parameter_number = "constant", 0
            each.literal.shape.CopyFrom(each.shape)
            store(array, each.literal)
        for shape in entry.program_shape, module.host_program_shape:
            del shape.parameters[:], shape.parameter_names[:]
        result = computed(module)
        return [loaded(each) for each in result.tuple_literals or [result]]

    return evaluate


evaluate_ = evaluator_()
"""
