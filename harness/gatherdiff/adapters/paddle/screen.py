"""The screen for `to_static`: the same static program, built directly and run by an executor."""

from gatherdiff.adapters.invocation import Invocation, listed
from gatherdiff.adapters.paddle.forms import FORMS, REACHABLE
from gatherdiff.adapters.screen import Screen

_DIRECT = '''
import ast as ast_, contextlib as contextlib_, linecache as linecache_, re as re_
from paddle.base.dygraph import base as dygraph_
from paddle.jit import dy2static as jst_
from paddle.jit.dy2static import program_translator as translator_


class Loads_(ast_.NodeTransformer):
    """All that the translator's many passes do to a function that has no control flow."""

    def through(self, name, node):
        function = ast_.Attribute(ast_.Name("jst_", ast_.Load()), name, ast_.Load())
        return ast_.copy_location(ast_.Call(function, [node], []), node)

    def visit_Name(self, node):
        # This is how a later statement sees a write in place.
        return self.through("Ld", node) if isinstance(node.ctx, ast_.Load) else node

    def visit_Attribute(self, node):
        self.generic_visit(node)
        return self.through("Shape", node.value) if node.attr == "shape" else node


def translated_(function):
    file = function.__code__.co_filename
    source = "".join(linecache_.getlines(file))
    if not re_.search(r"[]] [^ ]*= |[.]shape", source):
        return function
    tree, scope = Loads_().visit(ast_.parse(source)), dict(function.__globals__)
    exec(compile(ast_.fix_missing_locations(tree), file, "exec"), scope)
    return scope[function.__name__]


if hasattr(translator_, "graph_tracing_guard"):
    tracing_ = translator_.graph_tracing_guard
else:
    tracing_ = lambda graph, guard=dygraph_._to_static_mode_guard_: guard(True)


class Direct_:
    """One run gives both passes, unless only a run can tell the cotangent's shape."""

    def __init__(self, program, inputs, dynamic):
        self.graph, self.feed, self.grads = paddle.static.Program(), {}, None
        arrays = [each.numpy() for each in inputs]
        wanted = [not each.stop_gradient for each in inputs]
        with self.building():
            with tracing_(self.graph):
                inputs = list(map(self.data, arrays, dynamic, wanted))
                self.out = translated_(program)(*inputs)
            if not hasattr(self.out, "stop_gradient") or type(self.out) is paddle.Tensor:
                raise Unscreened_("the output is not in the graph")
            if hasattr(translator_, "check_view_api_used_by_inplace"):
                translator_.check_view_api_used_by_inplace(self.graph)
            self.leaves = [each for each, floating in zip(inputs, wanted) if floating]
            # Release 2.6 gives no gradient at all for an output that is an input.
            if any(self.out is each for each in inputs):
                self.out = paddle.assign(self.out)

    @contextlib_.contextmanager
    def building(self):
        with paddle.base.framework._dygraph_guard(None):
            with paddle.static.program_guard(self.graph, paddle.static.Program()):
                yield

    def data(self, array, dynamic=(), floating=False):
        name = "input_%d" % len(self.feed)
        shape = [-1 if axis in dynamic else n for axis, n in enumerate(array.shape)]
        value = paddle.static.data(name, shape, array.dtype.name)
        self.feed[name], value.stop_gradient = array, not floating
        return value

    def forward(self):
        dtype = paddle.base.data_feeder.convert_dtype(self.out.dtype)
        if not self.leaves or self.out.stop_gradient:
            self.grads = [None] * len(self.leaves)
        elif dtype.startswith(("float", "complex")) and -1 not in self.out.shape:
            out, *self.grads = self.run([self.out], cotangent_(dtype, tuple(self.out.shape)))
            return out
        return self.run([self.out])[0]

    def backward(self, w):
        return self.run([], w.numpy()) if self.grads is None else self.grads

    def run(self, fetched, w=None):
        forms_.add("graph")
        with self.building():
            if w is not None:
                dynamic = [axis for axis, n in enumerate(self.out.shape) if n < 0]
                fetched += paddle.static.gradients([self.out], self.leaves, [self.data(w, dynamic)])
            forms_.update(lowered_forms_(self.graph.global_block()))
            found = [each for each in fetched if each is not None]
            run = paddle.static.Executor(paddle.CPUPlace()).run
            found = found and run(self.graph, self.feed, found, scope=paddle.static.Scope())
        if any(each is None for each in found):
            raise Unscreened_("the executor fetched nothing")
        return [each if each is None else paddle.to_tensor(found.pop(0)) for each in fetched]
'''


def _forward(call: Invocation) -> str:
    dynamic = listed(each.dynamic for each in call.arguments)
    return (
        f"direct_ = Direct_({call.function}, [{call.inputs}], [{dynamic}])\nout = direct_.forward()"
    )


TO_STATIC_SCREEN = Screen(
    name="Paddle's static executor",
    setup=FORMS + _DIRECT,
    forward=_forward,
    backward="grads = direct_.backward(w)",
    one_in=3,
    reachable=REACHABLE,
)
