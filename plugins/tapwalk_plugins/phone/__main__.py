"""The phone's process. It owns the adb server, and ends when its standard input closes.

The launcher holds the other end of that pipe, and the kernel closes it however the launcher dies.
The process prints one line of JSON on standard output to say that the phone is ready, or why it is
not.
"""

from __future__ import annotations

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tapwalk_plugins.phone.adb_server import AdbServer, AdbServerError
from tapwalk_plugins.phone.options import Options


def main() -> None:
    options = Options(**json.loads(sys.argv[1]))
    launcher = os.dup(1)
    os.dup2(2, 1)  # Send what an app prints to stderr, so it is not mistaken for the report.

    def report(**facts: object) -> None:
        with suppress(BrokenPipeError):
            os.write(launcher, json.dumps(facts).encode() + b"\n")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with TemporaryDirectory(prefix="tapwalk-phone-") as home:
        try:
            adb = AdbServer(options.adb_path, Path(home), options.adb_port)
            try:
                # Import this late, so that the modules load while adb is starting.
                from tapwalk_plugins.phone.serving import serve

                serve(options, adb, lambda **facts: report(home=home, **facts))
            finally:
                adb.stop()
        except AdbServerError as error:
            report(error=str(error), bad_input=False)


if __name__ == "__main__":
    main()
