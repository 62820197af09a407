"""Converts an input to the flow step that would send it again."""

from __future__ import annotations

from typing import Any, assert_never

from tapwalk.flows.finder import Want, target_for
from tapwalk.flows.secrets import variable_for
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot


def transcribe(action: Action, snapshot: Snapshot, *, is_fresh: bool = False) -> dict[str, Any]:
    """Return the step as it is written in a flow, or an empty dict if a flow does not need it.

    `is_fresh` means that a launch starts the app, and does not only bring it back to the front.
    """
    verb, node = action.verb, action.node
    match verb:
        case Verb.LAUNCH:
            return {"do": "launch"} if is_fresh else {"do": "launch", "restart": False}
        case Verb.OPEN:
            return {"do": "open", "url": action.text}
        case Verb.BACK:
            return {"do": "back"}
        case Verb.ENTER:
            return {"do": "key", "key": "Enter"}
        case Verb.KEY | Verb.FLOW | Verb.WAKE | Verb.STOP | Verb.CLEAR:
            return {}
    # The other verbs operate a node. A flow answers the system's prompts by itself.
    if node is None or (snapshot.front and snapshot.front.prompt):
        return {}
    match verb:
        case Verb.SCROLL_DOWN | Verb.SCROLL_UP | Verb.SCROLL_LEFT | Verb.SCROLL_RIGHT:
            on = target_for(node, snapshot, Want.SCROLLER).written()
            return {"do": "scroll", "on": on, "direction": verb.removeprefix("scroll_")}
        case Verb.TYPE:
            step = {"do": "type", "on": target_for(node, snapshot, Want.FIELD).written()}
            if node.password:
                return step | {"env": variable_for(node.wording or node.id_name or "password")}
            return step | {"value": action.text}
        case Verb.TAP | Verb.LONG_TAP:
            step = {"do": verb.value, "on": target_for(node, snapshot, Want.CONTROL).written()}
            return step | _state_after_tap(node) if verb is Verb.TAP else step
        case _:
            assert_never(verb)


def _state_after_tap(node: Node) -> dict[str, Any]:
    """Record a switch's new state, so that a replay does not turn off one that is already on."""
    switches = [part for part in node.parts() if part.checkable and part.role is not Role.CHOICE]
    return {"checked": not switches[0].checked} if len(switches) == 1 else {}
