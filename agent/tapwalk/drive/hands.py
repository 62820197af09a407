"""The only way from the engine to a device's inputs, with the guard as its last check."""

from __future__ import annotations

from dataclasses import dataclass

from tapwalk.device.errors import NotDelivered
from tapwalk.device.protocol import Device
from tapwalk.drive.reading import GUARDED, Reading
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.geometry import Point
from tapwalk.ui.node import Node
from tapwalk.ui.touch import Surface

_TOUCH_MS = {Verb.TAP: 50, Verb.LONG_TAP: 650}
_SWIPE_MS = 250


class Refusal(Exception):
    """An action must not be sent. The message is the reason."""


class UnderKeyboard(Refusal):
    pass


class NotTaken(NotDelivered):
    """The device is well, but the control would not take the input."""


@dataclass(frozen=True, slots=True)
class Aimed:
    """An action that the guard has passed at the very points it will touch."""

    action: Action
    path: tuple[Point, ...] = ()


def aim(action: Action, reading: Reading) -> Aimed:
    """Choose where to touch, and have the guard judge whatever is there."""
    verb, node = action.verb, action.node
    if node is None:
        return Aimed(action)
    _require_consent(reading, verb, node)
    if verb in (Verb.TYPE, Verb.ENTER):
        return Aimed(action)
    surface = Surface(reading.snapshot)
    if verb.is_scroll:
        paths: list[tuple[Point, ...]] = list(surface.swipes(node, verb))
    else:
        paths = [(point,)] if (point := surface.point_on(node)) else []
    refusal = (UnderKeyboard if reading.snapshot.has_keyboard else Refusal)(
        "covered by another view"
    )
    for path in paths:
        try:
            # A swipe that the list does not take ends as a tap on what it started on.
            if (touched := surface.control_at(path[0])) and touched is not node:
                _require_consent(reading, Verb.TAP, touched)
        except Refusal as objection:
            refusal = objection
        else:
            return Aimed(action, path)
    raise refusal


def _require_consent(reading: Reading, verb: Verb, node: Node) -> None:
    if objection := reading.guard.judge(verb, node).objection:
        raise Refusal(GUARDED + objection)


def click(device: Device, aimed: Aimed) -> bool:
    """Have the device click the node itself. False means that it certainly did not land."""
    assert aimed.action.node is not None
    return device.click(aimed.action.node, aimed.path[0])


def perform(device: Device, aimed: Aimed) -> None:
    """Send an action as a gesture, a key or a command."""
    verb, node = aimed.action.verb, aimed.action.node
    if aimed.path:
        device.gesture(aimed.path, _TOUCH_MS.get(verb, _SWIPE_MS))
    elif verb is Verb.TYPE and node is not None:
        if not device.set_text(node, aimed.action.text):
            raise NotTaken("the field did not take the text")
    elif verb is Verb.LAUNCH:
        device.launch()
    elif verb is Verb.STOP:
        device.stop()
    else:
        device.key(verb)
