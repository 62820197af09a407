"""The process that records for the editor. `Recording` starts it by this module's name.

Its request names the app, the device and the settings, and each later line of its input is a
`Wish`. It sends all the steps after each deed, the screen when that changes, and an answer to each
wish.
"""

from __future__ import annotations

import json
import sys
from base64 import b64encode
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from tapwalk import api
from tapwalk.daemon.child import Parent
from tapwalk.daemon.pages.screen import screen_of
from tapwalk.flows.format import Step
from tapwalk.flows.job import plan_play
from tapwalk.flows.remote import Frame, Wish
from tapwalk.flows.secrets import Secrets
from tapwalk.runs.remote_record import RemoteRecording


class _Editor(Parent):
    """The editor as a `Viewer`."""

    def __init__(self) -> None:
        self.wishes: SimpleQueue[Wish] = SimpleQueue()
        super().__init__()

    def show_steps(self, app: str, steps: list[Step]) -> None:
        self.send(app=app, steps=[step.written() for step in steps])

    def show_frame(self, frame: Frame) -> None:
        self.send(screen=screen_of(frame), picture=b64encode(frame.picture or b"").decode())

    def show_replay(self, number: int, failure: str = "") -> None:
        self.send(replaying=number, failure=failure)

    def answer(self, refusal: str) -> None:
        self.send(answer=refusal)

    def hear(self, message: Any) -> None:
        self.wishes.put(Wish(**message))


def main() -> int:
    editor = _Editor()
    # A daemon that was started before an upgrade sends neither of these.
    request = {"replay": None, "has_window": True, **json.loads(editor.request)}
    try:
        settings = api.default_settings().updated(request["settings"])
        secrets, first = Secrets(settings), None
        if request["replay"]:
            csv = Path(request["csv"]) if request["csv"] else None
            first = plan_play(Path(request["replay"]), csv, request["encoding"], secrets)
        device = api.DeviceRequest(
            request["device"], request["app"], settings, is_attended=request["has_window"]
        )
        RemoteRecording(editor, secrets, first).run(device)
    except api.TapwalkError as error:
        editor.send(error=str(error))
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main())
