"""Maps key names to Playwright's."""

from __future__ import annotations

import re

from tapwalk.api import InputError

_NAMES = {
    name.lower(): name
    for name in (
        *("Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Insert", "Home", "End"),
        *("PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
        *("Shift", "Alt", "Meta", *(f"F{number}" for number in range(1, 13))),
    )
}
# Control becomes Command on a Mac, so that the same flow works on every system.
_NAMES |= {"control": "ControlOrMeta", "ctrl": "ControlOrMeta", "menu": "ContextMenu"}


def chord_of(chord: str) -> str:
    names = re.split(r"\+(?=.)", chord)
    for name in names:
        if name not in _NAMES and not (len(name) == 1 and name.isascii()):
            raise InputError(f"A browser has no key called {name}.")
    return "+".join(_NAMES.get(name, name) for name in names)
