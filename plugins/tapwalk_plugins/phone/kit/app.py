"""An app, and what its screens can see."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from tapwalk_plugins.phone.kit.layout import Layer

if TYPE_CHECKING:
    from tapwalk_plugins.phone.kit.runtime import Runtime

Screen = Callable[..., Layer]
"""Takes a `Ui`, then whatever `go` was given, and returns what to show."""

S = TypeVar("S", bound=Screen)


@dataclass
class App:
    package: str
    label: str = "App"
    _: KW_ONLY
    color: str = "#3f5fa8"
    version: str = "1.0"
    permissions: tuple[str, ...] = ()
    """Those that `dumpsys package` lists and `pm grant` accepts, such as `CAMERA`."""
    data: dict[str, Any] = field(default_factory=dict)
    """The stored data of a fresh install."""
    links: dict[str, str] = field(default_factory=dict)
    """Deep links: how a URI begins, and the screen that it opens."""
    clearable: bool = True
    """False makes the phone refuse `pm clear`, as a managed one may."""
    screens: dict[str, Screen] = field(default_factory=dict)
    """By name. The app starts on the first."""

    def screen(self, function: S) -> S:
        """Add a screen, named after its function."""
        self.screens[function.__name__] = function
        return function


class Ui:
    """The state that a screen is a function of."""

    def __init__(self, runtime: Runtime, fields: dict[str, str]) -> None:
        self._runtime = runtime
        self._fields = fields
        self.data = runtime.data
        """Stored: it outlives a force-stop, and goes with `pm clear`."""
        self.memory = runtime.memory
        """Lost when the process ends."""

    @property
    def now(self) -> float:
        """Seconds since the process started. A screen that reads this is redrawn at every look."""
        self._runtime.ticking = True
        return time.monotonic() - self._runtime.started

    def text(self, key: str) -> str:
        """What a text field of this page, or of a dialog over it, holds."""
        return self._fields.get(key, "")

    def granted(self, permission: str) -> bool:
        return self._runtime.granted(permission)
