"""The fields of each kind of step, and of the flow as a whole."""

from __future__ import annotations

from dataclasses import replace

from tapwalk.daemon.pages.fields import Field, choices
from tapwalk.flows.file import STEP_KINDS
from tapwalk.flows.format import (
    LONGEST_DELAY_S,
    LONGEST_GLOBAL_DELAY_MS,
    LONGEST_TIMEOUT_S,
    Flow,
    ScrollTo,
    Tap,
)

TITLES = {
    "conditional_click": "Conditional Click",
    "type": "Type",
    "dropdown": "Dropdown",
    "tap": "Tap",
    "long_tap": "Long Tap",
    "expect": "Expect",
    "key": "Key",
    "keypad": "Keypad",
    "scroll": "Scroll",
    "scroll_to": "Scroll To",
    "open": "Open Address",
    "back": "Back",
    "double_tap": "Double Tap",
    "tap_and_back": "Tap and Back",
    "hover": "Hover",
    "drag": "Drag",
    "rotate": "Rotate",
    "background": "Background",
    "kill": "Kill in Background",
    "revoke": "Revoke Permissions",
    "offline": "Offline",
    "dark_mode": "Dark Mode",
    "large_font": "Large Font",
    "narrow_window": "Narrow Window",
    "sample_files": "Sample Files",
    "reload": "Reload",
    "forward": "Forward",
    "launch": "Launch",
    "stop": "Stop",
    "clear_data": "Clear Data",
    "run": "Run Subflow",
    "copy": "Copy Text",
    "type_random": "Type Random",
    "erase": "Erase",
    "hide_keyboard": "Hide Keyboard",
    "swipe": "Swipe",
    "slide": "Slide",
    "upload": "Upload",
    "screenshot": "Screenshot",
    "wait": "Wait",
    "repeat": "Repeat",
    "if": "If",
}
ADDABLE = {kind: title for kind, title in TITLES.items() if kind not in ("if", "repeat")}

GLOBAL_DELAY = Field("global_delay_ms", "Delay:", "whole", limits=(0, LONGEST_GLOBAL_DELAY_MS))
DELAY = Field(
    "delay_seconds",
    "Delay (seconds):",
    "number",
    "This delay will execute BEFORE this step runs.",
    limits=(0, LONGEST_DELAY_S),
)
_TIMEOUT = Field(
    "timeout_seconds", "Timeout", "number", limits=(0, LONGEST_TIMEOUT_S), unit="seconds"
)
_TERMS = Field("terms", "Search Terms", "terms", "Text to search for on screen")
_LABEL = Field("label", "Label", help="The step takes the CSV column of this name")
_ENV = Field("env", "Secret", help="An environment variable, in place of a value", hint="PASSWORD")
_NOTE = Field("note", "Note", "lines", is_extra=True)


def _state(key: str, yes: str, no: str) -> Field:
    options = (("", "Either"), ("true", yes), ("false", no))
    return Field(f"on.{key}", f"Target is {key}", "choice", choices=options, is_extra=True)


_TARGET = (
    Field("on.text", "Target text", help="The whole label, description or hint"),
    Field("on.id", "Target id"),
    Field("on.contains", "Part of its text", is_extra=True),
    Field("on.pattern", "Pattern of its text", help="A regular expression", is_extra=True),
    Field("on.desc", "Target description", is_extra=True),
    Field("on.css", "CSS selector", is_extra=True),
    Field("on.row", "In the row that says", is_extra=True),
    _state("checked", "Checked", "Not checked"),
    _state("enabled", "Enabled", "Disabled"),
    Field("on.nth", "Number among equals", "whole", limits=(-1_000_000, 1_000_000), is_extra=True),
    Field("on.box", "Box", "pixels", hint="left, top, right, bottom", is_extra=True),
    Field("on.point", "Point", "pixels", hint="x, y", is_extra=True),
)
_VALUE = (_LABEL, Field("value", "Value", "lines", "Used when there is no such column"), _ENV)
_OF_SOME_KINDS = (
    Field("key", "Key", hint="Enter, Tab, Control+a", is_required=True),
    Field("restart", "Start the app afresh", "flag", default="true"),
    Field(
        "direction",
        "Direction",
        "choice",
        default="down",
        choices=choices("down", "up", "left", "right"),
    ),
    Field("times", "Times", "whole", default="1", limits=(1, 1000)),
    Field("max_scrolls", "Scroll limit", "whole", default="30", limits=(1, 1000)),
    Field("screen", "Screen", help="By its name or id", is_extra=True),
    Field("loaded", "Wait for the screen to load", "flag", default="false", is_extra=True),
    Field("exact", "The whole text, and no more", "flag", default="false", is_extra=True),
    Field("append", "Add to what it holds", "flag", default="false", is_extra=True),
    Field("flow", "Flow", help="Its path from this flow's folder", hint="login.toml"),
    Field("retries", "Retries", "whole", default="0", limits=(0, 10), is_extra=True),
    Field("into", "Variable", help="Later steps use it as ${NAME}", default="copied"),
    Field(
        "of", "Kind", "choice", default="text", choices=choices("text", "number", "email", "name")
    ),
    Field("length", "Length", "whole", default="8", limits=(1, 1000)),
    Field("characters", "Characters", "whole", "Leave it empty for all", limits=(1, 1_000_000)),
    Field("file", "File", help="Its path from this flow's folder", is_required=True),
    Field("percent", "Position", "number", limits=(0, 100), unit="%", is_required=True),
    Field("name", "Name", default="screen"),
    Field("duration_ms", "Duration", "whole", default="400", limits=(1, 15_000), unit="ms"),
    Field("undo", "Put it back as it was", "flag", default="false"),
    Field("absent", "Wait for it to go", "flag", default="false"),
    Field(
        "checked",
        "If it is a switch",
        "choice",
        choices=(("", "Always tap"), ("true", "Turn it on"), ("false", "Turn it off")),
        is_extra=True,
    ),
)
_DIRECTION_OF_A_FINGER = (("", "To a target"), *choices("up", "down", "left", "right"))
_IN_PLACE_OF_THOSE = {
    "swipe": (
        Field("direction", "The finger moves", "choice", choices=_DIRECTION_OF_A_FINGER),
        Field("to.text", "To the text"),
        Field("to.point", "To the point", "pixels", hint="x, y"),
    ),
    "if": (Field("absent", "Only if it does not show", "flag", default="false"),),
    "repeat": (
        Field("times", "Times", "whole", limits=(1, 1000)),
        Field("absent", "Until the target shows", "flag", default="false"),
    ),
}
_OF_ALL_KINDS = (
    replace(_TIMEOUT, help="How long its target is waited for", is_extra=True),
    Field("optional", "Skip it if it cannot be done", "flag", default="false", is_extra=True),
    _NOTE,
)

SETTINGS = (
    Field("app", "App", help="A package, an APK or a URL"),
    Field("tags", "Tags", "terms", "For playing a part of a folder"),
    replace(_TIMEOUT, help="How long a step's target is waited for", hint="10"),
    replace(
        _TERMS,
        name="conditional_defaults.terms",
        label="Default search terms",
        help="For conditional clicks and auto-detection",
        default="Allow, Keep",
    ),
    replace(
        _TIMEOUT,
        name="conditional_defaults.timeout_seconds",
        label="Default timeout of a conditional click",
        default="120",
    ),
    Field(
        "auto_detect", "Auto-detect: click a default term after any step", "flag", default="false"
    ),
    Field("answer_permissions", "Answer permission dialogs", "flag", default="false"),
)


def fields_of(kind: str, flow: Flow) -> tuple[Field, ...]:
    if kind == "conditional_click":
        return _conditional(flow)
    keys = STEP_KINDS[kind].model_fields
    target = _TARGET if keys["on"].annotation is not type(None) else ()
    value: tuple[Field, ...] = _VALUE if "value" in keys else ()
    if STEP_KINDS[kind] in (Tap, ScrollTo):  # their value only stands in for a target
        value = tuple(replace(field, is_extra=True) for field in _VALUE)
    elif kind == "open":
        value = (Field("url", "Address", hint="/path, or a whole URL"), _LABEL, _ENV)
    special = _IN_PLACE_OF_THOSE.get(kind, ())
    usual = keys.keys() - {field.name for field in special}
    own = (field for field in _OF_SOME_KINDS if field.name in usual)
    return (*target, *value, *special, *own, *_OF_ALL_KINDS)


def _conditional(flow: Flow) -> tuple[Field, ...]:
    defaults = flow.conditional_defaults
    return (
        replace(_TERMS, default=_TERMS.show(defaults.terms), is_required=True),
        replace(
            _TIMEOUT,
            help="Seconds to wait after last click before continuing",
            default=_TIMEOUT.show(defaults.timeout_seconds),
            is_required=True,
        ),
        Field(
            "interaction",
            "Interaction Type",
            "choice",
            default="click",
            choices=(("click", "Click"), ("dropdown", "Dropdown"), ("input", "Input")),
        ),
        Field(
            "option",
            "Dropdown Option",
            help="Option text to select after clicking dropdown",
            when=("interaction", "dropdown"),
            key="value",
        ),
        Field(
            "value",
            "Input Text",
            "lines",
            "Text to type after clicking",
            when=("interaction", "input"),
        ),
        Field(
            "poll_interval_ms",
            "Look every",
            "whole",
            default="1000",
            limits=(1, 600_000),
            unit="ms",
            is_extra=True,
        ),
        Field(
            "max_clicks", "Click limit", "whole", default="100", limits=(1, 100_000), is_extra=True
        ),
        replace(_LABEL, is_extra=True),
        replace(_ENV, is_extra=True),
        _NOTE,
    )
