"""Case files: finding them and reading them."""

from collections.abc import Iterable
from pathlib import Path

from gatherdiff.errors import UsageError
from gatherdiff.language.limits import MAX_CHARACTERS
from gatherdiff.language.parser import parse
from gatherdiff.language.program import Program


def shipped_cases() -> Path:
    """A wheel holds `cases/` inside the package; a checkout, beside `harness/`."""
    package = Path(__file__).parents[1]
    return package / "cases" if (package / "cases").is_dir() else package.parents[1] / "cases"


def read_case(path: Path) -> Program:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return parse(file.read(MAX_CHARACTERS + 1), str(path))
    except OSError as error:
        raise UsageError(
            f"{path}: {error.strerror}; give a case file or a folder of them"
        ) from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def read_cases(paths: Iterable[Path]) -> list[Program]:
    """Each file, and every `*.case` file below each folder, once."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = [path]
        if path.is_dir():
            named = (file for file in path.rglob("*") if file.suffix.lower() == ".case")
            found = sorted(file for file in named if not file.is_dir())
        if not found:
            raise UsageError(f"{path}: there is no *.case file in this folder")
        for file in found:
            files.setdefault(file.resolve(), file)
    return [read_case(file) for file in files.values()]
