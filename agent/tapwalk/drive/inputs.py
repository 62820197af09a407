"""The only way from the engine to a device's inputs, with the guard as its last check."""

from __future__ import annotations

from dataclasses import dataclass

from tapwalk.device.errors import NotDelivered
from tapwalk.drive.analysis import GUARDED, ScreenAnalysis
from tapwalk.drive.guard.rules import Guard
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.errors import InputError
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.geometry import Point
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.touch import Surface

_TOUCH_MS = {Verb.TAP: 50, Verb.LONG_TAP: 650}
_SWIPE_MS = 250


class Refusal(Exception):
    """An action must not be sent. The message is the reason."""


class Guarded(Refusal):
    pass


class UnderKeyboard(Refusal):
    pass


class NotTaken(NotDelivered):
    """The device is well, but the control would not take the input."""


@dataclass(frozen=True, slots=True)
class CheckedInput:
    """An action that the guard has passed at the very points it will touch."""

    action: Action
    path: tuple[Point, ...] = ()


def aim(action: Action, analysis: ScreenAnalysis) -> CheckedInput:
    """Choose where to touch, and have the guard judge whatever is there."""
    return aim_on(action, analysis.snapshot, analysis.guard)


def aim_on(action: Action, snapshot: Snapshot, guard: Guard | None) -> CheckedInput:
    """Only a flow that the user wrote goes without the guard."""
    verb, node = action.verb, action.node
    if node is None:
        return CheckedInput(action)
    _require_consent(guard, verb, node)
    if verb in (Verb.TYPE, Verb.ENTER):
        return CheckedInput(action)
    surface = Surface(snapshot)
    if verb.is_scroll:
        paths: list[tuple[Point, ...]] = list(surface.swipes(node, verb))
    elif node.parent is None and node.role is Role.SEEN:  # a bare place, whatever is there
        is_covered = any(w.root.bounds.contains(node.bounds.center) for w in snapshot.overlays)
        paths = [] if is_covered else [(node.bounds.center,)]
    else:
        paths = [(point,)] if (point := surface.point_on(node)) else []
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
        return device.click(checked.action.node, checked.path[0])
    finally:
        device.throttle.note_input()


def perform(device: ManagedDevice, checked: CheckedInput) -> None:
    """Send an action as a gesture, a key or a command."""
    try:
        _send(device, checked)
    finally:
        device.throttle.note_input()


def _send(device: ManagedDevice, checked: CheckedInput) -> None:
    verb, node = checked.action.verb, checked.action.node
    if checked.path:
        device.gesture(checked.path, _TOUCH_MS.get(verb, _SWIPE_MS))
    elif verb is Verb.TYPE and node is not None:
        if not device.set_text(node, checked.action.text):
            raise NotTaken("the field did not take the text")
    elif verb is Verb.TYPE:
        if not device.type_text(checked.action.text):
            raise NotTaken("the device could not type the text")
    elif verb is Verb.KEY:
        device.key(checked.action.text)
    elif verb is Verb.OPEN:
        try:
            device.open(checked.action.text)
        except InputError as refusal:
            raise NotTaken(str(refusal)) from None
    elif verb is Verb.CLEAR:
        device.clear_data()
    elif verb is Verb.LAUNCH:
        device.launch()
    elif verb is Verb.STOP:
        device.stop()
    else:
        device.key(verb)
