"""The drivers that modes are composed of. Each does one thing, and says what follows from it.

`Mode.under` applies them. All of their source may use `np`, and must run on Python 3.7.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from gatherdiff.adapters.batch import Batch
from gatherdiff.adapters.invocation import CALL, Form, Source, Wrapper
from gatherdiff.adapters.screen import Screen
from gatherdiff.numerics.arrays import Array
from gatherdiff.numerics.derivatives import Derivative
from gatherdiff.oracle.interpreter import Expected


@dataclass(frozen=True)
class Compile:
    """Builds the function into something else, and calls that."""

    forward: Source
    """Takes the place of the mode's own."""

    backward: Wrapper | None = None
    """Compiles the mode's backward pass, where that does not follow from `forward`."""

    warm_up: Literal["data", "sizes"] | None = "sizes"
    """The most that may differ between two calls of what it builds. Sizes include data."""

    infers: bool = False
    """Whether it builds other code when no gradient is wanted, so that programs run both ways."""

    prunes: bool = False
    """Whether a call that the output does not need may first run, and raise, with the gradient."""

    joint: bool = False
    """Whether it builds the backward pass with the forward one, so that a refusal comes early."""

    may_corrupt: Callable[[Expected], bool] = lambda expected: False
    """As the adapter's, for what damages the process in this mode alone."""


@dataclass(frozen=True)
class Differentiate:
    """Takes derivatives of the function."""

    backward: Source
    """Takes the place of the mode's own."""

    derivative: Derivative = Derivative.GRADIENT
    """What it sets `grads` to. `Invocation.tangents` has the expressions for the tangents."""


@dataclass(frozen=True)
class Map:
    """Runs the function over a stack of input sets, of which the program's own is one."""

    forward: Wrapper

    backward: Wrapper | None = None
    """None where a tape has recorded the stacking."""


@dataclass(frozen=True)
class Convert:
    """Hands the function to another framework. It is converted on examples, of any sizes."""

    forward: Source

    direct: Source = CALL
    """Sets `out` without the converter. What fails here is not held against it."""

    declares_axes: bool = False
    """Whether it calls axes dynamic unasked, and so must know which ones may be."""

    returns_inputs: bool = True
    """False where a function cannot have an input for its output."""

    caveat: str = ""
    """A sentence on what it leaves unchecked, which the reports print beside the target."""


@dataclass(frozen=True)
class InPlace:
    """Lets a write in place to an argument reach the caller's tensor."""


@dataclass(frozen=True)
class Passing:
    """Passes inputs in the forms that a program's `passed` line asks for."""

    forms: Mapping[str, Form] = field(default_factory=dict)

    takes: Callable[[Array], bool] = lambda array: True
    """Whether the calls that make a form have kernels for this array."""


@dataclass(frozen=True)
class Switches:
    """Follows a program's `switch` line. Unlike most drivers, several of these add up."""

    offered: Mapping[str, tuple[str, str] | None] = field(default_factory=dict)
    """The lines that turn each on and off, or None where the mode's own source looks for it."""

    forced: tuple[str, ...] = ()
    """Those that are on for every program."""


@dataclass(frozen=True)
class Constants:
    """Writes the arrays inside the function, where the mode's `tensor` will not do."""

    expression: Callable[[Array], str]


@dataclass(frozen=True, kw_only=True)
class Startup:
    """Readies a process. Unlike most drivers, several of these add up."""

    preload: tuple[str, ...] = ()
    """Modules that some release imports on first use. A worker does so once, before it forks."""

    preparation: str = ""
    """Runs once in a worker, before it forks. `scratch_` is a folder that ends with the worker."""

    setup: str = ""
    """Switches that bear on results. A reproducer has them too."""

    tuning: str = ""
    """Runs in workers only, after `setup`: thread counts and the like."""

    health: str = ""
    """Runs after each error, as a `Device`'s does, where one can spoil the process."""

    def then(self, later: "Startup") -> "Startup":
        return Startup(
            preload=self.preload + later.preload,
            preparation=_joined(self.preparation, later.preparation),
            setup=_joined(self.setup, later.setup),
            tuning=_joined(self.tuning, later.tuning),
            health=_joined(self.health, later.health),
        )


def _joined(*sources: str) -> str:
    return "\n".join(filter(None, sources))


@dataclass(frozen=True, kw_only=True)
class Device:
    """Puts the tensors on a device."""

    health: str
    """Runs after each error. If it raises too, as after a device assert, the process is ended."""

    startup: Callable[[Startup], Startup] = lambda startup: startup
    """What becomes of the mode's, which may choose the CPU or start what cannot be forked."""

    put: Callable[[str, bool], str] | None = None
    """From the expression for a tensor that wants no gradient, and whether its copy on the device
    does: that copy. None if tensors are made there anyway.
    """

    fetch: Callable[[str], str] = lambda array: array
    """What becomes of the mode's expression that turns a tensor into an ndarray."""

    gpu: bool = True
    """Whether it needs an NVIDIA GPU."""


@dataclass(frozen=True)
class Requires:
    """Limits the mode to some builds."""

    versions: str = ""
    """The releases that it is for. The first mode of a name that fits is used."""

    native: str = ""
    """A name that the build must have, where a release may drop the whole mode."""

    memory: int = 0
    """The bytes that must be free for each worker. Its cap is at least this."""

    dtypes: tuple[str, ...] = ()
    """If only arrays of some dtypes can be spelt, those. The generator aims at them."""


@dataclass(frozen=True, kw_only=True)
class Cost:
    """Says how to spend the target's time."""

    deadline: float = 5.0
    """The CPU seconds after which a program is suspected to hang."""

    slow: bool = False
    """Whether a program costs so much that those which add little coverage are skipped."""

    one_in: int = 6
    """With no screen, a slow mode runs about one program in this many. Skipping one takes 5 ms."""

    reduction_runs: int = 400
    """The most candidates that are run to reduce one finding."""


# The first kinds rewrite the mode's source. The others only say how that source is used.
Driver = (
    Compile
    | Differentiate
    | Map
    | Convert
    | Device
    | Batch
    | Screen
    | InPlace
    | Passing
    | Switches
    | Constants
    | Startup
    | Requires
    | Cost
)
