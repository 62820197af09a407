"""The life cycle of the hosted app: launch, stop, timers, crashes and freezes."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from tapwalk_plugins.phone.system import traces
from tapwalk_plugins.phone.system.apk import build_apk
from tapwalk_plugins.phone.system.dialogs import anr_dialog, crash_dialog
from tapwalk_plugins.phone.system.log import SYSTEM_SERVER_PID, ZONE, now
from tapwalk_plugins.phone.system.program import Program

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.phone import Phone

ANR_SECONDS = 5
_REPEAT_CRASH_SECONDS = 120
_STOP_SECONDS = 0.6
_FIRST_API_THAT_ASKS = 23
# Fixed, so that every fresh phone has the same build of its app.
_FACTORY_INSTALL = datetime(2024, 1, 15, 9, 30, tzinfo=ZONE)


class AppProcess:
    """The system's view of the hosted app: whether it is installed, running, in front or frozen.

    What the app shows is up to its `Program`. `pid` is None while the app is not running.
    """

    def __init__(self, phone: Phone, program: Program, *, installed: bool) -> None:
        self.phone = phone
        self.program = program
        self.manifest = program.manifest
        self.installed_at = self.updated_at = _FACTORY_INSTALL if installed else None
        self.splits: Sequence[str] = ()
        self.granted: set[str] = set()
        self.pid: int | None = None
        self.in_front = False
        self.has_task = False
        """Whether it has screens to return to. They can outlive its process."""
        self._stopped_at = math.inf
        self._frozen_until = 0.0
        self._shows_anr_dialog = True
        self._is_input_waiting = False
        self._is_reviewed = False
        self.is_under_review = False
        """Whether the page that reviews its permissions is showing in its place."""
        self._last_crash = -math.inf
        self._timers: set[asyncio.TimerHandle] = set()
        self._after_dump: list[Callable[[], object]] = []
        phone.files.preload(self.apk_path, build_apk(self.manifest))

    @property
    def frozen(self) -> bool:
        return time.monotonic() < self._frozen_until

    @property
    def is_stopped(self) -> bool:
        """Whether it has been in the background for long enough to have saved its state."""
        return bool(self.pid) and not self.in_front and time.monotonic() >= self._stopped_at

    @property
    def permissions(self) -> frozenset[str]:
        """The permissions that it has declared or has been granted."""
        return self.manifest.permissions | self.granted

    @property
    def apk_path(self) -> str:
        return f"/data/app/~~c3Bz==/{self.manifest.package}-1/base.apk"

    def install(self, splits: Sequence[str]) -> None:
        self.splits = splits
        # dumpsys shows whole seconds, and two installs must differ however quick they are.
        self.updated_at = max(now(), (self.updated_at or _FACTORY_INSTALL) + timedelta(seconds=1))
        self.installed_at = self.installed_at or self.updated_at

    def launch(self, uri: str = "") -> None:
        target = self.manifest.target_api or self.phone.api
        if target < _FIRST_API_THAT_ASKS and self.phone.api >= 29 and not self._is_reviewed:
            self.is_under_review = True
            return
        self.in_front = True
        if self.pid:
            self.program.resume(uri)
            return
        self.pid = self.phone.new_pid()
        self._log(f"Start proc {self.pid}:{self.manifest.package}/u0a217 for top-activity")
        had_task, self.has_task = self.has_task, True
        if had_task:
            self.program.restore(uri)
        else:
            self.program.start(self, uri)

    def accept_review(self) -> None:
        self._is_reviewed, self.is_under_review = True, False
        self.granted |= self.manifest.permissions
        self.launch()

    def leave(self) -> None:
        """Move the app to the background, so that the launcher shows. The process keeps running."""
        if self.in_front:
            self._stopped_at = time.monotonic() + (0 if self.phone.pace.instant else _STOP_SECONDS)
        self.in_front = self.is_under_review = False

    def evict(self) -> None:
        """End the process as the system does. Its screens are kept only if it had saved them."""
        has_saved = self.is_stopped
        self.kill()
        self.has_task = has_saved

    def kill(self) -> None:
        if self.pid:
            self._log(f"Process {self.manifest.package} (pid {self.pid}) has died")
        self.pid = None
        self.in_front = self.has_task = self.is_under_review = self._is_input_waiting = False
        self.phone.input.forget_tap()
        self._frozen_until = 0
        self._after_dump.clear()
        while self._timers:
            self._timers.pop().cancel()
        self.phone.desktop.dialog = None

    def wipe(self) -> None:
        self.kill()
        self.granted.clear()
        self._is_reviewed = False
        self.program.wipe()

    def later(self, seconds: float, act: Callable[[], object], *, real_time: bool = False) -> None:
        """Call `act` after `seconds`, as something that the app does by itself.

        At the instant pace the wait lasts for one dump instead, unless `real_time` is set.
        """
        if self.phone.pace.instant and not real_time:
            self._after_dump.append(act)
            return

        def fire() -> None:
            self._timers.discard(timer)
            self._act_alone(act)

        timer = asyncio.get_running_loop().call_later(seconds, fire)
        self._timers.add(timer)

    def dumped(self) -> None:
        if self.phone.pace.instant:  # A dump stands for the passing of time.
            self.phone.input.forget_tap()
        due, self._after_dump = self._after_dump, []
        for act in due:
            if self.pid:
                self._act_alone(act)

    def crash(
        self, error: str, *, native: bool = False, suffix: str = "", frames: Sequence[str] = ()
    ) -> None:
        """Crash the app or, given a `suffix`, only that secondary process, so the app survives."""
        assert self.pid
        name = self.manifest.package + suffix
        pid = self.phone.new_pid() if suffix else self.pid
        if native:
            traces.log_native_crash(self.phone.log, name, pid, error, self.phone.api)
        else:
            traces.log_java_crash(self.phone.log, name, pid, error, frames)
        self.phone.note(to="crash", error=error)
        if suffix:
            self.phone.note(process=name)
            return
        self.kill()
        repeated = time.monotonic() - self._last_crash < _REPEAT_CRASH_SECONDS
        self._last_crash = time.monotonic()
        if (repeated or self.phone.api < 28) and not self._dialogs_hidden:
            self.phone.desktop.dialog = crash_dialog(self, repeated=repeated)

    def write_log(self, level: str, tag: str, text: str) -> None:
        assert self.pid
        self.phone.log.write("main", self.pid, level, tag, text)

    def freeze(self, seconds: float, *, dialog: bool = True) -> None:
        """Block the main thread. The system does not notice until an input has to wait."""
        self._frozen_until = time.monotonic() + seconds
        self._shows_anr_dialog = dialog
        if seconds > ANR_SECONDS:
            self.phone.note(to="anr")

    def keep_input_waiting(self) -> None:
        """Take an input that cannot be delivered. The instant pace skips a wait that must fail."""
        if self.phone.pace.instant and self._frozen_until - time.monotonic() > ANR_SECONDS:
            self.declare_anr(dialog=self._shows_anr_dialog)
        else:
            self.watch_for_anr()

    def watch_for_anr(self) -> None:
        """Declare an ANR if the app is still frozen after `ANR_SECONDS`."""

        def check() -> None:
            self._is_input_waiting = False
            if self.frozen:
                self.declare_anr(dialog=self._shows_anr_dialog)

        if not self._is_input_waiting:
            self._is_input_waiting = True
            self.later(ANR_SECONDS, check, real_time=True)

    def declare_anr(self, *, dialog: bool = True) -> None:
        assert self.pid
        activity = self.program.window().activity
        traces.log_anr(self.phone.log, self.manifest.package, self.pid, activity)
        if self._dialogs_hidden:
            self.kill()
        elif dialog:
            self.phone.desktop.dialog = anr_dialog(self)

    @property
    def _dialogs_hidden(self) -> bool:
        return self.phone.settings["global"].get("hide_error_dialogs") == "1"

    def _act_alone(self, act: Callable[[], object]) -> None:
        with self.phone.event("then", only_if_noticed=True):
            act()

    def _log(self, text: str) -> None:
        self.phone.log.write("system", SYSTEM_SERVER_PID, "I", "ActivityManager", text)
