"""The Device protocol, and what a plugin is given to open a device with."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Literal, Protocol, runtime_checkable

from tapwalk.device.samples import Sample
from tapwalk.ui.action import Verb
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest

if TYPE_CHECKING:
    from tapwalk.settings.loader import Settings


@dataclass(frozen=True, slots=True)
class DeviceInfo:
    """What a device says about itself and its app once it is open.

    - `address`: what `--device` must be to reach this device again.
    - `app`, `app_version`: the package or URL under test, and its version.
    - `build`: a text that changes whenever the app is replaced on this device.
    - `model`, `system`: for the report, such as "Pixel 8" and "Android 14".
    - `app_is_running`: whether the app was already running when the device was opened.
    - `is_instant`: True if screens change at once, so that there is nothing to wait for.
    - `is_disposable`: True if the app began this run with no data, so that clearing it loses
      nothing of the user's.
    - `shows_hints_as_text`: True if an empty field seems to hold its hint, as before Android 8.
    - `keeps_data`: False for a recording, which cannot keep what is saved, whatever its app did.
    - `secrets`: texts that the device uses to get into the app, which the run must mask.
    - `activities`: the full names of the activities that the app declares, if they are known.
    - `waits`: the device's own defaults for the `[settle]` settings.
    """

    address: str
    app: str
    app_version: str = ""
    build: str = ""
    model: str = ""
    system: str = ""
    app_is_running: bool = False
    is_instant: bool = False
    waits: Mapping[str, int] = field(default_factory=dict)
    is_disposable: bool = False
    shows_hints_as_text: bool = False
    keeps_data: bool = True
    secrets: tuple[str, ...] = field(default=(), repr=False)
    activities: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Problem:
    """One occurrence of a crash, a freeze or another failure of the app under test.

    - `kind`: a short word, such as "crash" or "anr".
    - `error`, `trace`: one line that says what went wrong, and the details.
    - `cause`: texts that are equal for two occurrences of one bug. They make its `fingerprint`.
    - `is_fault`: True if the app stopped working, and False if it only showed that something
      failed.
    - `group`: if given, problems that share it are one finding even if their causes differ.
    - `is_vague`: True if `cause` cannot tell two bugs apart, as with a bare HTTP 500. Each kind of
      odd input that provokes it is then a finding of its own.
    - `proof`: steps to end the finding's flow with. The last fails while the bug is there.
    - `site`: where in this build it was thrown, such as line numbers. It tells apart two bugs that
      have one `cause`, and is no part of any fingerprint.

    The engine adds the rest.

    - `log`: the app's last lines.
    - `oracle`: the name of the oracle that reported it. It then counts only once it is replayed.
    - `odd_input`: for a vague problem, a phrase such as "Name is empty".
    """

    kind: str
    error: str
    trace: str
    cause: tuple[str, ...]
    is_fault: bool = True
    log: str = ""
    group: tuple[str, ...] = ()
    is_vague: bool = False
    proof: tuple[dict[str, object], ...] = field(default=(), hash=False)
    oracle: str = ""
    odd_input: str = ""
    site: str = ""

    @property
    def fingerprint(self) -> str:
        return digest(self.cause)


class Device(Protocol):
    """A phone or a browser with one app under test. `info` describes both.

    Every call has a deadline and raises a `DeviceError` when it fails. No call repeats an action. A
    device may also have the methods of the optional protocols in this module.
    """

    info: DeviceInfo

    def snapshot(self) -> Snapshot:
        """Return the screen as it is now, settled or not."""

    def screenshot(self) -> bytes | None:
        """Return a JPEG picture, or None if the device withholds it."""

    def locate(self, node: Node) -> Rect | None:
        """Return where a node of the latest snapshot is now, or None if it cannot be found."""

    def click(self, node: Node, point: Point) -> bool:
        """Click a node at this point. False means that the click certainly did not land."""

    def gesture(self, path: Sequence[Point], ms: int) -> None:
        """Put a finger down, move it along the path over `ms` milliseconds, and lift it."""

    def set_text(self, node: Node, text: str) -> bool:
        """Replace a field's text. False means that the field could not be found or refused."""

    def key(self, name: str) -> None:
        """Press a key such as `back`, `enter`, `tab` or `control+a`.

        `wake` turns the screen on, lifts a lock that has no secret, and closes the shade.
        """

    def launch(self) -> None:
        """Bring the app to the front, starting it if need be."""

    def stop(self) -> None:
        """End the app's processes."""

    def problems(self) -> list[Problem]:
        """Return what has gone wrong in the app since the last call.

        If the latest snapshot failed or did not show the app, the list must be complete up to now.
        """

    def bookmark(self) -> str:
        """Return how far `problems` has read, for a later `DeviceRequest`. It must not block."""

    def close(self) -> None:
        """Leave the device as it was found."""


def is_app_file(app: str) -> bool:
    """Whether APP is something to install, and not a package or a URL."""
    is_archive = app.lower().endswith((".apk", ".apks", ".apkm", ".xapk"))
    return (is_archive or "/" in app) and "://" not in app


@dataclass(frozen=True)
class DeviceRequest:
    """What a `Scheme` is given to open a device with.

    - `address`: what followed the scheme in `--device`, such as `demo` in `virtual:demo`.
    - `app`: a package, a URL or a file to install. None leaves the choice to the device.
    - `settings`: the run's settings, with the plugin's own table among them.
    - `folder`: the run's folder, which may not exist yet. It is None outside a run.
    - `seed`: for whatever the device does at random.
    - `name`: tells this device from the others, in a run on several.
    - `bookmark`: a value of `Device.bookmark` from before a kill. Report the problems after it.
    - `is_attended`: True if a person is going to use the device, as when recording.
    - `is_resumed`: True if a stored run goes on. It has no need of `DeviceInfo.activities`.
    """

    address: str
    app: str | None
    settings: Settings
    folder: Path | None = None
    seed: int = 0
    name: str | None = None
    bookmark: str = ""
    is_attended: bool = False
    is_resumed: bool = False


@dataclass(frozen=True)
class Scheme:
    """A kind of device, as a plugin offers it under a prefix of `--device`.

    - `open`: opens a device for a `DeviceRequest`, and closes it when the context ends.
    - `attached`: lists the addresses that are ready now, for a kind whose devices come and go.
    - `portable`: rewrites an address so that it works from any folder.
    - `claims`: says whether an APP that was given with no device is meant for this kind.
    - `reconnect`: tries to bring back an address that is wanted but not attached.
    - `check_address`, `check_app`: raise `InputError` for an address that this kind cannot have,
      and for an app that it cannot run. The daemon calls them before it queues a job.
    """

    open: Callable[[DeviceRequest], AbstractContextManager[Device]]
    attached: Callable[[Settings], list[str]] = lambda settings: []
    portable: Callable[[str], str] = lambda address: address
    claims: Callable[[str], bool] = lambda app: False
    reconnect: Callable[[Settings, str], None] = lambda settings, address: None
    check_address: Callable[[str], None] = lambda address: None
    check_app: Callable[[DeviceRequest], None] = lambda request: None


@dataclass(frozen=True, slots=True)
class Check:
    """One test that `tapwalk doctor` runs, under its `name`.

    `run` returns what it found. It raises `Caution` to warn, and any `TapwalkError` to fail.
    """

    name: str
    run: Callable[[], str]


class Caution(Exception):
    """Raised by a `Check` that passed, but found something that the user should know."""


@runtime_checkable
class Typist(Protocol):
    """A device that can type where its tree shows no field."""

    def type_text(self, text: str) -> bool:
        """Type into whatever has the focus. False means that this text cannot be typed."""


@runtime_checkable
class KeyTyping(Protocol):
    """A device that can type into a field as a person does. Some fields hear nothing else."""

    def press_keys(self, node: Node, text: str) -> bool:
        """Replace a field's text, one key at a time. False is as for `set_text`."""


@runtime_checkable
class Uploading(Protocol):
    """A device that can answer a file chooser with a flow's own file."""

    def offer_file(self, file: Sample | None) -> None:
        """Have the condition `sample_files` bring this file or, given None, the samples again."""

    def has_handed_over_file(self) -> bool:
        """Whether a chooser has taken the file since it was offered."""


@runtime_checkable
class Selecting(Protocol):
    """A device whose screens are web pages."""

    def select(self, css: str) -> Collection[int]:
        """Return the indexes of the latest snapshot's nodes that a CSS selector matches."""


@runtime_checkable
class Pointing(Protocol):
    """A device with a mouse. On any other, a drag is a slow `gesture`."""

    def hover(self, point: Point) -> None:
        """Rest the pointer on a point, until the next click."""

    def drag(self, start: Point, end: Point) -> None:
        """Press the button at one point, and release it at another."""


@runtime_checkable
class Opener(Protocol):
    """A device that can open deep links or addresses."""

    def open(self, uri: str) -> None:
        """Go to an address within the app. Raises `InputError` if the app does not take it."""


@runtime_checkable
class Clearable(Protocol):
    """A device that can reset its app to a fresh install."""

    def clear_data(self) -> None:
        """End the app, and delete all that it has stored."""


@runtime_checkable
class Logging(Protocol):
    """A device that can read its app's log."""

    def log(self) -> list[str]:
        """Return what the app has logged since the last call, even if its process has died."""


@runtime_checkable
class Toasting(Protocol):
    """A device that can report toasts."""

    def toasts(self) -> list[str]:
        """Return the toasts that were shown since the last call. No snapshot holds them."""


@runtime_checkable
class Concurrent(Protocol):
    """A device that can make other reads during a `snapshot`, which saves the time of each."""

    def takes_concurrent_reads(self) -> bool:
        """Whether `screenshot`, `toasts` and `log` may be called now, each on its own thread.

        Such a `screenshot` may still be under way when the next input is sent.
        """


@runtime_checkable
class Disturbable(Protocol):
    """A device that can do what people do to break a screen. `disturbances` lists its verbs.

    Each method raises `InputError`, with the reason, if the device cannot or must not do it. The
    device undoes every condition when it is closed, or when it is next opened after a kill.
    """

    disturbances: Collection[Verb]

    def disturb(self, verb: Verb) -> None:
        """Carry out a disturbance that has no target, or begin a condition."""

    def undo(self, verb: Verb) -> None:
        """End a condition, and leave the device as it was before."""

    def double_tap(self, node: Node, point: Point) -> bool:
        """Tap twice in quick succession. False means that the second tap came too late."""

    def tap_and_back(self, node: Node, point: Point) -> None:
        """Tap, and press BACK without waiting for the tap's effect."""


@dataclass(frozen=True, slots=True)
class FailedRequest:
    """A request to the site itself that was answered with a status from 400 to 499.

    - `method`, `status`: as in HTTP.
    - `place`: its path, with any ids replaced by `*`.
    - `purpose`: what it was for, such as "document", "script", "image" or "fetch".
    - `path`: its path as it was sent, if the device tells that.
    """

    method: str
    place: str
    status: int
    purpose: str
    path: str = field(default="", compare=False)


@runtime_checkable
class Requesting(Protocol):
    """A device that sees its app's requests."""

    def failed_requests(self) -> list[FailedRequest]:
        """Return the requests that have failed since the last call."""


@dataclass(frozen=True, slots=True)
class WritingRequest:
    """A request to the site itself with a `method` such as POST, its `path` and its `status`."""

    method: str
    path: str
    status: int


@runtime_checkable
class Writing(Protocol):
    """A device that sees the requests with which its app writes."""

    def writes(self) -> list[WritingRequest]:
        """Return those that have been answered since the last call."""


@dataclass(frozen=True, slots=True)
class Vitals:
    """A phone's `battery_percent` and `temperature_c`. Either is None if it is not known."""

    battery_percent: float | None = None
    temperature_c: float | None = None


@runtime_checkable
class Monitored(Protocol):
    """A device that reports its battery and temperature, so that a run can pause for them."""

    def vitals(self) -> Vitals: ...


@dataclass(frozen=True, slots=True)
class Deed:
    """One thing that a person did while a flow was being recorded.

    - `kind`: what they did.
    - `shown`: the screen just before they did it.
    - `node`: the control that they used, if the device knows it.
    - `box`: where they did it, if the device does not know the node.
    - `text`: all that a field now holds, or else the option, key, direction or address.
    - `is_secret`: True if the text is a password, which must not be written into the flow.
    - `picture`: a screenshot, for OCR to read the box.
    """

    kind: Literal["tap", "long_tap", "type", "choose", "scroll", "key", "back", "open"]
    shown: Snapshot
    node: Node | None = None
    box: Rect | None = None
    text: str | None = None
    is_secret: bool = False
    picture: bytes | None = None


@runtime_checkable
class Recordable(Protocol):
    """A device that can report what a person does on it."""

    def deeds(self, stop: Event, on_ready: Callable[[], object]) -> Iterator[Deed]:
        """Start the app afresh, call `on_ready`, and yield each deed until `stop` is set."""


@runtime_checkable
class Pausable(Protocol):
    """A `Recordable` device whose `deeds` would also report inputs that tapwalk sends."""

    def recording_paused(self) -> AbstractContextManager[None]:
        """Leave out of `deeds` all that happens within this context. Another thread calls it."""


@runtime_checkable
class Checkable(Protocol):
    """A device that can test what its driver assumes of it, harmlessly."""

    def checks(self) -> Iterable[Check]: ...
