"""Maps key names to the codes of Android's KeyEvent."""

from __future__ import annotations

from string import ascii_lowercase, digits

from tapwalk.api import InputError, suggest

_CODES = {
    "home": 3,
    "back": 4,
    "arrowup": 19,
    "arrowdown": 20,
    "arrowleft": 21,
    "arrowright": 22,
    "tab": 61,
    "space": 62,
    "enter": 66,
    "backspace": 67,
    "menu": 82,
    "pageup": 92,
    "pagedown": 93,
    "escape": 111,
    "delete": 112,
    **{digit: code for code, digit in enumerate(digits, start=7)},
    **{letter: code for code, letter in enumerate(ascii_lowercase, start=29)},
}
_MODIFIERS = {"shift": 0x1, "alt": 0x2, "control": 0x1000, "ctrl": 0x1000, "meta": 0x10000}


def key_code(chord: str) -> tuple[int, int]:
    """Return the key code and the meta state for a name such as `enter` or `control+a`."""
    *held, key = chord.split("+")
    for name, known in [(key, _CODES), *((modifier, _MODIFIERS) for modifier in held)]:
        if name not in known:
            raise InputError(f"There is no key called {name}. {suggest(name, known)}")
    return _CODES[key], sum({_MODIFIERS[modifier] for modifier in held})
