"""Sends input through the shell, and recognises a phone that does not allow any."""

from __future__ import annotations

from tapwalk.api import InputRefused
from tapwalk_plugins.android.adb import Link


def inject(link: Link, command: str, *, name: str = "") -> str:
    """Run a shell line that has `input` commands in it, and return its output."""
    answer = link.shell(command, name=name)
    check_not_refused(answer)
    return answer


def check_not_refused(answer: str) -> None:
    if "INJECT_EVENTS" in answer:
        raise InputRefused(
            'The phone refuses touches and keys from adb. Turn on "USB debugging (Security '
            'settings)" in its Developer options, and restart it.'
        )
