"""Sends inputs to a device. The engine has no other way to do so, and `check` comes first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import assert_never

from tapwalk.device.errors import NotDelivered
from tapwalk.drive.guard.rules import Guard
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.errors import InputError
from tapwalk.store.reasons import GUARDED
from tapwalk.ui.action import UNDO, Action, Verb
from tapwalk.ui.geometry import Point
from tapwalk.ui.layout import is_bare_place
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.touch import Surface, drop_of

_TOUCH_MS = {Verb.TAP: 50, Verb.LONG_TAP: 650}
_SWIPE_MS = 250
_DRAG_MS = 600


class Refusal(Exception):
    """An action must not be sent. The message is the reason."""


class Guarded(Refusal):
    """The guard objects to the action."""


class UnderKeyboard(Refusal):
    """The control is covered, perhaps by the keyboard, which BACK can close."""


class NotTaken(NotDelivered):
    """The device works, but the control would not take the input."""


class TooSlow(Exception):
    """Both taps of a double tap have landed, but too far apart to make a pair."""


@dataclass(frozen=True, slots=True)
class CheckedInput:
    """An action that the guard has passed at the very points in `path` that it will touch."""

    action: Action
    path: tuple[Point, ...] = ()
    is_fallback: bool = False  # it is a touch that stands in for a node click that missed
    ms: int | None = None  # how long a stroke takes, if not the usual time
    by_keys: bool = False  # text is to be typed key by key, where the device can


def touch_on(button: Node) -> CheckedInput:
    """Return a tap on a button of the system's own dialog, which needs no guard."""
    return CheckedInput(Action(Verb.TAP, button), (button.bounds.center,))


def check(action: Action, snapshot: Snapshot, guard: Guard | None) -> CheckedInput:
    """Choose where to touch, and have the guard judge whatever is there. Raises `Refusal`.

    Only a flow that the user wrote goes without a guard.
    """
    verb, node = action.verb, action.node
    if node is None:
        return CheckedInput(action)
    _require_consent(guard, Verb.TAP if verb.inputs > 1 else verb, node)
    if verb in (Verb.TYPE, Verb.ENTER, Verb.FLOW):
        return CheckedInput(action)
    surface = Surface(snapshot)
    if verb.is_scroll:
        paths: list[tuple[Point, ...]] = list(surface.swipes(node, verb))
    elif is_bare_place(node):
        is_covered = any(w.root.bounds.contains(node.bounds.center) for w in snapshot.overlays)
        paths = [] if is_covered else [(node.bounds.center,)]
    else:
        paths = [(point,)] if (point := surface.point_on(node)) else []
    if verb is Verb.DRAG:
        paths = [(*path, drop_of(node)) for path in paths]
    refusal = (UnderKeyboard if snapshot.has_keyboard else Refusal)("covered by another view")
    for path in paths:
        try:
            # A swipe that the list does not take ends as a tap on what it started on.
            if (touched := surface.control_at(path[0])) and touched is not node:
                _require_consent(guard, Verb.TAP, touched)
        except Refusal as objection:
            refusal = objection
        else:
            return CheckedInput(action, path)
    raise refusal


def _require_consent(guard: Guard | None, verb: Verb, node: Node) -> None:
    if guard and (objection := guard.judge(verb, node).objection):
        raise Guarded(GUARDED + objection)


def click(device: ManagedDevice, checked: CheckedInput) -> bool:
    """Have the device click the node itself. False means that it certainly did not land."""
    assert checked.action.node is not None
    try:
        if has_landed := device.click(checked.action.node, checked.path[0]):
            device.note_landed(checked.action)
    finally:
        device.throttle.note_input()
    return has_landed


def perform(device: ManagedDevice, checked: CheckedInput) -> bool:
    """Send an action as a gesture, a key or a command. Unlike `click`, this cannot miss."""
    try:
        _send(device, checked)
        device.note_landed(checked.action)
    finally:
        device.throttle.note_input()
    return True


def _send(device: ManagedDevice, checked: CheckedInput) -> None:
    verb, node, text = checked.action.verb, checked.action.node, checked.action.text
    match verb:
        case Verb.TAP | Verb.LONG_TAP:
            device.gesture(checked.path, _TOUCH_MS[verb])
        case Verb.SCROLL_DOWN | Verb.SCROLL_UP | Verb.SCROLL_LEFT | Verb.SCROLL_RIGHT:
            device.gesture(checked.path, checked.ms or _SWIPE_MS)
        case Verb.HOVER:
            with _refusable():
                device.hover(checked.path[0])
        case Verb.DRAG:
            with _refusable():
                device.drag(checked.path, checked.ms or _DRAG_MS)
        case Verb.TYPE:
            if node is None and not device.type_text(text):
                raise NotTaken("the device could not type the text")
            fill = device.press_keys if checked.by_keys else device.set_text
            if node is not None and not fill(node, text):
                raise NotTaken("the field did not take the text")
        case Verb.KEY | Verb.ENTER | Verb.BACK | Verb.WAKE:
            device.key(text if verb is Verb.KEY else verb)
        case Verb.OPEN:
            with _refusable():
                device.open(text)
        case Verb.DOUBLE_TAP | Verb.TAP_AND_BACK:
            with _refusable():
                if node is None:
                    raise InputError("it needs a control of the tree")
                if not device.tap_in_haste(verb, node, checked.path[0]):
                    raise TooSlow("the second tap came too late to make a pair")
        case (
            Verb.HOME
            | Verb.KILL
            | Verb.RESUME
            | Verb.RELOAD
            | Verb.FORWARD
            | Verb.ROTATE
            | Verb.OFFLINE
            | Verb.DARK_MODE
            | Verb.LARGE_FONT
            | Verb.NARROW_WINDOW
            | Verb.REVOKE
            | Verb.SAMPLE_FILES
        ):
            with _refusable():
                device.undo(verb) if text == UNDO else device.disturb(verb)
        case Verb.CLEAR:
            device.clear_data()
        case Verb.LAUNCH:
            device.launch()
        case Verb.STOP:
            device.stop()
        case Verb.FLOW:
            raise AssertionError("a flow is played step by step, and never sent whole")
        case _:
            assert_never(verb)


@contextmanager
def _refusable() -> Iterator[None]:
    try:
        yield
    except InputError as refusal:
        raise NotTaken(str(refusal)) from None
