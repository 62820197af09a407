"""From an input to the step of a flow that would send it again."""

from __future__ import annotations

from typing import Any

from tapwalk.flows.finder import Want, target_for
from tapwalk.flows.secrets import variable_for
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot


def transcribe(action: Action, snapshot: Snapshot, *, is_fresh: bool = False) -> dict[str, Any]:
    """The step as it is written, or nothing for an input that a flow has no need of.

    `is_fresh` says that a launch starts the app, and does not only bring it back.
    """
    verb, node = action.verb, action.node
    if verb is Verb.LAUNCH:
        return {"do": "launch"} if is_fresh else {"do": "launch", "restart": False}
    if verb is Verb.OPEN:
        return {"do": "open", "url": action.text}
    if verb is Verb.BACK:
        return {"do": "back"}
    if verb is Verb.ENTER:
        return {"do": "key", "key": "Enter"}
    if node is None or (snapshot.front and snapshot.front.prompt):
        return {}
    if verb.is_scroll:
        target = target_for(node, snapshot, Want.SCROLLER)
        return {"do": "scroll", "on": target.written(), "direction": verb.removeprefix("scroll_")}
    if verb is Verb.TYPE:
        step = {"do": "type", "on": target_for(node, snapshot, Want.FIELD).written()}
        if node.password:
            return step | {"env": variable_for(node.wording or node.id_name or "password")}
        return step | {"value": action.text}
    step = {"do": verb.value, "on": target_for(node, snapshot, Want.CONTROL).written()}
    return step | _state_after_tap(node) if verb is Verb.TAP else step


def _state_after_tap(node: Node) -> dict[str, Any]:
    """A switch may have kept its state since, and a blind tap would then turn it back."""
    switches = [part for part in node.parts() if part.checkable and part.role is not Role.CHOICE]
    return {"checked": not switches[0].checked} if len(switches) == 1 else {}
