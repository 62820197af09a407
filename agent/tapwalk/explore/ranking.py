"""Guessing from an element's looks whether it leads somewhere, and whether it commits something."""

from __future__ import annotations

from tapwalk.store.records import Rank
from tapwalk.ui import layout, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Window, WindowKind


def rank(element: Element, window: Window) -> Rank:
    node, verb = element.node, element.verb
    if verb is Verb.FLOW:
        return Rank.NAVIGATION
    if element.is_crosswise:
        return Rank.SECOND_PASS
    if verb in (Verb.SCROLL_UP, Verb.SCROLL_LEFT):
        return Rank.LEAVING
    if verb in (Verb.SCROLL_DOWN, Verb.SCROLL_RIGHT, Verb.TYPE, Verb.ENTER):
        return Rank.REVEALING
    if verb is Verb.LONG_TAP:
        # Holding an icon only shows its tooltip.
        return Rank.UNLIKELY if element.series else Rank.LEAVING
    return _rank_of_tap(element, node, window)


def _rank_of_tap(element: Element, node: Node, window: Window) -> Rank:
    names = f"{node.label} {node.id_name}"
    if node.role is Role.FIELD or _flips(node):
        return Rank.UNLIKELY
    if vocabulary.UP.find(node.description) and _has_closed_drawer(window):
        return Rank.LIKELY  # a drawer's button often keeps the default description
    if node.selected or is_leaving(node):
        return Rank.LEAVING
    if not node.clickable and node.parent and any(row.clickable for row in node.parent.children):
        return Rank.LEAVING  # a heading among rows
    if element.series:
        return Rank.LIKELY
    if element.in_menu or layout.is_tab(node) or window.active.role is Role.DRAWER:
        return Rank.NAVIGATION
    if vocabulary.MENU.find(node.label) or vocabulary.MENU.find(node.id_name):
        return Rank.NAVIGATION
    if vocabulary.ONWARD.find(names):
        return Rank.NAVIGATION
    return Rank.LIKELY


def is_leaving(node: Node) -> bool:
    return vocabulary.DISMISS.is_whole(node.label) or bool(vocabulary.UP.find(node.description))


def commits(element: Element, window: Window) -> bool:
    """Whether the element flips a switch or submits a form, and so changes what the app holds."""
    return (element.verb is Verb.TAP and _flips(element.node)) or submits(element, window)


def submits(element: Element, window: Window) -> bool:
    node = element.node
    if element.verb is Verb.ENTER:
        return True
    if element.verb is not Verb.TAP or node.role is Role.FIELD or element.series or _flips(node):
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


def _has_closed_drawer(window: Window) -> bool:
    roles = {node.role for node in window.nodes}
    return Role.DRAWER_FRAME in roles and Role.DRAWER not in roles


def _flips(node: Node) -> bool:
    return any(part.checkable for part in node.parts())
