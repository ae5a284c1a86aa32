"""PyTorch's arrays and compilers."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from ..calls import Tensor, members
from ..framework import OPERATORS, Framework, Reading, lacking, under, unless
from ..hooks import Hook
from ..imports import when_imported
from . import torch_calls

_COMPILED = "the code that it compiles is not seen; record with {} set"
_GUARDS = ("DisableTorchFunction", "_DisableTorchDispatch", "_DisableFuncTorch")
_WATCHERS = ("_len_torch_function_stack", "_len_torch_dispatch_stack", "_get_tracing_state")
_SIMPLE = {kind: kind for kind in (int, bool, float, str, type(None), type(...))}
_NOTHING = contextlib.nullcontext()


class Torch(Framework):
    name = "torch"
    layers = ("nn/", "functional.py", "_tensor.py", "tensor.py", "_jit_internal.py", "_VF.py")
    keywords = {"axis": "dim", "self": "input", "source": "src", "out_int32": None}  # noqa: RUF012
    blind = "calls of torch.ops, and calls that C++ makes"

    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.compiling = getattr(module._utils, "is_compiling", bool)
        self.compiling = getattr(getattr(module, "compiler", None), "is_compiling", self.compiling)
        self._guards = [getattr(module._C, it) for it in _GUARDS if hasattr(module._C, it)]
        # Before 1.7, the first of them is no context.
        self._guards = [it for it in self._guards if isinstance(it, type)]
        self._functorch = getattr(module._C, "_functorch", None)
        self._ordinary = module.Tensor, module.nn.Parameter
        asked = [(module._C, it) for it in _WATCHERS] + [
            (self._functorch, "peek_interpreter_stack")
        ]
        self._watchers = [getattr(*each) for each in asked if hasattr(*each)]

    def readings(self) -> Iterator[tuple[str, Reading]]:
        # TorchScript compiles a function that is written in Python from its source. So only the
        # built-in ones get hooks, and the others are seen when they call those.
        yield from under("Tensor", torch_calls.METHODS)
        for path, reading in torch_calls.functions():
            found = functools.reduce(
                lambda it, k: getattr(it, k, None), path.split("."), self.module
            )
            if path.startswith("Tensor.") or not hasattr(found, "__code__"):
                yield path, reading

    def glue(self) -> Iterator[tuple[str, Reading]]:
        yield from under("Tensor", {**OPERATORS, **torch_calls.GLUE_METHODS})
        yield from under(". Tensor", torch_calls.GLUE)

    def hooked(self, owner: Any, name: str, original: Any) -> None:
        """TorchScript knows the built-in functions by their ids."""
        table = getattr(self.module.jit, "_builtins", self.module.jit)
        native = table._find_builtin(original)
        if native is not None:
            table._register_builtin(getattr(owner, name), native)

    def attached(self, recorder: Any) -> None:
        scripted = lacking(_COMPILED.format("PYTORCH_JIT=0"))
        recorder.hook_all(
            under("_C", {"_jit_script_compile _create_module_with_type": scripted}), True
        )

        def keep_from(dynamo: Any) -> None:
            """Between its graphs it would compile each Python function that is called."""
            for function in (recorder.hook(None, "", scripted), *vars(Hook).values()):
                if hasattr(getattr(function, "fget", function), "__code__"):
                    dynamo.eval_frame.skip_code(getattr(function, "fget", function).__code__)
            recorder.aside = dynamo.disable(recorder.aside)
            compiled = lacking(_COMPILED.format("TORCHDYNAMO_DISABLE=1"))
            self.module._dynamo = dynamo
            recorder.hook_all([("_dynamo.optimize", compiled)], True)

        when_imported("torch._dynamo", keep_from)

    def tensor(self, value: Any) -> Tensor | None:
        torch = self.module
        if not isinstance(value, torch.Tensor):
            return None
        # A trace would hold whatever is asked of the tensor.
        unless(torch._C._get_tracing_state(), "it is made while torch.jit traces")
        with self._unseen(value):
            odd = value.layout is not torch.strided or getattr(value, "is_nested", False)
            unless(odd, "an array is sparse or nested")
            shape = tuple(value.shape)
            unless(any(type(size) is not int for size in shape), "its sizes are symbolic")
            strides = None if value.is_contiguous() else value.stride()
            tracked = value.requires_grad and torch.is_grad_enabled()
            return Tensor(shape, str(value.dtype)[6:], lambda: self._read(value), strides, tracked)

    def glance(self, given: Any) -> Any:
        try:
            return None if self._is_watched() else (self.module.is_grad_enabled(), self._of(given))
        except (LookupError, RuntimeError):
            return None

    def _of(self, value: Any) -> Any:
        kind = type(value)
        if kind in self._ordinary:
            return value.shape, value.stride(), value.dtype, value.requires_grad
        if kind is slice:
            value = value.start, value.stop, value.step
        elif kind is dict:
            value = value.items()
        elif kind not in (tuple, list):
            return _SIMPLE[kind], value
        return (kind, *map(self._of, value))

    def _is_watched(self) -> bool:
        """Whether a mode, a transform or a trace would see what is done with a tensor."""
        return any(each() for each in self._watchers)

    def _unseen(self, value: Any) -> contextlib.AbstractContextManager[Any]:
        """In it, the user's modes, subclasses and transforms see nothing."""
        if type(value) in self._ordinary and not self._is_watched():
            return _NOTHING
        stack = contextlib.ExitStack()
        for guard in self._guards:
            made = guard()
            # Older guards act for as long as they are alive.
            stack.enter_context(made) if hasattr(made, "__enter__") else stack.callback(id, made)
        return stack

    def _read(self, value: Any) -> Any:
        torch, functorch = self.module, self._functorch
        with self._unseen(value):
            shape, axes = tuple(value.shape), []
            while functorch and functorch.is_functorch_wrapped_tensor(value):
                axes += [functorch.maybe_get_bdim(value)] * functorch.is_batchedtensor(value)
                value = functorch.get_unwrapped(value)
            plain = getattr(torch.Tensor, "__torch_dispatch__", None)
            virtual = getattr(type(value), "__torch_dispatch__", None) is not plain
            capturing = value.is_cuda and getattr(torch.cuda, "is_current_stream_capturing", bool)()
            if virtual or capturing or value.device.type in ("meta", "xla", "lazy"):
                return None
            dtype = torch.float32 if value.dtype is torch.bfloat16 else value.dtype
            # A storage that NumPy has seen can never be resized again, so it sees a copy.
            data = value.detach().to("cpu", dtype, copy=True).numpy()
        return members(data, shape, axes)

    def bypass(self, region: Callable[[Any], Any]) -> dict[str, Reading]:
        def compiled(model: Any = None, *arguments: Any, **options: Any) -> Any:
            return region if model is None else region(model)

        def traced(func: Any, example_inputs: Any, *arguments: Any, **options: Any) -> Any:
            function = region(func)
            function(*example_inputs if isinstance(example_inputs, tuple) else [example_inputs])
            return function

        def exported(mod: Any, args: Any, kwargs: Any = None, **options: Any) -> Any:
            module = region(mod)
            module(*args, **(kwargs or {}))
            return type("ExportedProgram", (), {"module": lambda self: module})()

        def scripted(obj: Any, *arguments: Any, **options: Any) -> Any:
            return obj if isinstance(obj, type) else region(obj)

        jit: dict[str, Reading] = {"jit.script": scripted, "jit.trace": traced}
        return {"compile": compiled, "export.export": exported, **jit}
