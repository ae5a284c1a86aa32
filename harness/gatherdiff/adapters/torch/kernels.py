"""One call of the C++ compiler for all the kernels that a batch is waiting for.

Whatever a kernel holds, the compiler first spends about a second on the templates of its header.
The text of each kernel and the compiler's options stay as Inductor gave them. A program that runs
alone, and so any finding, has its kernels built by PyTorch, one by one.
"""

POOL = """
import contextlib, functools, importlib.util, re
from torch._inductor import codecache


class Unbuilt_(Exception):
    pass


def one_file_(sources):
    include = re.compile("^ *#include .*$", re.M)
    # A precompiled header must come first, and no header can be read inside a namespace.
    lines = list(dict.fromkeys(include.findall("\\n".join(sources))))
    for k, source in enumerate(sources):
        lines += ["namespace part_%d {" % k, "#define kernel kernel_%d" % k]
        lines += [include.sub("", source), "#undef kernel", "}"]
    return "\\n".join(lines)


def plain_kernels_(wanted):
    library = codecache.CppCodeCache.load(one_file_([source for source, in wanted]))
    return [getattr(library, "kernel_%d" % k) for k in range(len(wanted))]


def bound_kernels_(wanted):
    cache, sources = codecache.CppPythonBindingsCodeCache, []
    for k, (types, source) in enumerate(wanted):
        plain = [each.replace("const ", "") for each in types]
        parsed = ["parse_arg<%s>(args, %d)" % (each, n) for n, each in enumerate(plain)]
        binding = cache.suffix_template.format(
            arg_len=len(types),
            call_entry_func=cache.call_entry_function.format(", ".join(parsed)),
            entry_func="kernel_%d" % k,
            extra_parse_arg="",
        )
        sources.append(source + binding)
    # PyTorch loads a library as the module `kernel`. The others are modules in the same file.
    first = cache.load_pybinding([], one_file_(sources) + '\\nextern "C" void kernel() {}')
    found = []
    for k in range(len(wanted)):
        name = "kernel_%d" % k
        spec = importlib.util.spec_from_file_location(name, first.__self__.__file__)
        found.append(getattr(importlib.util.module_from_spec(spec), name))
    return found


class Pool_:
    def __init__(self):
        try:
            from torch._inductor.async_compile import AsyncCompile
        except ImportError:
            AsyncCompile = codecache.AsyncCompile
        bound = hasattr(AsyncCompile, "cpp_pybinding")
        self.compiler, self.method = AsyncCompile, "cpp_pybinding" if bound else "cpp"
        self.singly = functools.partial(getattr(AsyncCompile, self.method), AsyncCompile())
        self.together = bound_kernels_ if bound else plain_kernels_
        self.waiting, self.built, self.is_open = {}, {}, False

    def promised(self, *request):
        key = repr(request)
        if key not in self.built:
            self.waiting[key] = request

        def kernel(*args):
            # Inductor's cache may hand this to a later program.
            if not self.is_open:
                return self.singly(*request)(*args)
            if key not in self.built:
                raise Unbuilt_
            return self.built[key](*args)

        return kernel

    def build(self):
        waiting, self.waiting = self.waiting, {}
        try:
            kernels = self.together(list(waiting.values()))
        except Exception:
            # One is at fault, and raises when it is called. Or this release binds them otherwise.
            kernels = [lambda *args, it=it: self.singly(*it)(*args) for it in waiting.values()]
        self.built.update(zip(waiting, kernels))

    def results(self, tasks):
        # A task stops at a kernel that is not built. It starts again, on the code that Dynamo kept.
        found, own = {}, getattr(self.compiler, self.method)
        setattr(self.compiler, self.method, self.promised)
        self.is_open = True
        try:
            while True:
                for k, task in enumerate(tasks):
                    if k not in found:
                        with contextlib.suppress(Unbuilt_):
                            found[k] = task()
                if len(found) == len(tasks):
                    return [found[k] for k in range(len(tasks))]
                self.build()
        finally:
            self.is_open = False
            setattr(self.compiler, self.method, own)
"""
