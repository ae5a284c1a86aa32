"""The hooks of the pytest plugin. pytest loads it at every start, so it imports late."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gatherdiff.record.suite import Suite
    from gatherdiff.testing import Checker, Setup

_NAME = "gatherdiff-setup"
_TARGET = "_gatherdiff_target"
_SUITE: pytest.StashKey["Suite"] = pytest.StashKey()
# It is set where this process is being recorded already, as a worker of xdist is.
_RECORDING = "GATHERDIFF_RECORDING"
_UNCOLLECTED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("gatherdiff", "differential tests of tensor indexing").addoption
    add(
        "--gatherdiff-target",
        action="append",
        default=[],
        metavar="SPEC",
        help="Run *.case files and the gatherdiff fixture on this target. Repeatable.",
    )
    add(
        "--gatherdiff-programs",
        type=int,
        default=0,
        metavar="N",
        help="Add a test for each target that runs this many generated programs.",
    )
    add("--gatherdiff-seed", type=int, metavar="S", help="Chooses the generated programs.")
    add("--gatherdiff-report", type=Path, metavar="DIR", help="Write index.html and the rest here.")
    add(
        "--gatherdiff-record",
        type=Path,
        metavar="DIR",
        help="Write the tests' indexing calls here.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A `conftest.py` may import a function by its name, so the recorder must be there first."""
    _record(early_config, getattr(early_config.known_args_namespace, "gatherdiff_record", None))


def _record(config: pytest.Config, folder: Path | None) -> None:
    if folder is None or _SUITE in config.stash or _RECORDING in os.environ:
        return
    from gatherdiff.errors import UsageError
    from gatherdiff.record.suite import Suite

    try:
        config.stash[_SUITE] = Suite(folder, config.rootpath)
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None


def pytest_unconfigure(config: pytest.Config) -> None:
    if suite := config.stash.get(_SUITE, None):
        from gatherdiff.report.recordings import recording_summary

        made, others = suite.finish()
        print(recording_summary(made, suite.folder, others), file=sys.stderr)


def pytest_configure(config: pytest.Config) -> None:
    given = config.option
    _record(config, given.gatherdiff_record)
    if given.gatherdiff_target or given.gatherdiff_programs or given.gatherdiff_report:
        _setup(config)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """With no target named, the files may be another tool's."""
    if file_path.suffix.lower() != ".case":
        return None
    from gatherdiff.campaign.settings import load
    from gatherdiff.errors import UsageError

    config = parent.config
    try:
        wanted = config.pluginmanager.has_plugin(_NAME) or load(config.rootpath).targets
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None
    config.stash[_UNCOLLECTED] = not wanted
    return _setup(config).collector(file_path, parent) if wanted else None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if _TARGET in metafunc.fixturenames:
        metafunc.parametrize(_TARGET, _setup(metafunc.config).specs, indirect=True, scope="session")


def pytest_report_collectionfinish(config: pytest.Config, items: list[pytest.Item]) -> list[str]:
    idle = not items and config.stash.get(_UNCOLLECTED, False)
    return ["gatherdiff: to run *.case files, give --gatherdiff-target SPEC"] * idle


@pytest.fixture(scope="session", name=_TARGET)
def _target(request: Any) -> str:
    return str(request.param)


@pytest.fixture(scope="session")
def gatherdiff(_gatherdiff_target: str, pytestconfig: pytest.Config) -> "Checker":
    """One target at a time. `gatherdiff.check(program)` fails on a finding that is not known."""
    return _setup(pytestconfig).checker(_gatherdiff_target)


def _setup(config: pytest.Config) -> "Setup":
    from gatherdiff.testing import Setup

    if not config.pluginmanager.has_plugin(_NAME):
        config.pluginmanager.register(Setup(config), _NAME)
    setup = config.pluginmanager.get_plugin(_NAME)
    assert isinstance(setup, Setup)
    return setup
