"""Reads the screen, and tells a frozen app from a broken server and from a screen with no dump."""

from __future__ import annotations

import logging
import re
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from tapwalk.api import DeviceError, DeviceTimeout, Node, Owner, Rect, Role, Snapshot
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.dump import DEEPEST, BadDump, parse_dump
from tapwalk_plugins.android.focus import Focus
from tapwalk_plugins.android.server import AutomationServer, CallFailed
from tapwalk_plugins.android.windows import Scene, arrange

log = logging.getLogger(__name__)

FAILING_FOR_GOOD_S = 5
_FAILURES_BEFORE_A_RESTART = 3
_PAUSE_S = 0.1
_STATUS_BAR_DP = 24
_ROTATION = re.compile(r'rotation="([0-3])"')


class _DumpFailed(DeviceError):
    """The server answered, but with no usable dump."""

    def __init__(self, message: str, focus: Focus | None = None) -> None:
        super().__init__(message)
        self.focus = focus  # it is given if what is on the screen may be the cause


class ScreenReader:
    """Takes the dumps of one phone. `revive` restarts the server if it is not sound."""

    def __init__(
        self, link: Link, server: AutomationServer, revive: Callable[[], None], api_level: int
    ) -> None:
        self.rotation = 0  # of the latest dump, in quarter turns
        self._link = link
        self._server = server
        self._revive = revive
        self._ask_focus = f"shell:{Focus.command(api_level)}"
        self._failures = 0  # in a row
        self._give_up_at = 0.0

    def read(self, scene: Scene) -> Snapshot:
        """Return the screen. Dumps that fail are tried again, and then with a new server."""
        while True:
            self._revive()
            if self._failures == _FAILURES_BEFORE_A_RESTART:
                self._give_up_at = time.monotonic() + FAILING_FOR_GOOD_S
            try:
                shown = self._dump(scene)
            except _DumpFailed as failure:
                self._failures += 1
                if self._failures == _FAILURES_BEFORE_A_RESTART:
                    log.info("Restarting the automation server. %s", failure)
                    self._server.is_sound = False
                elif self._failures > _FAILURES_BEFORE_A_RESTART and self._is_out_of_time():
                    return self._without_a_dump(scene, failure)
                time.sleep(_PAUSE_S)
            else:
                self._failures = 0
                return shown

    def _is_out_of_time(self) -> bool:
        return time.monotonic() >= self._give_up_at

    def _dump(self, scene: Scene) -> Snapshot:
        with ExitStack() as streams:
            # A dump does not name the activity, so ask for that in parallel to save time.
            asking = streams.enter_context(self._link.open(self._ask_focus))
            was_slow = False

            def focus() -> Focus:
                return Focus.parse(asking.read_to_end().decode(errors="replace"))

            def send_idle_key() -> None:
                # Android reports a frozen app only once an input has waited for it. `input` waits
                # too, so its answer is never read.
                nonlocal was_slow
                was_slow = True
                if focus().package == scene.app:
                    streams.enter_context(self._link.open("shell:input keyevent KEYCODE_UNKNOWN"))

            try:
                xml = self._server.call(
                    "dumpWindowHierarchy", False, DEEPEST - 1, False, when_slow=send_idle_key
                )
            except CallFailed as error:
                raise _DumpFailed(str(error), focus()) from error
            except DeviceError:
                self._server.is_sound = False
                raise
            focused = focus()
        shown = self._parse(str(xml), replace(scene, component=focused.component))
        is_missing = shown.front is None or shown.front.owner is Owner.FOREIGN
        if was_slow and is_missing and focused.window and focused.package == scene.app:
            raise DeviceTimeout(f"{scene.app} has the focus, but did not answer for its screen")
        return shown

    def _parse(self, xml: str, scene: Scene) -> Snapshot:
        try:
            shown = parse_dump(xml.encode(errors="replace"), scene)
        except BadDump as error:
            raise DeviceError(f"The phone sent a dump that cannot be read: {error}") from error
        front = shown.front
        if front and front.package == "android" and not (front.root.children or shown.overlays):
            raise _DumpFailed("Every dump is one empty node. If that goes on, restart the phone.")
        turned = _ROTATION.search(xml, 0, 200)
        self.rotation = int(turned[1]) if turned else 0
        return shown

    def _without_a_dump(self, scene: Scene, failure: _DumpFailed) -> Snapshot:
        """Return the app's window as one unread node, which the engine may read by sight."""
        focus = failure.focus
        if focus and not focus.window:
            return Snapshot(None)
        if not (focus and scene.size and focus.window.startswith(f"{scene.app}/")):
            self._failures = 0
            raise failure
        is_rotated = self.rotation % 2 == 1
        display = Rect(0, 0, *(scene.size[::-1] if is_rotated else scene.size))
        content = Node(
            "android.view.View",
            display._replace(top=round(_STATUS_BAR_DP * (scene.density or 0))),
            Role.UNREAD,
            description="this screen could not be dumped",
            index=1,
        )
        root = Node("android.widget.FrameLayout", display, children=(content,))
        scene = replace(scene, component=focus.component)
        return arrange([(root, focus.package)], scene, is_rotated=is_rotated)
