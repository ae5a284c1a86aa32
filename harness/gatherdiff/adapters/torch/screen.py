"""`torch.compile` up to the FX graphs that Inductor would lower, which are then run eagerly."""

from gatherdiff.adapters import conditions
from gatherdiff.adapters.batch import Batch, never_raises
from gatherdiff.adapters.contract import Promise
from gatherdiff.adapters.invocation import Invocation, listed
from gatherdiff.adapters.screen import Screen
from gatherdiff.adapters.torch import forms, graphs, modes

# The passes between AOTAutograd and lowering. A release that lacks one of these names raises here.
_PASSES = """
from torch._inductor import compile_fx as inductor_
from torch._inductor.virtualized import V as virtualized_

if hasattr(inductor_, "_recursive_post_grad_passes"):
    inductor_.view_to_reshape, inductor_.fake_tensor_prop

    def passes_(module, examples, inference):
        inductor_.view_to_reshape(module)
        with torch.no_grad():
            fake_mode = inductor_.fake_tensor_prop(module, examples)
        with virtualized_.set_fake_mode(fake_mode):
            inductor_._recursive_post_grad_passes(module, is_inference=inference)
else:
    inductor_.pattern_matcher.fx_passes, inductor_.fake_mode_from_tensors

    def passes_(module, examples, inference):
        fake_mode = inductor_.fake_mode_from_tensors(examples)
        fake_mode = fake_mode or torch._subclasses.FakeTensorMode(allow_non_fake_inputs=True)
        with virtualized_.set_fake_mode(fake_mode):
            inductor_.pattern_matcher.fx_passes(module)
"""

# Which members of a shared graph each node is there for. A member's name is that of its file.
_OWNERS = """
import re as re_


def owners_(nodes, names):
    if len(names) == 1:
        return dict.fromkeys(nodes, names)
    owners = {}
    # Members share a node that both would compute alike.
    for node in reversed(nodes):
        named = names.intersection(re_.findall("<(.*?)>", node.meta.get("stack_trace") or ""))
        owners[node] = named.union(*[owners[user] for user in node.users])
        if node.op == "output":
            owners[node] = set()
    # A pass may have made a node without saying where it came from.
    for node in nodes:
        if not owners[node]:
            sole = [owners[each] for each in node.all_input_nodes if len(owners[each]) == 1]
            owners[node] = set().union(*sole)
    return owners
"""

# `forms` has a set for each member, by its name.
_STAND_IN = """
def stand_in_(forms, module, examples, is_inference=False, **unused):
    for each in forms.values():
        each.add("graph")
    try:
        if any(node.op == "call_function" for node in module.graph.nodes):
            passes_(module, examples, is_inference)
        nodes = list(module.graph.nodes)
        owners = owners_(nodes, set(forms))
        for node in nodes:
            if node.op == "call_function":
                found = lowered_(node)
                for name in owners[node]:
                    forms[name] |= found
    except Exception as error:
        # Dynamo would turn an error at this time into one of its own.
        failure = error
    else:
        failure = None

    def run(inputs):
        if failure:
            raise Unscreened_("the graph could not be prepared") from failure
        values, given = {}, iter(inputs)
        for node in nodes:
            args, kwargs = torch.fx.node.map_arg((node.args, node.kwargs), values.__getitem__)
            if node.op == "output":
                return list(args[0])
            if node.op == "placeholder":
                values[node] = next(given)
            elif node.op == "get_attr":
                values[node] = getattr(module, node.target)
            else:
                try:
                    values[node] = node.target(*args, **kwargs)
                except Exception as error:
                    if len(forms) == 1:
                        raise
                    raise RuntimeError(" ".join(owners[node])) from error

    run._boxed_call = True
    return run


def screened_(function, forms, dynamic=False):
    def inner(*args, **kwargs):
        return stand_in_(forms, *args, **kwargs)

    def backend(module, examples):
        return inductor_.compile_fx(module, examples, inner_compile=inner)

    torch._dynamo.reset()
    if not dynamic:
        return torch.compile(function, fullgraph=True, backend=backend)
    compiled = torch.compile(function, fullgraph=True, backend=backend, dynamic=True)
    if not hasattr(torch._dynamo.config, "fake_tensor_cache_enabled"):
        return compiled

    def uncached(*inputs):
        # An entry with a symbol in it ends with the graph, and costs more than it saves.
        with torch._dynamo.config.patch(fake_tensor_cache_enabled=False):
            return compiled(*inputs)

    return uncached
"""

_BATCH = """
def batch_(members):
    graph = screened_(joined_(members), {member.name: member.forms for member in members})
    return lambda inputs: with_gradients_(members, inputs, graph(inputs))
"""


def earlier_calls(call: Invocation) -> list[str]:
    """Of `compiled_`. Each leaves code behind that only a guard keeps from the judged call."""
    lines = [f"compiled_({call.others})"] * call.warm_up
    if "other_dtype" in call.switches and call.floating:
        other = {"float64": ".float()"}
        cast = (it.other + other.get(it.dtype, ".double()") * it.floating for it in call.arguments)
        lines.append(f"try:\n    compiled_({listed(cast)})\nexcept Exception:\n    pass")
    return lines


def _forward(call: Invocation) -> str:
    dynamic = any(each.dynamic for each in call.arguments)
    lines = [
        f'compiled_ = screened_({call.function}, {{"": forms_}}, dynamic={dynamic})',
        *earlier_calls(call),
        f"out = compiled_({call.inputs})",
    ]
    return "\n".join(lines)


def _traces(promised: Promise) -> bool:
    """A call on what a mask selected is often refused, and the graph is then traced again."""
    arrays = (array for step in promised.expected.steps for array in conditions.arrays(step))
    return never_raises(promised) and not any(array.sized_by_data for array in arrays)


SCREEN = Screen(
    name="Inductor's FX graphs, run eagerly",
    setup=forms.SOURCE + _PASSES + _OWNERS + _STAND_IN,
    forward=_forward,
    backward=modes.EAGER.backward,
    batch=Batch(source=graphs.JOINED + _BATCH, admits=_traces, takes_dynamic=False, input_sets=0),
    one_in=10,
    reachable=forms.REACHABLE,
)
