"""The process that records for the editor. `Recording` starts it by this module's name.

Its request names the app, the device and the settings. After each deed it sends all the steps.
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
