"""The process that records for the editor.

Its order comes as a line of JSON on standard input, and the steps so far go out as lines of JSON.
It ends when the input closes, which the daemon's death does too.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from threading import Event, Thread

from tapwalk import api
from tapwalk.flows.format import Step
from tapwalk.runs.record import record_steps


def main() -> int:
    daemon = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # What a plugin prints must not be taken for a message.
    order, stop = json.loads(sys.stdin.buffer.readline()), Event()

    def send(**message: object) -> None:
        with suppress(BrokenPipeError):
            daemon.write(json.dumps(message).encode() + b"\n")

    def tell(app: str, steps: Sequence[Step]) -> None:
        send(app=app, steps=[step.written() for step in steps])

    def stop_when_input_closes() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    Thread(target=stop_when_input_closes, daemon=True).start()
    try:
        settings = api.default_settings().updated(order["settings"])
        record_steps(order["app"], order["device"], settings, stop, tell)
    except api.TapwalkError as error:
        send(error=str(error))
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main())
