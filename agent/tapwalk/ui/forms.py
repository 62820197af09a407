"""Decides which controls change the app's data, by submitting a form or flipping a switch."""

from __future__ import annotations

from tapwalk.ui import layout, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node, Region, Role, once_per_node
from tapwalk.ui.snapshot import Snapshot, Window, WindowKind
from tapwalk.ui.text import Phrases

_FARTHEST_BUTTON_PX = 100  # below its last field, on a page with no `<form>`
_ASKS_TO_CHOOSE = Phrases("^select, ^choose, ^pick, ^please, ^bitte, ^selecc*, ^choisi*, ^выберите")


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
    if node.link:
        return False
    fields = fields_by_form(window.active).get(node.form)
    if not fields or is_leaving(node) or vocabulary.MENU.find(node.label):
        return False
    names = (node.label, node.id_name)
    meanings = (vocabulary.SUBMIT, vocabulary.AGREE, vocabulary.ONWARD)
    if any(meaning.find(name) for meaning in meanings for name in names):
        return True
    # In any language, a form's own button comes after its fields.
    is_button = node.role is Role.BUTTON or window.kind is WindowKind.POPUP
    is_tool = (
        element.in_menu or node.form or is_upload(node.short_class) or node.region is Region.SITE
    )
    last = fields[-1].bounds
    is_far = layout.is_in_browser(node) and node.bounds.top > last.bottom + _FARTHEST_BUTTON_PX
    return is_button and node.bounds.top >= last.top and not (is_tool or is_far)


@once_per_node
def fields_by_form(root: Node) -> dict[int, list[Node]]:
    fields: dict[int, list[Node]] = {}
    for node in (node for node in root.walk() if node.role is Role.FIELD):
        fields.setdefault(node.form, []).append(node)
    return fields


def control_around(node: Node) -> Node:
    """Return what takes a touch on this node. A flow may name only the text inside a control."""
    return next((part for part in (node, *node.ancestors()) if part.takes_touch), node)


def fields_of(snapshot: Snapshot) -> list[Node]:
    return snapshot.front.fields if snapshot.front else []


def is_dropdown(short_class: str) -> bool:
    return short_class.partition(" ")[0].endswith(("Spinner", "select"))


def is_search(field: Node) -> bool:
    return bool(vocabulary.SEARCH.find(f"{field.wording} {field.id_name} {field.short_class}"))


def offers_suggestions(field: Node) -> bool:
    return field.markup == "combobox" or field.class_name.endswith("AutoCompleteTextView")


def is_upload(short_class: str) -> bool:
    return short_class.partition(" ")[0] == "file"


def is_placeholder(element: Element) -> bool:
    """Whether it is a dropdown's first option, and one such as "---" or "Choose…"."""
    node = element.node
    is_option = node.short_class in ("option", "CheckedTextView") and element.verb is Verb.TAP
    is_first = node.parent is not None and node.parent.children[0] is node
    return is_option and is_first and is_blank(node.label)


def is_blank(choice: str) -> bool:
    is_sign = choice[:1] in "-–—(<[" and not choice[1:2].isdigit()
    return is_sign or choice.endswith(("…", "...")) or bool(_ASKS_TO_CHOOSE.find(choice))


def flips(node: Node) -> bool:
    return any(part.checkable for part in node.parts())
