"""The demo app's next version, with ten changes. `PLANTED` is what a diff should say of them."""

import inspect
from types import ModuleType

from tapwalk_plugins.phone.apps.demo import garden, preferences
from tapwalk_plugins.phone.kit import App

PLANTED = {
    ("added", "control", "Identify a pest"),
    ("added", "screen", "Pests"),
    ("gone", "control", "Common questions"),
    ("gone", "screen", "Common questions"),
    ("changed", "control", "Finish"),
    ("changed", "control", "This was useful"),
    ("changed", "control", "Holiday mode"),
    ("changed", "screen", "Nudges"),
    ("new", "finding", "java.lang.IllegalStateException: no lens"),
    ("no longer seen", "finding", "java.lang.ArithmeticException: divide by zero"),
}
_EDITS = {
    'Heading("General"),': 'Heading("General"), Row("Identify a pest", "pests", icon="search"),',
    "SCREENS = (\n": 'def pests(ui): return Page("Pests", Text("None"))\nSCREENS = (pests,',
    'Row("Common questions", "questions", subtitle="Yellow leaves and more", icon="info"),': "",
    'Button("Done",': 'Button("Finish",',
    'toast("Thank you")': '"calendar"',
    'Switch("Holiday mode")': 'Switch("Holiday mode", enabled=False)',
    '        "Reminders",\n': '"Nudges",',
    'effect("photo-taken")': 'crash("java.lang.IllegalStateException: no lens")',
    'crash("java.lang.ArithmeticException: divide by zero")': 'toast("Too soon")',
}


def _edited(module):
    source, edited = inspect.getsource(module), ModuleType("edited")
    for old, new in _EDITS.items():
        source = source.replace(old, new)
    exec(source, vars(edited))
    return edited.SCREENS


app = App(
    "org.tapwalk.demo",
    "Sprout",
    color="#2b6e4f",
    version="2.5.0",
    permissions=("CAMERA",),
    screens={screen.__name__: screen for part in (garden, preferences) for screen in _edited(part)},
)
