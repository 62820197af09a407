"""The `Device` implementation for an Android phone."""

from __future__ import annotations

import base64
import re
import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from threading import Event, Lock

from tapwalk.api import (
    Check,
    Deed,
    DeviceError,
    DeviceInfo,
    DeviceTimeout,
    InputError,
    Node,
    Point,
    Problem,
    Rect,
    Sample,
    Snapshot,
    Verb,
    Vitals,
)
from tapwalk_plugins.android import flutter
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.app_log import AppLog
from tapwalk_plugins.android.background import kill_in_background, wait_until_stopped
from tapwalk_plugins.android.battery import parse_vitals
from tapwalk_plugins.android.checks import PhoneChecks
from tapwalk_plugins.android.conditions import Conditions
from tapwalk_plugins.android.focus import Focus
from tapwalk_plugins.android.heads_up import HeadsUpWatch
from tapwalk_plugins.android.injection import inject
from tapwalk_plugins.android.install import reason_in
from tapwalk_plugins.android.keys import key_code
from tapwalk_plugins.android.mapping import Mapping
from tapwalk_plugins.android.packages import LAUNCHER_INTENT, App, find_home
from tapwalk_plugins.android.preparation import prepare
from tapwalk_plugins.android.reader import ScreenReader
from tapwalk_plugins.android.recorder import TouchRecorder
from tapwalk_plugins.android.selector import landmark, selector_for, selector_for_focused
from tapwalk_plugins.android.server import AutomationServer, CallFailed, NodeNotFound
from tapwalk_plugins.android.settings import AndroidSettings
from tapwalk_plugins.android.swipes import swipe_call
from tapwalk_plugins.android.undo import UndoList
from tapwalk_plugins.android.watch import LogWatch
from tapwalk_plugins.android.windows import Scene

_JPEG_QUALITY = 70
_DOTS_AT_ONE_PIXEL_A_DP = 160
# NEW_TASK | RESET_TASK_IF_NEEDED, as a launcher sends them, so a running task resumes unchanged.
_LAUNCH_FLAGS = "0x10200000"
_LIKELIEST_API = 29
_LONGEST_URI = 4000
_RESUME_SECONDS = 10
_START_POLL_SECONDS = 3
_FIRST_API_WITH_QUICK_INPUT = 31  # before it, each `input` command starts a Java process
_QUICK_TAP_MS = 10
_PAUSE_BETWEEN_TAPS_S = 0.05
_LONGEST_DOUBLE_TAP_S = 0.3


class AndroidDevice:
    """Reads and operates one Android phone.

    Dumps, screenshots and touches go through the automation server, which starts on the first read.
    Launching, stopping and reading logs go through the adb shell. Create one with `open_android`.
    """

    disturbances = (
        *(Verb.DOUBLE_TAP, Verb.TAP_AND_BACK, Verb.HOME, Verb.KILL, Verb.RESUME, Verb.ROTATE),
        *(Verb.OFFLINE, Verb.DARK_MODE, Verb.LARGE_FONT, Verb.REVOKE, Verb.SAMPLE_FILES),
    )

    def __init__(
        self,
        link: Link,
        app: App | None,
        settings: AndroidSettings,
        bookmark: str,
        mapping: Mapping | None,
    ) -> None:
        self._link = link
        self._app = app
        self._settings = settings
        properties = dict(re.findall(r"\[(.+?)\]: \[(.*?)\]", link.shell("getprop")))
        level = properties.get("ro.build.version.sdk", "")
        self.info = DeviceInfo(
            address=link.serial,
            app=app.package if app else "",
            app_version=app.version if app else "",
            # Debug builds share one version, so the install time is needed to tell them apart.
            build=f"{app.version}, installed {app.updated}" if app else "",
            model=properties.get("ro.product.model", ""),
            system=f"Android {properties.get('ro.build.version.release', '')}".strip(),
            app_is_running=app is not None and app.is_running,
            shows_hints_as_text=level.isdecimal() and int(level) < 26,
        )
        self._api = int(level) if level.isdecimal() else _LIKELIEST_API
        is_emulator = "1" in (properties.get("ro.kernel.qemu"), properties.get("ro.boot.qemu"))
        self._scene = _scene_of(link, self.info.app, is_emulator=is_emulator)
        self._latest = Snapshot(None)
        self._log = LogWatch(link, self.info.app, bookmark, mapping)
        self._app_log = AppLog(link, self.info.app, self._log.since, mapping)
        self._may_have_toasted = False  # whether the app was in front since the last `toasts`
        self._server = AutomationServer(link)
        self._reviving = Lock()
        self._reader = ScreenReader(link, self._server, self._revive, self._api)
        self._heads_up = HeadsUpWatch()
        self.offer_file(None)
        self._undo = UndoList(link)
        self._conditions = Conditions(
            link, self._undo, self.info.app, self._api, is_emulator=is_emulator
        )

    @property
    def rotation(self) -> int:
        """The quarter turns of the display in the latest dump."""
        return self._reader.rotation

    def snapshot(self) -> Snapshot:
        self._latest = Snapshot(None)
        scene = replace(self._scene, has_samples=Verb.SAMPLE_FILES in self._conditions)
        self._latest = self._heads_up.review(self._reader.read(scene))
        self._may_have_toasted |= self._latest.in_app
        return self._latest

    def screenshot(self) -> bytes | None:
        self._revive()
        encoded = self._server.call("takeScreenshot", 1, _JPEG_QUALITY)
        try:
            return base64.b64decode(encoded) if encoded else None
        except ValueError as error:
            raise DeviceError("The phone sent a screenshot that cannot be read") from error

    def locate(self, node: Node) -> Rect | None:
        self._revive()
        mark = landmark(node)
        try:
            found = self._server.call("objInfo", self._selector(mark))
        except CallFailed:
            return None
        places = [Rect(**found[key]) for key in ("visibleBounds", "bounds") if found.get(key)]
        if not places or mark.bounds in places:
            return node.bounds if places else None
        # Assume that the control has moved by the same distance as its landmark.
        across, down = places[0].left - mark.bounds.left, places[0].top - mark.bounds.top
        left, top, right, bottom = node.bounds
        moved = Rect(left + across, top + down, right + across, bottom + down)
        return places[0] if mark is node else moved

    def click(self, node: Node, point: Point) -> bool:
        # The server can click a node only by touching the screen.
        self._heads_up.note_input(point)
        self._has_picked_file |= any(part.text.startswith(Sample.STEM) for part in node.walk())
        return bool(self._server.call("click", *point))

    def gesture(self, path: Sequence[Point], ms: int) -> None:
        start, end = path[0], path[-1]
        self._heads_up.note_input(start)
        if start == end:
            self._server.call("click", *start, ms)
        else:
            method, params = swipe_call(start, end, ms, self._latest)
            self._server.call(method, *params)

    def set_text(self, node: Node, text: str) -> bool:
        try:
            if not flutter.needs_focus(node):
                selector = self._selector(node)
            elif focused := flutter.focus(self, node, self._latest):
                selector = selector_for_focused(focused)
            else:
                return False
            return bool(self._server.call("setText", selector, text))
        except NodeNotFound:
            return False

    def type_text(self, text: str) -> bool:
        # `input` knows only the keys of a US keyboard, and reads %s as a space.
        if not (text.isascii() and text.isprintable()) or "%s" in text:
            return False
        command = f"input text {shlex.quote(text.replace(' ', '%s'))}"
        return not inject(self._link, command, name="input text").strip()

    def offer_file(self, file: Sample | None) -> None:
        self._upload, self._has_picked_file = file, False

    def has_handed_over_file(self) -> bool:
        return self._has_picked_file and self._latest.in_app

    def key(self, name: str) -> None:
        self._heads_up.note_input()
        if name == "wake":
            lift = "wm dismiss-keyguard; cmd statusbar collapse"
            inject(self._link, f"input keyevent KEYCODE_WAKEUP; {lift}")
        else:
            self._server.call("pressKeyCode", *key_code(name))

    def launch(self) -> None:
        self._start(self._settings.launch_timeout_s)

    def disturb(self, verb: Verb) -> None:
        conditions = self._conditions
        match verb:
            case Verb.HOME:
                self.key("home")
                wait_until_stopped(self._link, self.info.app)
            case Verb.KILL:
                kill_in_background(self._link, self.info.app)
            case Verb.RESUME:
                with suppress(DeviceTimeout):  # settling decides whether it has come back
                    self._start(_RESUME_SECONDS)
            case Verb.ROTATE:
                conditions.rotate(self.rotation)
            case Verb.OFFLINE:
                conditions.go_offline()
            case Verb.DARK_MODE:
                conditions.darken()
            case Verb.LARGE_FONT:
                conditions.enlarge_font()
            case Verb.REVOKE:
                conditions.revoke()
            case Verb.SAMPLE_FILES:
                conditions.bring_samples(self._upload)

    def undo(self, verb: Verb) -> None:
        self._conditions.end(verb)

    def double_tap(self, node: Node, point: Point) -> bool:
        if self._api < _FIRST_API_WITH_QUICK_INPUT:
            self._server.call("click", *point, _QUICK_TAP_MS)
            lifted_at = time.monotonic()
            time.sleep(_PAUSE_BETWEEN_TAPS_S)
            self._server.call("click", *point, _QUICK_TAP_MS)
            return time.monotonic() - lifted_at <= _LONGEST_DOUBLE_TAP_S
        # Unlike the server's touches, these do not wait for the animation that the first starts.
        tap = f"input tap {point.x} {point.y}; date +%s.%N"
        lifts = re.findall(r"^\d+\.\d+", inject(self._link, f"{tap}; {tap}"), re.MULTILINE)
        return len(lifts) == 2 and float(lifts[1]) - float(lifts[0]) <= _LONGEST_DOUBLE_TAP_S

    def tap_and_back(self, node: Node, point: Point) -> None:
        inject(self._link, f"input tap {point.x} {point.y}; input keyevent KEYCODE_BACK")

    def _start(self, timeout: float) -> None:
        component = shlex.quote(self._app.component if self._app else "")
        answer = self._am_start(f"{LAUNCHER_INTENT} -f {_LAUNCH_FLAGS} -n {component}", timeout)
        # am exits with 0 even when it fails.
        if failure := re.search(
            r"^Error: .*|.*SecurityException.*|.*Can't find service.*", answer, re.MULTILINE
        ):
            raise DeviceError(f"Android would not start {self.info.app}: {failure[0].strip()}")
        self._conditions.keep_rotation()

    def _am_start(self, intent: str, timeout: float) -> str:
        """Start an activity, and return what `am` has printed once there is a window to look at.

        `am` itself can wait for ever, as it does if the activity only forwards to another.
        """
        self._heads_up.note_input()
        with self._link.open(f"shell:am start -W {intent}", timeout, name="am start") as am:
            while not am.ends_within(_START_POLL_SECONDS):
                has_begun = b"Starting:" in am.received  # until then, hanging up would cancel it
                if has_begun and Focus.parse(self._link.shell(Focus.command(self._api))).window:
                    break
            return am.received.decode(errors="replace")

    def open(self, uri: str) -> None:
        """Open a deep link in the app.

        Error messages never quote the link or am's echo of it, because any part of it can be a
        token.
        """
        if not uri.isprintable() or len(uri.encode()) > _LONGEST_URI:
            raise InputError(f"a link is one line of at most {_LONGEST_URI:,} bytes")
        app = self.info.app
        intent = f"-a android.intent.action.VIEW -d {shlex.quote(uri)} -p {shlex.quote(app)}"
        answer = self._am_start(intent, self._settings.launch_timeout_s)
        answer = re.sub(r"Intent \{.*\}", "", answer)
        if "unable to resolve" in answer:
            raise InputError(f"{app} has no activity that takes this link")
        if "SecurityException" in answer:
            raise InputError(f"{app} does not let other apps open this link")
        if failure := re.search(r"^Error: .*|.*Can't find service.*", answer, re.MULTILINE):
            raise DeviceError(f"Android would not open a link in {app}: {failure[0].strip()}")

    def clear_data(self) -> None:
        command = (
            f"pm clear --user {self._app.user if self._app else 0} {shlex.quote(self.info.app)}"
        )
        answer = self._link.shell(command, self._settings.launch_timeout_s)
        if "Can't find service" in answer:
            raise DeviceError(f"{self.info.address} is still booting")
        if not re.search(r"^Success", answer, re.MULTILINE):
            reason = reason_in(answer)
            raise InputError(f"The phone refused to clear the data of {self.info.app}: {reason}")

    def stop(self) -> None:
        self._link.shell(f"am force-stop {shlex.quote(self.info.app)}")

    def problems(self) -> list[Problem]:
        return self._log.problems(look_closely=not self._latest.in_app)

    def log(self) -> list[str]:
        return self._app_log.read()

    def toasts(self) -> list[str]:
        """Return the toast that the app has shown since the last call, if there is one.

        The server keeps only the newest toast and does not say which app showed it. A toast is
        attributed to the app if the app has been in front since the last call.
        """
        toast = self._server.call("getLastToast") if self._server.is_sound else None
        if toast is not None:
            self._server.call("clearLastToast")
        is_apps, self._may_have_toasted = self._may_have_toasted, self._latest.in_app
        return [str(toast)] if toast and is_apps else []

    def takes_concurrent_reads(self) -> bool:
        """Each call has a stream of its own, and the server has a thread for each stream."""
        return self._server.is_sound

    def vitals(self) -> Vitals:
        return parse_vitals(self._link.shell("dumpsys battery"))

    def bookmark(self) -> str:
        return self._log.since

    def close(self) -> None:
        self._log.close()
        self._server.stop()
        self._conditions.close()

    def deeds(self, stop: Event, on_ready: Callable[[], object]) -> Iterator[Deed]:
        self._recorder = TouchRecorder(self, self._link)
        self.key("wake")
        self.stop()
        self.launch()
        return self._recorder.deeds(stop, on_ready)

    def recording_paused(self) -> AbstractContextManager[None]:
        return self._recorder.paused()

    def checks(self) -> Iterable[Check]:
        return PhoneChecks(self, self._link).all()

    def _revive(self) -> None:
        """Start or restart the automation server if it is not working.

        Every method that reads the screen calls this first, because a caller may retry that one
        method until it succeeds.
        """
        with self._reviving:
            if not self._server.is_sound:
                prepare(self._link, self._undo)
                self._server.restart()

    def _selector(self, node: Node) -> dict[str, object]:
        if self._latest.front is None:
            raise NodeNotFound("nothing is on screen")
        return selector_for(node, self._latest.front)


def _scene_of(link: Link, app: str, *, is_emulator: bool) -> Scene:
    answer = link.shell("wm size; wm density; settings get secure enabled_input_methods")
    sizes = re.findall(r"size: (\d+)x(\d+)", answer)  # an override comes last in each
    dots = re.findall(r"density: ([1-9]\d*)", answer)
    return Scene(
        app=app or None,
        home=find_home(link),
        keyboards=frozenset(re.findall(r"([\w.]+)/", answer)),
        size=(int(sizes[-1][0]), int(sizes[-1][1])) if sizes else None,
        density=int(dots[-1]) / _DOTS_AT_ONE_PIXEL_A_DP if dots else None,
        is_emulator=is_emulator,
    )
