"""Converts an input to the flow step that would send it again."""

from __future__ import annotations

from typing import Any, assert_never

from tapwalk.flows.finder import Want, target_for
from tapwalk.flows.secrets import variable_for
from tapwalk.ui.action import UNDO, Action, Verb
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot

Written = dict[str, Any]


def transcribe(action: Action, snapshot: Snapshot, *, is_fresh: bool = False) -> Written:
    """Return the step as it is written in a flow, or an empty dict if a flow does not need it.

    `is_fresh` means that a launch starts the app, and does not only bring it back to the front.
    """
    verb, node = action.verb, action.node
    match verb:
        case Verb.LAUNCH:
            return {"do": "launch"} if is_fresh else {"do": "launch", "restart": False}
        case Verb.OPEN:
            return {"do": "open", "url": action.text}
        case Verb.BACK | Verb.RELOAD | Verb.FORWARD:
            return {"do": verb.value}
        case Verb.HOME:
            return {"do": action.text}
        case Verb.KILL | Verb.REVOKE | Verb.RESUME:
            return {}  # the step of the HOME before them sends these too
        case (
            Verb.ROTATE
            | Verb.OFFLINE
            | Verb.DARK_MODE
            | Verb.LARGE_FONT
            | Verb.NARROW_WINDOW
            | Verb.SAMPLE_FILES
        ):
            return {"do": verb.value, "undo": True} if action.text == UNDO else {"do": verb.value}
        case Verb.ENTER:
            return {"do": "key", "key": "Enter"}
        case Verb.KEY | Verb.FLOW | Verb.WAKE | Verb.STOP | Verb.CLEAR:
            return {}
        case Verb.SCROLL_DOWN | Verb.SCROLL_UP | Verb.SCROLL_LEFT | Verb.SCROLL_RIGHT:
            step = {"do": "scroll", "direction": verb.removeprefix("scroll_")}
            return _aimed(step, node, snapshot, Want.SCROLLER)
        case Verb.TYPE if node and node.password:
            variable = variable_for(node.wording or node.id_name or "password")
            return _aimed({"do": "type", "env": variable}, node, snapshot, Want.FIELD)
        case Verb.TYPE:
            return _aimed({"do": "type", "value": action.text}, node, snapshot, Want.FIELD)
        case (
            Verb.TAP | Verb.LONG_TAP | Verb.DOUBLE_TAP | Verb.TAP_AND_BACK | Verb.HOVER | Verb.DRAG
        ):
            state = _state_after_tap(node) if node and verb is Verb.TAP else {}
            return _aimed({"do": verb.value, **state}, node, snapshot, Want.CONTROL)
        case _:
            assert_never(verb)


def _aimed(step: Written, node: Node | None, snapshot: Snapshot, want: Want) -> Written:
    if node is None or (snapshot.front and snapshot.front.prompt):
        return {}  # a flow answers the system's prompts by itself
    return {"do": step["do"], "on": target_for(node, snapshot, want).written()} | step


def _state_after_tap(node: Node) -> Written:
    """Record a switch's new state, so that a replay does not turn off one that is already on."""
    switches = [part for part in node.parts() if part.checkable and part.role is not Role.CHOICE]
    return {"checked": not switches[0].checked} if len(switches) == 1 else {}
