"""The interface between the phone and its app, which is a recording or a Python app."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from tapwalk_plugins.phone.screen.geometry import Display
from tapwalk_plugins.phone.screen.views import Window

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.process import AppProcess


@dataclass(frozen=True)
class Manifest:
    package: str
    label: str
    display: Display
    launcher: str
    """The launcher activity, as a component."""
    activities: frozenset[str] = frozenset()
    permissions: frozenset[str] = frozenset()
    version_name: str = "1.0"
    version_code: int = 1
    links: tuple[str, ...] = ()
    """The prefixes of the URIs that the app can open."""
    clearable: bool = True
    target_api: int | None = None
    """If this is None, it targets the phone's version of Android."""
    reports_launch: bool = True


class Program(Protocol):
    """An app that the phone can host. `Player` and the kit's `Runtime` implement this."""

    @property
    def manifest(self) -> Manifest: ...

    @property
    def state(self) -> str:
        """The name of the current screen in the journal."""

    def start(self, process: AppProcess, uri: str = "") -> None:
        """Start in a new process. If `uri` is given, open that deep link."""

    def resume(self, uri: str = "") -> None:
        """Come to the front again."""

    def restore(self, uri: str = "") -> None:
        """Come to the front in a new process, with the screens that the old one had saved."""

    def reconfigure(self) -> None:
        """Adapt to a change of the phone's `Conditions`."""

    def window(self) -> Window: ...

    def back(self) -> None: ...

    def wipe(self) -> None:
        """Forget stored data."""


def in_full(component: str) -> str:
    """Expand a component such as `org.example/.Main` to `org.example/org.example.Main`."""
    package, _, name = component.partition("/")
    return f"{package}/{package}{name}" if name.startswith(".") else component
