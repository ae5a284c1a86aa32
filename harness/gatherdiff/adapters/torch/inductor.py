"""What a worker does once so that Inductor compiles quickly. The code that it writes is unchanged.

The first compilation of a process probes the CPU, loads patterns and precompiles a header, so it
is made before the fork. A missing C++ compiler then stops the run, and is no finding.
"""

_NO_GPU = """
import os
# A process that has started CUDA cannot be forked.
os.environ["CUDA_VISIBLE_DEVICES"] = ""
"""

_ANY_DEVICE = """
import os, sys, tempfile
# Old releases turn vector code off unless the `python` on the path can import torch.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", "")
# A cached graph would make an outcome depend on earlier programs. Kernels are cached by their text.
os.environ["TORCHINDUCTOR_FX_GRAPH_CACHE"] = os.environ["TORCHINDUCTOR_AUTOGRAD_CACHE"] = "0"
os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
import torch._inductor.config
torch._inductor.config.compile_threads = 1
# Python keeps its first answer, so only a killed compiler's files go to the scratch folder.
tempfile.gettempdir()
os.environ["TMPDIR"] = scratch_
"""

_SETTINGS = _NO_GPU + _ANY_DEVICE

_OWN_CACHE = """
os.environ["TORCHINDUCTOR_CACHE_DIR"] = scratch_
"""

# Tracing a gradient loads more, but with an accelerator it starts threads that rule out a fork.
# A CUDA build starts them even where there is no GPU.
_FIRST_COMPILATION = """
safe = hasattr(torch, "accelerator") and not torch.accelerator.is_available()
safe = safe and not torch.backends.cuda.is_built()
first = torch.compile(lambda x, i: x[i], fullgraph=True, dynamic=safe)
first(torch.ones(3, requires_grad=safe), torch.arange(2))
"""

# For a log line, each compilation times its guards, and first flushes the CPU's caches.
_NO_TIMING = """
import torch._dynamo.guards
torch._dynamo.guards.profile_guard_manager = lambda *arguments: 0.0
"""

# Only some programs import these. `preload` would read Inductor's settings before they are made.
_LATE_IMPORTS = """
import contextlib, importlib
for name in ("sympy.physics.units", "torch.distributed.tensor.experimental"):
    with contextlib.suppress(ImportError):
        importlib.import_module(name)
"""

_RECORD_COMMANDS = """
import re, subprocess, unittest.mock
recorder = unittest.mock.patch("subprocess.run", wraps=subprocess.run)
calls = recorder.start().call_args_list
"""

# GCC takes `NAME.h.gch` in place of `NAME.h` if both were compiled with the same options.
_PRECOMPILE_HEADER = """
recorder.stop()
compiler, *options = calls[-1].kwargs.get("args") or calls[-1].args[0]
for kernel in (option for option in options if option.endswith(".cpp")):
    with open(kernel) as text:
        headers = re.findall('#include "(/.*)"', text.read())
    kept = [each for each in options if not re.match("-[lLo]|-shared|.*[.](cpp|so)$", each)]
    for header in headers:
        subprocess.run([compiler, "-x", "c++-header", header, *kept], capture_output=True)
"""

# The probes and the header stay in PyTorch's own cache, for the next worker.
PREPARATION = _SETTINGS + _NO_TIMING + _FIRST_COMPILATION + _LATE_IMPORTS + _OWN_CACHE

# For releases that do not precompile the header which every kernel includes.
OLD_PREPARATION = (
    _SETTINGS + _OWN_CACHE + _RECORD_COMMANDS + _FIRST_COMPILATION + _PRECOMPILE_HEADER
)

# With a GPU, the first compilation has to wait for the fork.
GPU_PREPARATION = _ANY_DEVICE + _OWN_CACHE

# The first export loads much of the compiler.
EXPORT_PREPARATION = _SETTINGS + "torch.export.export(torch.nn.ReLU(), (torch.ones(2),)).module()"

# Run in each fresh process. A kernel takes about 70 kB.
TRIM_CACHE = """\
import glob as glob_, os as os_
if len(glob_.glob(scratch_ + "/*/*.so")) > 2000:
    for kind_ in ("so", "cpp", "py", "lock"):
        for file_ in glob_.glob(scratch_ + "/*/*." + kind_):
            os_.remove(file_)
"""
