"""The screen for XLA: the real bridge to HLO, and then XLA's evaluator in place of its compiler."""

from gatherdiff.adapters.invocation import Invocation, listed
from gatherdiff.adapters.screen import Screen
from gatherdiff.adapters.tensorflow.evaluator import EVALUATOR
from gatherdiff.adapters.tensorflow.forms import FORMS, REACHABLE

_TRACE = '''
from tensorflow.python.eager import context as context_
from tensorflow.python.eager import graph_only_ops as graph_only_ops_
from tensorflow.python.eager.polymorphic_function import atomic_function as atomic_function_
from tensorflow.python.eager.polymorphic_function.polymorphic_function import (
    OptionalXlaContext as XlaContext_,
)
from tensorflow.python.framework import func_graph as func_graph_
from tensorflow.python.framework import ops as ops_


class Graph_(func_graph_.FuncGraph):
    """Nearly half of the ops are constants, most of them repeats that the bridge would merge."""

    def __init__(self):
        super().__init__("screened")
        self.constants = {}

    def _create_op_internal(self, op_type, inputs, *args, **options):
        create = super()._create_op_internal
        if op_type != "Const" or "attrs" not in options:
            return create(op_type, inputs, *args, **options)
        key = options["attrs"]["value"].SerializeToString()
        if key not in self.constants:
            self.constants[key] = create(op_type, inputs, *args, **options)
        return self.constants[key]


class Trace_:
    """One graph that grows by the backward pass, since tracing costs more than all the rest."""

    def __init__(self, program, inputs, dynamic, floating):
        self.graph, self.arguments, self.named = Graph_(), [], 0
        # Some functions and gradients build other ops when they find that they are under XLA.
        with XlaContext_(True), self.graph.as_default():
            inputs = list(map(self.argument, inputs, dynamic))
            self.floating = [inputs[k] for k in floating]
            with tf.GradientTape() as self.tape:
                self.tape.watch(self.floating)
                self.out = tf.convert_to_tensor(program(*inputs))

    def argument(self, tensor, dynamic=()):
        shape = [None if axis in dynamic else n for axis, n in enumerate(tensor.shape)]
        self.arguments.append(tensor)
        self.graph.inputs.append(graph_only_ops_.graph_placeholder(tensor.dtype, shape))
        return self.graph.inputs[-1]

    def forward(self):
        forms_.add("graph")
        return self.run([self.out])[0]

    def backward(self, w):
        with XlaContext_(True), self.graph.as_default():
            grads = self.tape.gradient(self.out, self.floating, self.argument(w))
        # A sparse gradient leaves the graph in its parts, as it does in the mode.
        flat = tf.nest.flatten(grads, expand_composites=True)
        found = self.run([each for each in flat if each is not None])
        flat = [each if each is None else found.pop(0) for each in flat]
        return tf.nest.pack_sequence_as(grads, flat, expand_composites=True)

    def run(self, outputs):
        if not outputs:
            return []
        graph = self.graph
        forms_.update(lowered_forms_(graph.get_operations()[self.named :]))
        flag = tf.constant(True)
        with graph.as_default():
            flag = self.argument(flag)
            # The evaluator pads a dynamic result to its bound.
            padded = [k for k, each in enumerate(outputs) if not each.shape.is_fully_defined()]
            wanted = outputs + [tf.raw_ops.Shape(input=outputs[k]) for k in padded]
            # The bridge keeps a constant result out of the module, so none may be one.
            graph.outputs = [tf.raw_ops.SelectV2(condition=flag, t=it, e=it) for it in wanted]
        self.named = len(graph.get_operations())
        arrays = evaluate_(self.lowered(), [np.asarray(each.numpy()) for each in self.arguments])
        if len(arrays) != len(wanted):
            raise Unscreened_("the module lacks a result")
        for k, shape in zip(padded, arrays[len(outputs) :]):
            arrays[k] = arrays[k][tuple(map(slice, shape))]
        return [tf.constant(array) for array in arrays[: len(outputs)]]

    def lowered(self):
        name = "screened_%d" % ops_.uid()
        # The function is registered for as long as this object lives.
        function = atomic_function_.from_func_graph(name, self.graph, {"_XlaMustCompile": True})
        return context_.context().get_compiler_ir(
            device_name="/job:localhost/replica:0/task:0/device:CPU:0",
            platform_name=None,
            function_name=function.name,
            flat_args=self.arguments,
            captured_inputs=[],
            stage="hlo_serialized",
        )
'''


def _forward(call: Invocation) -> str:
    dynamic = listed(each.dynamic for each in call.arguments)
    floating = [k for k, each in enumerate(call.arguments) if each.floating]
    return (
        f"trace_ = Trace_({call.function}, [{call.inputs}], [{dynamic}], {floating})\n"
        "out = trace_.forward()"
    )


XLA_SCREEN = Screen(
    name="XLA's HLO evaluator",
    setup=EVALUATOR + FORMS + _TRACE,
    forward=_forward,
    backward="grads = trace_.backward(w)",
    one_in=4,
    reachable=REACHABLE,
)
