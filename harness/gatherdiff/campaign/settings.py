"""Defaults from `[tool.gatherdiff]` in the nearest `pyproject.toml`."""

import os
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from gatherdiff.errors import UsageError
from gatherdiff.language.source import nearest

_PLURALS = {"target": "targets"}
_PATHS = ("out", "baseline", "history")


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    targets: list[str] = []
    programs: Annotated[int, msgspec.Meta(ge=0)] | None = None
    minutes: Annotated[float, msgspec.Meta(gt=0)] | None = None
    seed: int | Literal["date"] = 0
    cases: list[str] = []
    no_cases: bool = False
    only: list[str] = []
    near: bool = False
    jobs: Annotated[int, msgspec.Meta(ge=1)] | None = None
    memory: float | None = None
    out: str | None = None
    baseline: str | None = None
    strict: bool = False
    bisect: bool = False
    history: str | None = None
    shard: str | None = None
    scheduler: str | None = None

    def overridden(self, **given: Any) -> "Settings":
        """With options in the place of their settings, unless they are None, False or empty."""
        given = {
            name: msgspec.to_builtins(value, enc_hook=os.fspath)
            for name, value in given.items()
            if value is not False and value not in (None, [], ())
        }
        if given.keys() & {"programs", "minutes"}:
            given = {"programs": None, "minutes": None} | given
        if given.get("no_cases"):
            given = {"cases": []} | given
        return msgspec.structs.replace(self, **given)

    @property
    def seed_number(self) -> int:
        return int(datetime.now(UTC).strftime("%Y%m%d")) if self.seed == "date" else self.seed


def load(start: Path) -> Settings:
    """Paths in the file are relative to the file."""
    files = (folder / "pyproject.toml" for folder in (start, *start.parents))
    path = next((file for file in files if file.is_file()), None)
    if path is None:
        return Settings()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("tool", {})
        named = _named(table.get("gatherdiff", {}), path)
        settings = msgspec.convert(named, Settings, strict=False)
    except (OSError, ValueError, AttributeError) as error:
        raise UsageError(f"{path}: cannot read [tool.gatherdiff]: {error}") from None
    return msgspec.structs.replace(
        settings,
        cases=[str(path.parent / each) for each in settings.cases],
        **{name: str(path.parent / it) for name in _PATHS if (it := getattr(settings, name))},
    )


def _named(table: dict[str, object], path: Path) -> dict[str, object]:
    """Keys may be written as their flags are, and a list of one as that one."""
    fields, named = Settings.__struct_fields__, {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        name = _PLURALS.get(name, name)
        if name not in fields:
            raise UsageError(f"{path}: [tool.gatherdiff] has no key {key}; {nearest(name, fields)}")
        if name in named:
            raise UsageError(f"{path}: [tool.gatherdiff] sets {name} twice; keep one")
        listed = isinstance(value, str) and isinstance(getattr(Settings(), name), list)
        named[name] = [value] if listed else value
    return named
