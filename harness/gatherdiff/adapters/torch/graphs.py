"""How several programs share the work of `torch.compile`."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.batch import Batch, never_raises
from gatherdiff.adapters.contract import Promise
from gatherdiff.adapters.torch import kernels
from gatherdiff.oracle.indices import indices

JOINED = """
def joined_(members):
    programs = [member.program for member in members]
    return lambda inputs: [program(*each) for program, each in zip(programs, inputs)]


def with_gradients_(members, inputs, outs):
    live = [k for k, member in enumerate(members) if member.floating and outs[k].requires_grad]
    places = [(k, n) for k in live for n in members[k].floating]
    found = live and torch.autograd.grad(
        [outs[k] for k in live],
        [inputs[k][n] for k, n in places],
        [members[k].w for k in live],
        allow_unused=True,
    )
    grads = {place: g if g is None else g.to_dense() for place, g in zip(places, found)}
    return [(out, [grads.get((k, n)) for n in members[k].floating]) for k, out in enumerate(outs)]
"""

# A guard on one member's sizes would have a shared graph built again for all. So a member with
# dynamic sizes has a graph of its own, and shares only the calls of the C++ compiler.
_BATCH = """
def batch_(members):
    torch._dynamo.reset()
    pool, warm, left_out = Pool_(), set(), set()
    fixed = [k for k, member in enumerate(members) if not any(member.dynamic)]
    sharing = [members[k] for k in fixed]
    graph = torch.compile(joined_(sharing), fullgraph=True)
    own = {
        k: torch.compile(member.program, fullgraph=True, dynamic=True)
        for k, member in enumerate(members)
        if k not in fixed
    }

    def shared(inputs):
        given = [inputs[k] for k in fixed]
        return dict(zip(fixed, fixed and with_gradients_(sharing, given, graph(given))))

    def apart(k, inputs):
        try:
            # The warm-up is for the code that it leaves behind, so it need not be finished.
            if k not in warm:
                with contextlib.suppress(Unbuilt_):
                    own[k](*members[k].examples)
            (result,) = with_gradients_([members[k]], [inputs[k]], [own[k](*inputs[k])])
        except Exception as error:
            if k in warm or isinstance(error, Unbuilt_):
                raise
            left_out.add(k)
            return {}
        warm.add(k)
        return {k: result}

    def run(inputs):
        tasks = [functools.partial(apart, k, inputs) for k in own if k not in left_out]
        parts = pool.results([functools.partial(shared, inputs), *tasks])
        found = {k: result for part in parts for k, result in part.items()}
        return [found.get(k) for k in range(len(members))]

    return run
"""


def _suits_first_release(promised: Promise) -> bool:
    """Its kernels take a negative index for an offset, and it has none for complex numbers."""
    steps = promised.expected.steps
    found = (index for step in steps for index in indices(step))
    if any(index.negative and not isinstance(index.given, int) for index in found):
        return False
    arrays = (array for step in steps for array in conditions.arrays(step))
    return never_raises(promised) and not any("complex" in array.dtype for array in arrays)


BATCH = Batch(source=kernels.POOL + JOINED + _BATCH)
# Further input sets would bring negative indices back, and a stray write kills the whole batch.
FIRST_BATCH = Batch(source=BATCH.source, admits=_suits_first_release, input_sets=0)
