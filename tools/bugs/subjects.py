"""The apps with planted bugs, and which finding is which bug."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tapwalk import api
from tools.bugs.blind import roundup
from tools.common import sites

HERE = Path(__file__).parent
_CRASHES = ("crash", "exception", "http")


@dataclass(frozen=True)
class Bug:
    name: str
    what: str
    kind: str
    screens: list[str]
    step: list[dict[str, Any]]
    says: str = ""


@dataclass(frozen=True)
class Sighting:
    """What is compared with a bug: a finding, or a problem that random inputs ran into."""

    kind: str
    screen: str
    text: str


@dataclass(frozen=True)
class Target:
    """How to reach an app that is ready, with fresh data."""

    app: str | None
    device: str
    settings: dict[str, Any] = field(default_factory=dict)

    def with_settings(self, **tables: dict[str, Any]) -> api.Settings:
        return api.default_settings().updated(self.settings).updated(tables)


@dataclass(frozen=True)
class Subject:
    """One app. Its sound twin is the same file, with no bug switched on."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def group(self) -> str:
        return self.path.parent.name

    @property
    def is_web(self) -> bool:
        return self.name == "roundup"

    @property
    def bugs(self) -> list[Bug]:
        listed = tomllib.loads(self.path.with_suffix(".toml").read_text(encoding="utf-8"))
        return [Bug(**bug) for bug in listed["bug"]]

    @contextmanager
    def ready(self, bugs: str, scratch: Path) -> Iterator[Target]:
        if not self.is_web:
            with patch.dict(os.environ, TAPWALK_BUGS=bugs):
                yield Target(None, f"virtual:{self.path}")
            return
        with (
            roundup.serve(sites() / "roundup", scratch / "roundup", bugs) as served,
            patch.dict(os.environ, served.env),
        ):
            tables = {
                "explore": {"before": str(served.login)},
                "findings": {"reset_command": served.reset},
            }
            yield Target(served.url, "browser", tables)

    def match(self, sightings: Sequence[Sighting]) -> dict[str, int]:
        """Return the index of the sighting that is each bug. One sighting is at most one bug."""
        found: dict[str, int] = {}
        for fits in (_says, _is_on_its_screen):
            for bug in self.bugs:
                free = (n for n in range(len(sightings)) if n not in found.values())
                index = next((n for n in free if fits(bug, sightings[n])), None)
                if bug.name not in found and index is not None:
                    found[bug.name] = index
        return found


def subjects() -> list[Subject]:
    return [Subject(path.with_suffix(".py")) for path in sorted(HERE.glob("*/*.toml"))]


def _says(bug: Bug, seen: Sighting) -> bool:
    return bug.kind == seen.kind and bool(bug.says) and bug.says in seen.text


def _is_on_its_screen(bug: Bug, seen: Sighting) -> bool:
    """A crash is known by its message alone, since a screen can have several."""
    if bug.kind != seen.kind or (bug.says and bug.kind in _CRASHES):
        return False
    return any(title in f"{seen.screen} {seen.text}" for title in bug.screens)
