"""Decides which controls change the app's data, by submitting a form or flipping a switch."""

from __future__ import annotations

from tapwalk.ui import vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot, Window, WindowKind


def is_leaving(node: Node) -> bool:
    return vocabulary.DISMISS.is_whole(node.label) or bool(vocabulary.UP.find(node.description))


def commits(element: Element, window: Window) -> bool:
    """Whether the element flips a switch or submits a form, and so changes what the app holds."""
    return (element.verb is Verb.TAP and flips(element.node)) or submits(element, window)


def submits(element: Element, window: Window) -> bool:
    node = element.node
    if element.verb is Verb.ENTER or (element.verb is Verb.TAP and node.submits):
        return True
    if element.verb is not Verb.TAP or node.role is Role.FIELD or element.series or flips(node):
        return False
    fields = [other for other in window.active.walk() if other.role is Role.FIELD]
    if not fields or is_leaving(node) or vocabulary.MENU.find(node.label):
        return False
    names = (node.label, node.id_name)
    meanings = (vocabulary.SUBMIT, vocabulary.AGREE, vocabulary.ONWARD)
    if any(meaning.find(name) for meaning in meanings for name in names):
        return True
    # In any language, a form's own button comes after its fields.
    is_button = node.role is Role.BUTTON or window.kind is WindowKind.POPUP
    return is_button and node.bounds.top >= fields[-1].bounds.top and not element.in_menu


def control_around(node: Node) -> Node:
    """Return what takes a touch on this node. A flow may name only the text inside a control."""
    return next((part for part in (node, *node.ancestors()) if part.takes_touch), node)


def fields_of(snapshot: Snapshot) -> list[Node]:
    nodes = snapshot.front.active.walk() if snapshot.front else ()
    return [node for node in nodes if node.role is Role.FIELD]


def is_dropdown(short_class: str) -> bool:
    return short_class.partition(" ")[0].endswith(("Spinner", "select"))


def flips(node: Node) -> bool:
    return any(part.checkable for part in node.parts())
