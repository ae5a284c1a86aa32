"""Arrays that lie on a mesh of CPU devices."""

from gatherdiff.adapters.drivers import Passing, Requires, Startup, Switches
from gatherdiff.adapters.invocation import Form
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
mesh_ = []
use_mesh_("Auto")"""

DRIVERS = (
    Startup(setup=_SETUP),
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
    Requires(">=0.7"),
)
