"""What the phone needs of the app that it hosts, be it a recording or Python."""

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
    """How the URIs that it takes begin."""
    clearable: bool = True


class Program(Protocol):
    @property
    def manifest(self) -> Manifest: ...

    @property
    def state(self) -> str:
        """The journal's name for what it shows."""

    def start(self, process: AppProcess, uri: str = "") -> None:
        """Begin in a new process, at one of its links if given."""

    def resume(self, uri: str = "") -> None:
        """Come to the front again."""

    def window(self) -> Window: ...

    def back(self) -> None: ...

    def wipe(self) -> None:
        """Forget stored data."""


def in_full(component: str) -> str:
    """`org.example/.Main` as `org.example/org.example.Main`."""
    package, _, name = component.partition("/")
    return f"{package}/{package}{name}" if name.startswith(".") else component
