"""`index.html`: one file that needs nothing else."""

import base64
import hashlib
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from gatherdiff.report import cards, matrix, outline, phrases, support
from gatherdiff.report.ranking import ranked_lines
from gatherdiff.report.text import printable, spans
from gatherdiff.report.titles import title
from gatherdiff.report.upstream import upstream_report
from gatherdiff.store.results import Finding, Run, members

_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


def _python(source: str) -> Markup:
    return Markup(highlight(printable(source), _LEXER, _FORMATTER))


def _prose(text: str) -> Markup:
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(it) if marked else it for it, marked in spans(printable(text)))


def _time(stamp: str) -> str:
    return f"{stamp[:10]} {stamp[11:16]} UTC"


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


def page(run: Run) -> str:
    loader = PackageLoader("gatherdiff.report")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    sections = outline.sections(run)
    anchors = cards.anchors(sections)
    environment.filters |= {"python": _python, "prose": _prose, "time": _time}
    environment.filters["grouped"] = "{:,}".format
    environment.tests["finding"] = lambda item: isinstance(item, Finding)
    environment.globals |= {
        "run": run,
        "cards": cards,
        "matrix": matrix,
        "outline": outline,
        "phrases": phrases,
        "support": support,
        "members": members,
        "title": title,
        "upstream": partial(upstream_report, run),
        "homes": cards.homes(sections, anchors),
    }
    script = loader.get_source(environment, "page.js")[0]
    columns = [matrix.column(run, target) for target in run.targets]
    return environment.get_template("index.html").render(
        sections=sections,
        anchors=anchors,
        lines=ranked_lines(run),
        statuses=list(phrases.sections(run)),
        verdicts=sorted({each for item in run.items for each in cards.verdicts(item)}),
        columns=columns,
        rows=matrix.rows(columns),
        forms=support.rows(run),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
