"""`junit.xml`: a suite for each target, with a test for each operation and for each finding."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gatherdiff.report import matrix, phrases
from gatherdiff.report.terminal import in_full, line_in_full
from gatherdiff.report.text import printable
from gatherdiff.store.results import Finding, Run, TargetResult

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def document(run: Run) -> bytes:
    root = Element("testsuites", name="gatherdiff", time=str(run.seconds))
    root.extend(_suite(run, target) for target in run.targets)
    for name in ("tests", "failures", "errors"):
        root.set(name, str(sum(int(suite.attrib[name]) for suite in root)))
    ElementTree.indent(root)
    text: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return text + b"\n"


def _suite(run: Run, target: TargetResult) -> Element:
    # The schema's timestamp has no time zone.
    suite = _element("testsuite", name=target.target, timestamp=run.started[:19], time="0")
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in (("version", target.version or ""), ("seed", str(run.seed))):
        properties.append(_element("property", name=name, value=value))

    def case(name: str) -> Element:
        # Servers split a class name at its dots.
        group = f"gatherdiff.{target.target.replace('.', '_')}"
        suite.append(_element("testcase", classname=group, name=name, time="0"))
        return suite[-1]

    problem = target.error or "the run was interrupted" * run.interrupted
    finished = case("the run finishes")
    if problem:
        finished.append(_element("error", problem, message=problem.splitlines()[0], type="run"))
    for operation, cell in matrix.column(run, target).items():
        if cell.runs and not cell.items:
            case(operation)
    for item in (each for each in run.items if each.target == target.target):
        test, label = case(f"{item.id} {item.title}"), f"{item.status}: {item.symptom}"
        text = "\n".join(in_full(run, item))
        text += f"\n{item.script or ''}" if isinstance(item, Finding) else ""
        if run.fails(item):
            test.append(_element("failure", text, message=label, type=item.symptom))
        elif phrases.section(item) != "fixed":
            test.extend([_element("skipped", message=label), _element("system-out", text)])
    for line in (each for each in run.lines if each.red and each.target == target.target):
        text = "\n".join(line_in_full(run, [line]))
        failure = _element("failure", text, message=line.symptom, type=line.symptom)
        case(" ".join(line.sites)).append(failure)
    suite.set("tests", str(len(suite.findall("testcase"))))
    for name, tag in _COUNTED.items():
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    return suite


def _element(tag: str, text: str = "", **attributes: str) -> Element:
    element = Element(tag, {name: printable(value) for name, value in attributes.items()})
    element.text = printable(text) or None
    return element
