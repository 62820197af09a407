"""The definition of an app, and the state that its screens can read."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from tapwalk_plugins.phone.kit.layout import Layer, PageState

if TYPE_CHECKING:
    from tapwalk_plugins.phone.kit.runtime import Runtime

Screen = Callable[..., Layer]
"""A function that takes a `Ui` and the arguments given to `go`, and returns what to show."""

S = TypeVar("S", bound=Screen)


@dataclass
class App:
    """An app for the virtual phone. Assign it to `app` in a module, and add screens to it.

    `package` is its Android package name, and `label` is the name that the launcher and system
    dialogs show. `color` is its primary colour, as `#rrggbb`, and `version` is its version name.
    """

    package: str
    label: str = "App"
    _: KW_ONLY
    color: str = "#3f5fa8"
    version: str = "1.0"
    permissions: tuple[str, ...] = ()
    """The permissions that `dumpsys package` lists and `pm grant` accepts, such as `CAMERA`."""
    data: dict[str, Any] = field(default_factory=dict)
    """The contents of `ui.data` after a fresh install."""
    links: dict[str, str] = field(default_factory=dict)
    """Deep links. Each URI prefix maps to the name of the screen that it opens."""
    clearable: bool = True
    """If False, the phone refuses `pm clear`, as a managed phone may."""
    target_api: int | None = None
    """Below 23, Android 10 and later have the user review its permissions before it first opens."""
    reports_launch: bool = True
    """If False, `am start -W` never returns, as happens when a launcher activity forwards."""
    screens: dict[str, Screen] = field(default_factory=dict)
    """The screen functions, by name. The app starts on the first one."""

    def screen(self, function: S) -> S:
        """Register the decorated function as a screen, under the function's name."""
        self.screens[function.__name__] = function
        return function


class Ui:
    """The app's current state, which is the first argument of every screen function.

    `data`, `memory` and `page` are dicts that the app can use as it likes. The rest tells the
    contents of text fields, and the state of the phone.
    """

    def __init__(self, runtime: Runtime, fields: PageState) -> None:
        self._runtime = runtime
        self._fields = fields
        self.data = runtime.data
        """Stored data. It survives a force-stop, and `pm clear` resets it."""
        self.memory = runtime.memory
        """Data in memory. It is lost when the process ends."""

    @property
    def page(self) -> dict[str, Any]:
        """Data that a page shares with its dialogs. It is emptied when the page is re-created."""
        return self._fields.data

    @property
    def landscape(self) -> bool:
        return self._runtime.display_for(self._fields).rotation % 2 == 1

    @property
    def dark_mode(self) -> bool:
        return self._runtime.process.phone.conditions.current.dark_mode

    @property
    def font_scale(self) -> float:
        return self._runtime.process.phone.conditions.current.font

    @property
    def online(self) -> bool:
        return self._runtime.process.phone.conditions.current.network

    @property
    def now(self) -> float:
        """Seconds since the process started.

        A screen that reads this is redrawn every time the phone's display is read.
        """
        self._runtime.ticking = True
        return time.monotonic() - self._runtime.started

    def text(self, key: str) -> str:
        """Return the value of a text field or dropdown on this page, or in a dialog over it."""
        return self._fields.get(key, "")

    def granted(self, permission: str) -> bool:
        """Return True if the app has this runtime permission, such as `CAMERA`."""
        return self._runtime.granted(permission)
