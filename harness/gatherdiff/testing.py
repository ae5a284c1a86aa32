"""The tests that the pytest plugin makes, and the report of their results."""

import contextlib
import os
from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest

from gatherdiff import api
from gatherdiff.campaign import settings
from gatherdiff.campaign.planning import Plan, cases_of, stream_of
from gatherdiff.campaign.running import Campaign
from gatherdiff.campaign.single.excusing import Excuses
from gatherdiff.errors import GatherdiffError
from gatherdiff.execute.trials import Subject
from gatherdiff.findings import headers, known
from gatherdiff.generate.programs import operations
from gatherdiff.generate.stream import Stream
from gatherdiff.judge.verdicts import Verdict
from gatherdiff.language.files import read_case
from gatherdiff.language.program import Program
from gatherdiff.report import folder
from gatherdiff.report.terminal import in_full
from gatherdiff.report.text import printable
from gatherdiff.store.merging import merged
from gatherdiff.store.results import Run
from gatherdiff.targets.pool import Address
from gatherdiff.targets.target import Target, default_specs

# Under xdist, a test's results reach the main process as an attribute of its report.
_RESULTS = "gatherdiff_results"


class Setup:
    """What the options and the settings ask for. It is a plugin too, once any of it is used."""

    def __init__(self, config: pytest.Config) -> None:
        self._options, self._runs, self._ending = config.option, list[Run](), contextlib.ExitStack()
        config.add_cleanup(self._ending.close)
        self._ending.callback(api.POOL.close)
        self.collected: list[Program] = []
        self._checkers: dict[str, Checker] = {}
        self.reports = self._options.gatherdiff_report is not None
        self._folder: Path | None = None
        with _as_usage_error():
            self._settings = settings.load(config.rootpath).overridden(
                targets=self._options.gatherdiff_target, seed=self._options.gatherdiff_seed
            )
            self.specs = list(dict.fromkeys(self._settings.targets or default_specs()))
            operations(self._settings.only)
            for spec in self.specs:
                Target(spec)
            if self.reports and not hasattr(config, "workerinput"):
                out = config.invocation_params.dir / self._options.gatherdiff_report
                self._folder = self._ending.enter_context(folder.reserved(out))

    @cached_property
    def cases(self) -> list[Program]:
        """All that can make a finding known."""
        return list(dict.fromkeys(cases_of(self._settings) + self.collected))

    @cached_property
    def stream(self) -> Stream:
        return stream_of(self._settings, self.cases)

    def collector(self, path: Path, parent: pytest.Collector) -> pytest.Collector:
        return CaseFile.from_parent(parent, path=path, setup=self)

    def checker(self, spec: str) -> "Checker":
        if spec not in self._checkers:
            self._checkers[spec] = Checker(_started(spec), self)
        return self._checkers[spec]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        """Before `-k` is applied."""
        for spec in self.specs if self._options.gatherdiff_programs > 0 else ():
            name = f"generated[{spec}]"
            options = {"name": name, "nodeid": f"gatherdiff::{name}", "spec": spec, "setup": self}
            items.append(GeneratedTest.from_parent(session, **options))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self.reports and call.when == "call" and isinstance(item, _Test) and item.results:
            setattr(report, _RESULTS, msgspec.json.encode(item.results).decode())
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._folder and hasattr(report, _RESULTS):
            self._runs.append(msgspec.json.decode(getattr(report, _RESULTS), type=Run))

    def pytest_sessionfinish(self) -> None:
        if self._folder and self._runs:
            folder.write(
                merged(sorted(self._runs, key=lambda run: run.targets[0].target)), self._folder
            )

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._folder:
            page = self._folder / "index.html" if self._runs else "none, as no case or program ran"
            terminalreporter.write_line(f"gatherdiff's report: {page}")


class Checker:
    """What the `gatherdiff` fixture gives."""

    def __init__(self, target: Target, setup: Setup) -> None:
        self.target, self.version = target.label, target.version
        self._started, self._setup = target, setup

    def check(self, program: Program | str | os.PathLike[str]) -> api.Check:
        __tracebackhide__ = True
        result = api.check(program, self.target)
        if not result.ok and not self.known(result):
            raise AssertionError(f"{result.verdicts[self.target]} on {self.target}\n{result}")
        return result

    def known(self, result: api.Check) -> list[str]:
        """The known issues that account for all its findings, if any do."""
        return self._excuses.sources(result.checked[0])

    @cached_property
    def _excuses(self) -> Excuses:
        return Excuses(self._started, self._setup.cases)


class CaseFile(pytest.File):
    def __init__(self, *, setup: Setup, **options: Any) -> None:
        super().__init__(**options)
        self._setup = setup

    def collect(self) -> Iterator[pytest.Item]:
        try:
            case = read_case(self.path)
            headers.check_header(case)
            Subject.of(case)
        except GatherdiffError as error:
            raise self.CollectError(printable(str(error))) from None
        self._setup.collected.append(case)
        for spec in self._setup.specs:
            yield CaseTest.from_parent(self, name=spec, spec=spec, setup=self._setup, case=case)


class _Failure(Exception):
    """Its text is the whole report."""


class _Test(pytest.Item):
    def __init__(self, *, spec: str, setup: Setup, **options: Any) -> None:
        super().__init__(**options)
        self._spec, self._setup = spec, setup
        self.results: Run | None = None

    def setup(self) -> None:
        self._target = _started(self._spec)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, _Failure | GatherdiffError):
            return printable(str(excinfo.value))
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid

    def _run(self, cases: Sequence[Program], programs: int) -> Run:
        stream, issues = self._setup.stream, self._setup.cases
        plan = Plan(
            targets=[self._spec], cases=cases, known=issues, stream=stream, programs=programs
        )
        self.results = Campaign(plan, api.POOL).run()
        if error := self.results.targets[0].error:
            raise _Failure(error)
        if self.results.interrupted:
            raise KeyboardInterrupt
        return self.results


class CaseTest(_Test):
    def __init__(self, *, case: Program, **options: Any) -> None:
        super().__init__(**options)
        self._case = case

    def runtest(self) -> None:
        issue = known.issue_for(self._case, self._target.build)
        result = api.check(self._case, self._spec)
        verdict = result.verdicts[self._spec]
        if self._setup.reports:
            self._run([self._case], 0)
        if verdict is Verdict.UNSUPPORTED:
            pytest.skip(f"{self._spec} has no spelling for this program")
        # Between a failing and a clean release, a pass is in order too.
        erratic = issue is not None and issue.erratic
        if issue and (erratic or (issue.due and result.ok)):
            sources = [issue.source]
        else:
            sources = [] if result.ok else self._setup.checker(self._spec).known(result)
        if sources:
            reason = printable(f"known issue: {', '.join(sources)}")
            self.add_marker(pytest.mark.xfail(reason=reason, strict=not erratic))
        if not result.ok:
            raise _Failure(f"{verdict} on {self._spec}\n{result}")


class GeneratedTest(_Test):
    def runtest(self) -> None:
        count = self.config.option.gatherdiff_programs
        issues = known.issues_for(self._setup.cases, self._target.build)
        run = self._run([each.case for each in issues], count)
        if run.new_findings:
            lines = [line for each in run.new_findings for line in in_full(run, each)]
            first = f"{len(run.new_findings)} new in {count:,} programs of seed {run.seed}"
            raise _Failure("\n".join([first, "", *lines]))


def _started(spec: str) -> Target:
    try:
        return api.POOL.started(Address(spec))
    except GatherdiffError as error:
        problem = printable(str(error))
    pytest.fail(problem, pytrace=False)


@contextlib.contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except GatherdiffError as error:
        raise pytest.UsageError(str(error)) from None
