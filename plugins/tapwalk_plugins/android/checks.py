"""Checks for `tapwalk doctor` that test the driver's assumptions about adb and the phone.

None of them touches the screen, presses a key that does anything, or starts an app.
"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator
from importlib.metadata import version
from typing import TYPE_CHECKING

import adbutils

from tapwalk.api import Caution, Check, Snapshot, TapwalkError
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.logcat import parse_lines
from tapwalk_plugins.android.packages import find_app, find_home
from tapwalk_plugins.android.preparation import TAGS_WITH_TYPED_TEXT
from tapwalk_plugins.android.server import PORT, AutomationServer

if TYPE_CHECKING:
    from tapwalk_plugins.android.device import AndroidDevice

_API_LEVELS = range(24, 37)
_KEYCODE_UNKNOWN = 0


def adb_program() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("adbutils", "uiautomator2"))
    try:
        command = [adbutils.adb_path(), "version"]
        printed = subprocess.run(command, capture_output=True, text=True, timeout=20, check=True)
    except (adbutils.AdbError, OSError, subprocess.SubprocessError) as error:
        raise TapwalkError(
            f"no working adb: {error}. Install it (apt install adb, or brew install "
            "android-platform-tools)."
        ) from error
    return f"{' '.join(printed.stdout.splitlines()[:2])}; {libraries}"


class PhoneChecks:
    """The checks for one phone. Run them in order, because later ones use an earlier one's dump."""

    def __init__(self, device: AndroidDevice, link: Link) -> None:
        self._device = device
        self._link = link
        self._seen = Snapshot(None)

    def all(self) -> Iterator[Check]:
        yield Check("Android version", self._version)
        yield Check("shell", self._shell)
        yield Check("package manager", self._packages)
        yield Check("automation server starts", self._start)
        yield Check("dump", self._dump)
        yield Check("foreground activity", self._activity)
        yield Check("a node is found again", self._locate)
        yield Check("input is accepted", self._input)
        yield Check("screenshot", self._screenshot)
        yield Check("log", self._log)
        yield Check("typed text is not logged", self._silence)
        yield Check("accessibility services", self._accessibility)
        yield Check("stay-awake setting", self._stay_awake)
        yield Check("screen lock", self._lock)
        yield Check("network", self._network)

    def _version(self) -> str:
        level = self._link.shell("getprop ro.build.version.sdk").strip()
        found = f"{self._device.info.model}, {self._device.info.system} (API {level})"
        if not level.isdecimal() or int(level) not in _API_LEVELS:
            raise Caution(f"{found}; the driver is written for Android 7 to 16")
        return found

    def _shell(self) -> str:
        _require(
            self._link.shell("echo one two | grep two").strip() == "one two", "grep is missing"
        )
        return "pipes and grep work"

    def _packages(self) -> str:
        if self._device.info.app:
            app = find_app(self._link, self._device.info.app)
            declared = len(self._device.info.activities) or "an unknown number of"
            return f"{app.component}, version {app.version}, with {declared} activities"
        if home := find_home(self._link):
            return f"the launcher is {home}"
        raise Caution("no default launcher is set, so leaving the app costs three extra BACKs")

    def _start(self) -> str:
        self._device.snapshot()
        return "pushed and running"

    def _dump(self) -> str:
        dumps = (self._device.snapshot() for _ in range(3))  # a dump can be empty, so retry
        self._seen = next((dump for dump in dumps if dump.front), self._seen)
        if self._seen.front is None:
            raise TapwalkError("three dumps were empty. Is the screen on?")
        others = ", ".join(window.kind for window in self._seen.overlays) or "nothing"
        return f"{len(self._seen.nodes)} nodes of {self._seen.front.package}, under {others}"

    def _activity(self) -> str:
        _require(bool(self._seen.activity), "dumpsys window names no focused activity")
        return self._seen.activity

    def _locate(self) -> str:
        controls = [node for node in self._seen.nodes if node.takes_touch][:5]
        if not controls:
            raise Caution("the screen has no control to look for")
        found = sum(self._device.locate(node) == node.bounds for node in controls)
        if found < len(controls):
            raise Caution(f"{found} of {len(controls)}; the rest would use the gesture fallback")
        return f"{found} of {len(controls)}, at the bounds in the dump"

    def _input(self) -> str:
        was_injected = AutomationServer(self._link).call("pressKeyCode", _KEYCODE_UNKNOWN)
        _require(was_injected is True, "Android did not take a key")
        return "a key that does nothing was injected"

    def _screenshot(self) -> str:
        picture = self._device.screenshot()
        if picture is None:
            raise Caution("the phone gave no screenshot, as it does for a secure window")
        _require(picture.startswith(b"\xff\xd8"), "it is not a JPEG picture")
        return f"{len(picture) // 1000} kB"

    def _log(self) -> str:
        clock = self._link.shell("date '+%m-%d %H:%M:%S.000'").strip()
        _require(bool(re.fullmatch(r"[\d:. -]{18}", clock)), f"date printed {clock[:60]!r}")
        lines = parse_lines(self._link.shell("logcat -b crash -b system -v threadtime -d -T 50"))
        if not lines:
            raise Caution("it is empty. If logging is off in Developer options, crashes are missed")
        return f"{len(lines)} recent lines were understood"

    def _silence(self) -> str:
        levels = self._link.shell("; ".join(f"getprop log.tag.{t}" for t in TAGS_WITH_TYPED_TEXT))
        if levels.split() != ["S"] * len(TAGS_WITH_TYPED_TEXT):
            raise Caution("the phone will not silence its log, so typed passwords can appear there")
        return f"{', '.join(TAGS_WITH_TYPED_TEXT)} are silenced for now"

    def _accessibility(self) -> str:
        enabled = self._link.shell("settings get secure enabled_accessibility_services")
        if packages := re.findall(r"([\w.]+)/", enabled):
            raise Caution(f"Android suspends these while a run lasts: {', '.join(packages)}")
        return "none is on"

    def _stay_awake(self) -> str:
        value = self._link.shell("settings get global stay_on_while_plugged_in").strip()
        if value != "7":
            raise Caution("it cannot be changed over adb. Switch it on in Developer options")
        return "set for now, and put back at the end"

    def _lock(self) -> str:
        if re.search(r"\bshowing=true", self._link.shell("dumpsys window policy")):
            raise Caution("the phone is locked. A run can wake it, but cannot enter a PIN")
        return "unlocked"

    def _network(self) -> str:
        raise Caution(
            f"while a run lasts, the automation server listens on the phone's port {PORT} with no "
            "password, and gives a shell to anyone on the phone's network"
        )


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise TapwalkError(otherwise)
