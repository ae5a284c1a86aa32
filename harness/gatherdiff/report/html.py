"""`index.html`: one file that needs nothing else."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from gatherdiff.campaign.results import Run
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.report.text import printable


def _python(source: str) -> Markup:
    return Markup(highlight(printable(source), PythonLexer(), HtmlFormatter(nowrap=True)))


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


def page(run: Run) -> str:
    environment = Environment(
        loader=PackageLoader("gatherdiff.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["python"] = _python
    seen = {verdict for target in run.targets for verdict in target.counts}
    verdicts = [verdict for verdict in Verdict if verdict in seen]
    return environment.get_template("index.html").render(run=run, verdicts=verdicts)
