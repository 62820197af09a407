"""Asks the window manager what has the focus, which a dump does not say."""

from __future__ import annotations

import re
from dataclasses import dataclass

_FIRST_API_WITH_FOCUS_PER_DISPLAY = 29
_ACTIVITY = re.compile(r"mFocusedApp=.*?\bu\d+ ([\w.]+/[\w.$]+)")
_WINDOW = re.compile(r"mCurrentFocus=Window\{\w+ u\d+ ([^}]*)")


@dataclass(frozen=True)
class Focus:
    """The `component` of the focused activity, and the title of the focused `window`.

    `window` is empty while an app starts, and while the screen is off.
    """

    component: str
    window: str

    @staticmethod
    def command(api_level: int) -> str:
        section = "displays" if api_level >= _FIRST_API_WITH_FOCUS_PER_DISPLAY else "windows"
        return f"dumpsys window {section} | grep -E 'mFocusedApp|mCurrentFocus'"

    @classmethod
    def parse(cls, answer: str) -> Focus:
        activity, window = _ACTIVITY.search(answer), _WINDOW.search(answer)
        return cls(activity[1] if activity else "", window[1] if window else "")

    @property
    def package(self) -> str:
        return self.component.partition("/")[0]
