"""Arrays that lie on a mesh of CPU devices."""

from dataclasses import replace
from functools import partial

from gatherdiff.adapters.drivers import Cost, Passing, Requires, Startup, Switches
from gatherdiff.adapters.invocation import Form, Invocation, Source, written
from gatherdiff.adapters.mode import Mode
from gatherdiff.generate.forms import DEVICES

# With automatic axes the compiler follows the shardings, and with explicit ones the types do.
_SETUP = f"""\
jax.config.update("jax_num_cpu_devices", {DEVICES})
def use_mesh_(kind):
    axis = getattr(jax.sharding.AxisType, kind)
    mesh_[:] = [jax.make_mesh(({DEVICES},), ("devices",), axis_types=(axis,))]
    jax.sharding.set_mesh(mesh_[0])
def placed_(x, *axes, **options):
    spec = jax.sharding.PartitionSpec(*axes)
    return jax.device_put(x, jax.sharding.NamedSharding(mesh_[0], spec, **options))
def fetched_(x):
    np.asarray(x)
    return x
mesh_ = []
use_mesh_("Auto")"""


def _on_the_mesh(forward: Source, call: Invocation) -> str:
    """Each input was made before the program chose its mesh."""
    names = [each.name for each in call.arguments if not each.form]
    names += [each.other for each in call.arguments if each.other != each.name]
    lines = [f"{name} = placed_({name})" for name in names]
    return "\n".join([*lines, written(forward, call)])


def _like_the_output(backward: Source, call: Invocation) -> str:
    return f"w = jax.device_put(w, out.sharding)\n{written(backward, call)}"


def sharded(mode: Mode) -> Mode:
    assert mode.backward is not None
    forward, backward = (
        partial(_on_the_mesh, mode.forward),
        partial(_like_the_output, mode.backward),
    )
    # Shards that do not fit their array first show when they are put together.
    fetching = replace(mode, computed="fetched_({tensor})")
    return replace(fetching, forward=forward, backward=backward, eager=None).under(*_DRIVERS)


_DRIVERS = (
    # The devices wait for each other, so each needs a thread of the pool.
    Startup(setup=_SETUP, preparation='import os\nos.environ["NPROC"] = "4"'),
    Switches({"explicit": ('use_mesh_("Explicit")', 'use_mesh_("Auto")')}),
    Passing(
        {
            "split": Form.of('placed_({x}, "devices")', rebinds=True),
            "split_last": Form.of(
                lambda each: f'placed_({{x}}, {"None, " * (len(each.shape) - 1)}"devices")',
                rebinds=True,
            ),
            "host": Form.of('placed_({x}, memory_kind="unpinned_host")', rebinds=True),
        }
    ),
    Cost(slow=True, one_in=1, deadline=30, reduction_runs=100),
    Requires(">=0.7"),
)
