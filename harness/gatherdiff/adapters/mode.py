"""A mode: the source around a program's function, and what each driver makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import TypeVar

from gatherdiff.adapters.batch import Batch
from gatherdiff.adapters.drivers import (
    Compile,
    Constants,
    Convert,
    Cost,
    Device,
    Differentiate,
    Driver,
    InPlace,
    Map,
    Passing,
    Requires,
    Startup,
    Switches,
)
from gatherdiff.adapters.invocation import CALL, Source, Wrapper, written
from gatherdiff.adapters.screen import Screen
from gatherdiff.language.tree import Calling
from gatherdiff.numerics.derivatives import Derivative

_Kind = TypeVar("_Kind", bound=Driver)


@dataclass(frozen=True, kw_only=True)
class Mode:
    """The source that surrounds a program's function, in a worker and in a reproducer alike.

    All of it may use `np`, and must run on Python 3.7.
    """

    imports: str
    """Runs once in a process that is then forked, so it must start no thread pool."""

    tensor: Callable[[str, bool], str]
    """From a dtype and whether a gradient is wanted: an expression of the ndarray `{data}`.

    The data of a bfloat16 tensor is float32.
    """

    array: Callable[[str], str]
    """From a dtype: the expression that turns `{tensor}`, or a gradient, into an ndarray."""

    dtype: str
    """The expression for the name of `{tensor}`'s dtype, as the language writes it."""

    computed: str = "{tensor}"
    """For a lazy framework, the expression that computes `{tensor}`, or a gradient, and gives it.

    An error here is the framework's. One in `array` or `dtype` is the adapter's, and ends the run.
    """

    internal_errors: str = ""
    """A regular expression for the `Type: message` of an error that says the framework is broken.

    No rule excuses such an error.
    """

    forward: Source = CALL
    """Sets `out`. `{floating}` lists the inputs that want a gradient, and may be empty.

    A name of its own that ends in `_` can be no program's. `inspect` finds the function's source.
    """

    backward: Source | None
    """Sets `grads`, one tensor or None for each of `{floating}`, from the cotangent `w`."""

    eager: tuple[Source, Source | None] | None = None
    """A `forward` and a `backward` that run the function as the default mode does, in this process.

    Where the contract allows several answers, the mode must then give the same one.
    """

    drivers: tuple[Driver, ...] = ()
    """Those that `under` has applied, one of each kind at most."""

    def under(self, *drivers: Driver) -> "Mode":
        """The order is that of the mode's name: `jit`, then `vmap`, runs `jit(vmap(program))`."""
        return reduce(_applied, drivers, self)

    def find(self, kind: type[_Kind]) -> _Kind | None:
        for driver in self.drivers:
            if isinstance(driver, kind):
                return driver
        return None

    @cached_property
    def requires(self) -> Requires:
        return self.find(Requires) or Requires()

    @cached_property
    def startup(self) -> Startup:
        return self.find(Startup) or Startup()

    @cached_property
    def cost(self) -> Cost:
        return self.find(Cost) or Cost()

    @cached_property
    def passing(self) -> Passing:
        return self.find(Passing) or Passing()

    @cached_property
    def switches(self) -> Switches:
        return self.find(Switches) or Switches()

    @cached_property
    def derivative(self) -> Derivative:
        return it.derivative if (it := self.find(Differentiate)) else Derivative.GRADIENT

    @property
    def gpu(self) -> bool:
        return bool((device := self.find(Device)) and device.gpu)

    @property
    def caveat(self) -> str:
        return converter.caveat if (converter := self.find(Convert)) else ""

    @cached_property
    def warm_up(self) -> str | None:
        """The most that may differ between two calls of what it builds: "data", or "sizes" too."""
        if compiler := self.find(Compile):
            return compiler.warm_up
        return "sizes" if self.find(Convert) else None

    @cached_property
    def has_callings(self) -> bool:
        """Whether generated programs are given ways of calling. Eagerly, all of them are alike."""
        return bool(self.warm_up or self.find(Map))

    def honoured(self, calling: Calling) -> Calling:
        """The part of a way of calling that means something in this mode."""
        resizes = self.warm_up == "sizes"
        return replace(
            calling,
            warm_up=calling.warm_up if resizes else calling.warm_up and self.warm_up,
            shared=calling.shared if self.find(Map) else (),
            in_place=calling.in_place if self.find(InPlace) else (),
            passed=tuple(it for it in calling.passed if it[1] in self.passing.forms),
            switches=tuple(it for it in calling.switches if it in self.switches.offered),
        )


def _applied(mode: Mode, driver: Driver) -> Mode:
    if isinstance(driver, Compile | Convert | Differentiate) and mode.find(Map):
        raise ValueError(f"{type(driver).__name__} must come before Map, which wraps its source")
    eager = mode.eager or (mode.forward, mode.backward)
    if isinstance(driver, Compile | Differentiate | Map | Convert | Device):
        # They are made for the source that these rewrite.
        mode = _without(mode, Screen, Passing)
    match driver:
        case Compile():
            backward = mode.backward and _wrapped(mode.backward, driver.backward)
            mode = replace(mode, forward=driver.forward, backward=backward, eager=eager)
        case Differentiate():
            mode = replace(mode, backward=driver.backward)
        case Map():
            forward = _wrapped(mode.forward, driver.forward)
            backward = mode.backward and _wrapped(mode.backward, driver.backward)
            # A stack is a copy, and a batch would call the function without one.
            mode = _without(mode, InPlace, Batch)
            mode = replace(mode, forward=forward, backward=backward, eager=eager)
        case Convert():
            mode = replace(_without(mode, InPlace, Switches), forward=driver.forward)
        case Device():
            mode = _moved(_without(mode, Switches), driver)
        case Switches():
            known = mode.switches
            driver = Switches({**known.offered, **driver.offered}, known.forced + driver.forced)
        case Startup():
            driver = mode.startup.then(driver)
    return _with(mode, driver)


def _wrapped(source: Source, wrapper: Wrapper | None) -> Source:
    return partial(wrapper, partial(written, source)) if wrapper else source


def _moved(mode: Mode, device: Device) -> Mode:
    moved = replace(mode, array=lambda dtype: device.fetch(mode.array(dtype)))
    if put := device.put:
        moved = replace(moved, tensor=lambda dtype, wanted: put(mode.tensor(dtype, False), wanted))
        if constants := mode.find(Constants):
            moved = _with(moved, Constants(lambda array: put(constants.expression(array), False)))
    return _with(moved, device.startup(mode.startup))


def _with(mode: Mode, driver: Driver) -> Mode:
    return replace(mode, drivers=(*_without(mode, type(driver)).drivers, driver))


def _without(mode: Mode, *kinds: type) -> Mode:
    return replace(mode, drivers=tuple(it for it in mode.drivers if not isinstance(it, kinds)))
