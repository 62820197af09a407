"""Translates each Maestro command that holds no others."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

from tapwalk.flows.maestro.context import OPTIONAL_TIMEOUT_S, TIMEOUT_S, Command, Context
from tapwalk.flows.maestro.document import Node
from tapwalk.flows.maestro.draft import Draft, step
from tapwalk.flows.maestro.env import COPIED, JAVASCRIPT
from tapwalk.flows.maestro.remarks import Invalid, Unsupported
from tapwalk.flows.maestro.selectors import SELECTOR_KEYS, options_of

T = TypeVar("T")
Translate = Callable[[Command, Context], list[Draft]]


@dataclass(frozen=True, slots=True)
class Rule:
    """How to translate a command. A lone text after its name is short for the option `bare`."""

    translate: Translate
    options: Collection[str]
    bare: str


RULES: dict[str, Rule] = {}
UNSUPPORTED = {
    **dict.fromkeys(("runScript", "evalScript", "assertTrue"), JAVASCRIPT),
    **dict.fromkeys(
        ("assertWithAI", "assertNoDefectsWithAI", "extractTextWithAI"),
        "a flow does not ask a language model",
    ),
    **dict.fromkeys(("setLocation", "travel"), "a flow cannot set the location"),
    **dict.fromkeys(("startRecording", "stopRecording"), "a flow cannot record a video"),
    **dict.fromkeys(
        ("toggleAirplaneMode", "toggleDarkMode", "assertDarkMode", "assertLightMode"),
        "a flow can set this mode, but cannot read it",
    ),
    "addMedia": "a flow cannot add to the gallery. An upload step answers a file chooser",
    "assertScreenshot": "a flow cannot compare screenshots",
    "openBrowser": "a flow opens links only in its own app",
    "setClipboard": "a flow has no clipboard. Use a variable",
    "setPermissions": "a flow cannot set single permissions",
}

_TAPS = {"tapOn": "tap", "doubleTapOn": "double_tap", "longPressOn": "long_tap"}
_RANDOM = {"Text": "text", "Number": "number", "Email": "email", "PersonName": "name"}
_KEYS = {
    **{name.lower(): name for name in ("Enter", "Backspace", "Back", "Home", "Escape", "Tab")},
    **{f"remote dpad {side.lower()}": f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")},
    "remote menu": "Menu",
}
_DIRECTIONS = {name: name for name in ("up", "down", "left", "right")}
_STROKES = {  # in percent of the screen
    "up": ([50, 50], [50, 10]),
    "down": ([50, 20], [50, 90]),
    "left": ([90, 50], [10, 50]),
    "right": ([10, 50], [90, 50]),
}
_IS_TURNED = {"portrait": False, "landscape_left": True, "landscape_right": True}
_ERASED_BY_DEFAULT = 50
_USUAL_SCROLLS, _MOST_SCROLLS, _SCROLLS_A_SECOND = 30, 1000, 1.5
_ONLY_TIMING = ("waitToSettleTimeoutMs", "waitUntilVisible", "delay", "speed")


def translates(
    *names: str, options: Collection[str] = (), bare: str = ""
) -> Callable[[Translate], Translate]:
    def register(translate: Translate) -> Translate:
        known = {"label", "optional", *options, *filter(None, [bare])}
        RULES.update(dict.fromkeys(names, Rule(translate, known, bare)))
        return translate

    return register


@translates(
    "launchApp",
    options=("url", "clearState", "clearKeychain", "stopApp", "permissions", "arguments"),
    bare="appId",
)
def _launch(command: Command, flow: Context) -> list[Draft]:
    _use_app(command, flow)
    if "arguments" in command and command["arguments"].entries:
        raise Unsupported(command["arguments"].line, "a launch cannot pass arguments to the app")
    launch = step("launch", restart=None if command.flag("stopApp", default=True) else False)
    revokes = flow.platform == "android" and _revokes_permissions(command, flow)
    if command.flag("clearState"):  # which also revokes them
        return [step("clear_data"), launch]
    if revokes:  # a revoke needs the app in front, and fails if nothing was granted
        return [step("launch", restart=False), step("revoke", optional=True), launch]
    return [launch]


def _revokes_permissions(command: Command, flow: Context) -> bool:
    """Note whether a launch grants permissions. On Android, `deny` and `unset` both revoke."""
    given = command["permissions"].entries if "permissions" in command else {}
    is_allowed = {flow.env.fixed(node).lower() == "allow" for node in given.values()} or {True}
    flow.grants |= is_allowed
    if is_allowed == {True}:
        text = "permissions are not granted beforehand. Their dialogs are answered by your policy"
        flow.remarks.differs(command.line, text)
    elif True in is_allowed or "all" not in given:
        text = "every permission is revoked, and the flow has to answer their dialogs"
        flow.remarks.differs(command["permissions"].line, text)
    return False in is_allowed


@translates("stopApp", "clearState", "killApp", bare="appId")
def _stop(command: Command, flow: Context) -> list[Draft]:
    _use_app(command, flow)
    if command.name == "killApp":
        flow.remarks.differs(command.line, "the app is opened again once it has been killed")
    return [step({"stopApp": "stop", "clearState": "clear_data"}.get(command.name, "kill"))]


def _use_app(command: Command, flow: Context) -> None:
    named = command.options.get("appId") or command.options.get("url")
    flow.use_app(flow.env.text(named) if named else flow.app, command.line)


@translates("clearKeychain")
def _clear_keychain(command: Command, flow: Context) -> list[Draft]:
    flow.remarks.differs(command.line, "it is left out, since only iOS has a keychain")
    return []


@translates(*_TAPS, options=SELECTOR_KEYS, bare="text")
def _tap(command: Command, flow: Context) -> list[Draft]:
    on = flow.selectors.touched(command.options)
    if command.name == "doubleTapOn" and on.keys() & {"point", "percent"}:
        raise Unsupported(command.line, "a double tap needs a control, and this is a point")
    if command.flag("retryTapIfNoChange"):
        flow.remarks.differs(command["retryTapIfNoChange"].line, "a tap is never sent twice")
    _note_timing(command, flow)
    tap = step(_TAPS[command.name], on=on, timeout_seconds=_timeout_if_optional(command))
    times = int(flow.env.number(command["repeat"])) if "repeat" in command else 1
    if times <= 1 or command.name == "doubleTapOn":
        return [tap]
    text = "the target is found again for each tap, once the screen has come to rest"
    flow.remarks.differs(command["repeat"].line, text)
    return [step("repeat", [tap], times=times)]


@translates("assertVisible", "assertNotVisible", options=SELECTOR_KEYS, bare="text")
def _assert(command: Command, flow: Context) -> list[Draft]:
    on, is_absent = flow.selectors.seen(command.options), command.name == "assertNotVisible"
    timeout = TIMEOUT_S if command.flag("optional") else None
    return [step("expect", on=on, absent=is_absent or None, timeout_seconds=timeout)]


@translates("extendedWaitUntil", options=("visible", "notVisible", "timeout"))
def _wait_until(command: Command, flow: Context) -> list[Draft]:
    timeout = flow.env.number(command["timeout"]) / 1000 if "timeout" in command else TIMEOUT_S
    selectors = {
        key: options_of(command[key]) for key in ("visible", "notVisible") if key in command
    }
    if not selectors:
        raise Invalid(command.line, "it needs visible or notVisible")
    return [
        step(
            "expect",
            on=flow.selectors.seen(selector),
            absent=key == "notVisible" or None,
            timeout_seconds=timeout,
            optional=_is_optional(selector) or None,
        )
        for key, selector in selectors.items()
    ]


@translates("waitForAnimationToEnd", options=("timeout",))
def _wait(command: Command, flow: Context) -> list[Draft]:
    if "timeout" in command:
        text = "the settings of [settle] say how long to wait for the screen to come to rest"
        flow.remarks.differs(command["timeout"].line, text)
    return [step("wait")]


@translates("inputText", bare="text")
def _type(command: Command, flow: Context) -> list[Draft]:
    return [step("type", value=flow.env.text(command["text"]), append=True)]


@translates(
    *(f"inputRandom{of}" for of in (*_RANDOM, "CityName", "CountryName", "ColorName")),
    options=("length",),
)
def _type_random(command: Command, flow: Context) -> list[Draft]:
    of = _RANDOM.get(command.name.removeprefix("inputRandom"))
    if of in (None, "name"):
        flow.remarks.differs(command.line, "the name is made of random letters")
    length = int(flow.env.number(command["length"])) if "length" in command else 0
    return [step("type_random", of=of, length=length if length > 0 else None)]


@translates("eraseText", bare="charactersToErase")
def _erase(command: Command, flow: Context) -> list[Draft]:
    count = command.options.get("charactersToErase")
    return [step("erase", characters=int(flow.env.number(count)) if count else _ERASED_BY_DEFAULT)]


@translates("copyTextFrom", options=SELECTOR_KEYS, bare="text")
def _copy(command: Command, flow: Context) -> list[Draft]:
    on = flow.selectors.seen(command.options)
    return [step("copy", on=on, into=COPIED, timeout_seconds=_timeout_if_optional(command))]


@translates("pasteText")
def _paste(command: Command, flow: Context) -> list[Draft]:
    copied = Node(f"${{{COPIED}}}", command.line, command.line)
    return [step("type", value=flow.env.text(copied), append=True)]


@translates("pressKey", bare="key")
def _press(command: Command, flow: Context) -> list[Draft]:
    key = _chosen(command["key"], _KEYS, flow)
    return [step("back") if key == "Back" else step("key", key=key)]


@translates("back", "scroll", "hideKeyboard")
def _without_options(command: Command, flow: Context) -> list[Draft]:
    return [step("hide_keyboard" if command.name == "hideKeyboard" else command.name)]


@translates(
    "scrollUntilVisible",
    options=(
        *("element", "direction", "timeout", "speed"),
        *("visibilityPercentage", "centerElement", "waitToSettleTimeoutMs"),
    ),
)
def _scroll_to(command: Command, flow: Context) -> list[Draft]:
    selector = options_of(command["element"])
    direction = _chosen(command["direction"], _DIRECTIONS, flow) if "direction" in command else None
    seconds = flow.env.number(command["timeout"]) / 1000 if "timeout" in command else 0
    scrolls = min(round(seconds * _SCROLLS_A_SECOND), _MOST_SCROLLS)
    if seconds:
        flow.remarks.differs(command["timeout"].line, "it gives up by scrolls, and not by time")
    if command.flag("centerElement") or "visibilityPercentage" in command:
        flow.remarks.differs(command.line, "it stops as soon as the target can be touched")
    _note_timing(command, flow)
    return [
        step(
            "scroll_to",
            on=flow.selectors.seen(selector),
            direction=direction,
            max_scrolls=scrolls if scrolls > _USUAL_SCROLLS else None,
            optional=_is_optional(selector) or None,
        )
    ]


@translates(
    "swipe", options=("direction", "from", "start", "end", "duration", "waitToSettleTimeoutMs")
)
def _swipe(command: Command, flow: Context) -> list[Draft]:
    _note_timing(command, flow)
    duration = int(flow.env.number(command["duration"])) if "duration" in command else None
    if "start" in command or "end" in command:
        if "direction" in command or "from" in command:
            raise Invalid(command.line, "it takes start and end, or else a direction")
        on, to = (flow.selectors.point(command[key]) for key in ("start", "end"))
        return [step("swipe", on=on, to=to, duration_ms=duration)]
    direction = _chosen(command["direction"], _DIRECTIONS, flow)
    if "from" in command:
        on = flow.selectors.touched(options_of(command["from"]))
        timeout = _timeout_if_optional(command)
        return [
            step("swipe", on=on, direction=direction, duration_ms=duration, timeout_seconds=timeout)
        ]
    start, end = _STROKES[direction]
    return [step("swipe", on={"percent": start}, to={"percent": end}, duration_ms=duration)]


@translates("openLink", options=("autoVerify", "browser"), bare="link")
def _open(command: Command, flow: Context) -> list[Draft]:
    if flow.platform == "android":
        if command.flag("browser"):
            raise Unsupported(command["browser"].line, UNSUPPORTED["openBrowser"])
        flow.remarks.differs(command.line, "the link is offered only to the flow's own app")
    return [step("open", url=flow.env.text(command["link"]))]


@translates("takeScreenshot", options=("cropOn",), bare="path")
def _screenshot(command: Command, flow: Context) -> list[Draft]:
    picture = step("screenshot", name=flow.env.text(command["path"]))
    if "cropOn" not in command:
        return [picture]
    flow.remarks.differs(command["cropOn"].line, "the screenshot is not cropped")
    return [step("expect", on=flow.selectors.seen(options_of(command["cropOn"]))), picture]


@translates("setAirplaneMode", "setDarkMode", bare="value")
def _set_mode(command: Command, flow: Context) -> list[Draft]:
    is_on = _chosen(command["value"], {"enabled": True, "disabled": False}, flow)
    do = "offline" if command.name == "setAirplaneMode" else "dark_mode"
    return _condition(do, command, flow, is_on=is_on)


@translates("setOrientation", bare="orientation")
def _rotate(command: Command, flow: Context) -> list[Draft]:
    is_turned = _chosen(command["orientation"], _IS_TURNED, flow)
    if is_turned:
        flow.remarks.differs(command.line, "the screen turns the same way for both landscapes")
    return _condition("rotate", command, flow, is_on=is_turned)


def _condition(do: str, command: Command, flow: Context, *, is_on: bool) -> list[Draft]:
    text = "the change ends with the flow" if is_on else "it only undoes the flow's own change"
    flow.remarks.differs(command.line, text)
    return [step(do, undo=not is_on or None)]


def _chosen(node: Node, choices: Mapping[str, T], flow: Context) -> T:
    if (name := flow.env.fixed(node).lower()) not in choices:
        raise Unsupported(node.line, f"a flow has only these: {', '.join(choices)}")
    return choices[name]


def _is_optional(selector: Mapping[str, Node]) -> bool:
    return "optional" in selector and selector["optional"].flag


def _timeout_if_optional(command: Command) -> int | None:
    return OPTIONAL_TIMEOUT_S if command.flag("optional") else None


def _note_timing(command: Command, flow: Context) -> None:
    for key in filter(command.__contains__, _ONLY_TIMING):
        text = f"{key} is left out, since each step waits for the screen to come to rest"
        flow.remarks.differs(command[key].line, text)
