"""The options that say what an index out of range does."""

from collections.abc import Callable

from gatherdiff.adapters.spellings import Site
from gatherdiff.oracle.steps import Step


def with_options(function: str, *arguments: str) -> Callable[[Site], str]:
    """The call, with `mode=` and `fill_value=` only where the program gives them."""

    def form(site: Site) -> str:
        options = ["mode={mode}"] if site.step.mode else []
        if gives_fill_value(site.step):
            options.append("fill_value={fill_value}")
        return f"{function}({', '.join([*arguments, *options])})"

    return form


def gives_fill_value(step: Step) -> bool:
    return step.value is None and step.mode in ("fill", "drop") and step.fill_value is not None
