"""The hooks of the pytest plugin. pytest loads it at every start, so it imports late."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gatherdiff.testing import Checker, Setup

_NAME = "gatherdiff-setup"
_TARGET = "_gatherdiff_target"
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


def pytest_configure(config: pytest.Config) -> None:
    given = config.option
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
