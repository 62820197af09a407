"""The Device protocol, and what a plugin is given to open a device with."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Literal, Protocol, runtime_checkable

from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest

if TYPE_CHECKING:
    from tapwalk.settings.loader import Settings


@dataclass(frozen=True, slots=True)
class DeviceInfo:
    address: str  # what `--device` must be to reach this device again
    app: str
    app_version: str = ""
    build: str = ""  # changes whenever the app is replaced on this device
    model: str = ""
    system: str = ""
    app_is_running: bool = False
    is_instant: bool = False  # its screens change at once, so there is nothing to wait for
    waits: Mapping[str, int] = field(default_factory=dict)  # its own defaults for [settle]


@dataclass(frozen=True, slots=True)
class Problem:
    """A crash, a freeze or another failure of the app under test."""

    kind: str
    error: str
    trace: str
    cause: tuple[str, ...]  # equal for two occurrences of one fault
    is_fault: bool = True  # or else the app goes on working, and only says that something failed
    log: str = ""  # the app's last lines, which the engine adds

    @property
    def fingerprint(self) -> str:
        return digest(self.cause)


class Device(Protocol):
    """A device with one app under test.

    Every call has a deadline and raises a `DeviceError` when it fails. No call repeats an action.
    """

    info: DeviceInfo

    def snapshot(self) -> Snapshot:
        """The screen as it is now, settled or not."""

    def screenshot(self) -> bytes | None:
        """A JPEG picture, or None where the device withholds it."""

    def locate(self, node: Node) -> Rect | None:
        """Where a node of the latest snapshot is now, or None if it cannot be found."""

    def click(self, node: Node, point: Point) -> bool:
        """Click a node at this point. False means that the click certainly did not land."""

    def gesture(self, path: Sequence[Point], ms: int) -> None:
        """Put a finger down, move it along the path over `ms` milliseconds, and lift it."""

    def set_text(self, node: Node, text: str) -> bool:
        """Replace a field's text. False means that the field could not be found or refused."""

    def key(self, name: str) -> None:
        """Press a key such as `back`, `enter`, `tab` or `control+a`.

        `wake` turns the screen on, and lifts a lock that has no secret.
        """

    def launch(self) -> None:
        """Bring the app to the front, starting it if need be."""

    def stop(self) -> None:
        """End the app's processes."""

    def problems(self) -> list[Problem]:
        """What went wrong in the app since the last call.

        When the latest snapshot failed or did not show the app, this is complete up to now.
        """

    def bookmark(self) -> str:
        """How far `problems` has got, for a later `DeviceRequest`. It answers at once."""

    def close(self) -> None:
        """Leave the device as it was found."""


def is_app_file(app: str) -> bool:
    """Whether APP is something to install, and not a package or a URL."""
    is_archive = app.lower().endswith((".apk", ".apks", ".apkm", ".xapk"))
    return (is_archive or "/" in app) and "://" not in app


@dataclass(frozen=True)
class DeviceRequest:
    address: str  # what followed the scheme in `--device`
    app: str | None  # None leaves the choice to the device
    settings: Settings
    folder: Path | None = None  # the run's folder, which may not exist yet
    seed: int = 0
    name: str | None = None  # tells it from the others, in a run on several devices
    bookmark: str = ""  # from before a kill: report the problems that came after it
    is_attended: bool = False  # a person is going to use it


@dataclass(frozen=True)
class Scheme:
    """A kind of device, as a plugin offers it."""

    open: Callable[[DeviceRequest], AbstractContextManager[Device]]
    attached: Callable[[Settings], list[str]] = lambda settings: []
    """The addresses that are ready now, for a kind whose devices come and go."""
    portable: Callable[[str], str] = lambda address: address
    """The same address, written so that it holds from any folder."""
    claims: Callable[[str], bool] = lambda app: False
    """Whether this APP, given with no device, is meant for this kind."""


@dataclass(frozen=True, slots=True)
class Check:
    """One assumption, for `tapwalk doctor`."""

    name: str
    run: Callable[[], str]
    """Says what it found. Raises `Caution` to warn, and any `TapwalkError` to fail."""


class Caution(Exception):
    """A check passed, but there is something that the user should know."""


@runtime_checkable
class Typist(Protocol):
    """A device that can type where its tree shows no field."""

    def type_text(self, text: str) -> bool:
        """Type into whatever has the focus. False means that this text cannot be typed."""


@runtime_checkable
class Selecting(Protocol):
    """A device whose screens are web pages."""

    def select(self, css: str) -> Collection[int]:
        """The indexes of the latest snapshot's nodes that a CSS selector fits."""


@runtime_checkable
class Opener(Protocol):
    def open(self, uri: str) -> None:
        """Go to an address within the app. Raises `InputError` if the app does not take it."""


@runtime_checkable
class Clearable(Protocol):
    def clear_data(self) -> None:
        """End the app, and delete all that it has stored."""


@runtime_checkable
class Logging(Protocol):
    def log(self) -> list[str]:
        """What the app has logged since the last call, be its process alive or not."""


@runtime_checkable
class Toasting(Protocol):
    def toasts(self) -> list[str]:
        """The passing messages since the last call, which no snapshot holds."""


@dataclass(frozen=True, slots=True)
class Vitals:
    battery_percent: float | None = None
    temperature_c: float | None = None


@runtime_checkable
class Monitored(Protocol):
    def vitals(self) -> Vitals: ...


@dataclass(frozen=True, slots=True)
class Deed:
    """One thing that a person did."""

    kind: Literal["tap", "long_tap", "type", "choose", "scroll", "key", "back", "open"]
    shown: Snapshot  # just before it
    node: Node | None = None
    box: Rect | None = None  # where it was done, if the device does not know the node
    text: str | None = None  # all that a field now holds; an option, key, direction or address
    is_secret: bool = False
    picture: bytes | None = None  # for OCR to read the box


@runtime_checkable
class Recordable(Protocol):
    def deeds(self, stop: Event, on_ready: Callable[[], object]) -> Iterator[Deed]:
        """Start the app afresh, call `on_ready`, and give each deed until `stop` is set."""


@runtime_checkable
class Checkable(Protocol):
    """A device that can test what its driver assumes of it, harmlessly."""

    def checks(self) -> Iterable[Check]: ...
