"""The process that records for the editor.

Its order comes as a line of JSON on standard input, and the steps so far go out as lines of JSON.
It ends when the input closes, which the daemon's death does too.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence

from tapwalk import api
from tapwalk.daemon.child import Parent
from tapwalk.flows.format import Step
from tapwalk.runs.record import record_steps


def main() -> int:
    daemon = Parent()
    request = json.loads(daemon.request)

    def tell(app: str, steps: Sequence[Step]) -> None:
        daemon.send(app=app, steps=[step.written() for step in steps])

    try:
        settings = api.default_settings().updated(request["settings"])
        record_steps(request["app"], request["device"], settings, daemon.stop, tell)
    except api.TapwalkError as error:
        daemon.send(error=str(error))
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main())
