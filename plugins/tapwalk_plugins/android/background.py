"""Waits for an app to stop in the background, and kills its process there as Android would."""

from __future__ import annotations

import re
import shlex

from tapwalk.api import InputError
from tapwalk_plugins.android.adb import Link

_RECORDS = "dumpsys activity activities | grep -E 'Hist |aveState=| state='"
_STOP_SECONDS = 5
_KILL_SECONDS = 4


def wait_until_stopped(link: Link, package: str) -> bool:
    """Return True once the app has saved its state. One in picture-in-picture never stops."""

    def has_saved(records: str) -> bool:
        own = (record for record in re.split(r"\* Hist +#", records) if f" {package}/" in record)
        top = next(own, None)
        return top is None or ("state=STOPPED" in top and "aveState=true" in top)

    return link.wait_for(_RECORDS, has_saved, _STOP_SECONDS)


def kill_in_background(link: Link, package: str) -> None:
    """Kill the process, and keep its screens. `am kill` is silent when it spares the app."""
    if not wait_until_stopped(link, package):
        raise InputError("the app did not stop in the background")
    quoted = shlex.quote(package)
    before = link.shell(f"pidof {quoted}").strip()

    def has_died(now: str) -> bool:
        return not before or now.strip() != before  # a sticky service restarts it under a new id

    if not link.wait_for(f"am kill {quoted}; pidof {quoted}", has_died, _KILL_SECONDS):
        raise InputError("the app could not be killed, as happens with a foreground service")
