"""Guesses from an element's appearance how likely it is to lead somewhere new."""

from __future__ import annotations

from tapwalk.store.records import Rank
from tapwalk.ui import layout, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element, takes_enter
from tapwalk.ui.forms import flips, is_leaving
from tapwalk.ui.node import Node, Role, once_per_node
from tapwalk.ui.snapshot import Window


def rank(element: Element, window: Window) -> Rank:
    node, verb = element.node, element.verb
    if verb is Verb.FLOW:
        return Rank.NAVIGATION
    if element.is_crosswise:
        return Rank.SECOND_PASS
    if verb in (Verb.SCROLL_UP, Verb.SCROLL_LEFT):
        return Rank.LEAVING
    if verb in (Verb.TYPE, Verb.ENTER) and layout.is_in_browser(node) and takes_enter(node):
        return Rank.NAVIGATION if verb is Verb.ENTER else Rank.LIKELY  # such as a search box
    if verb in (Verb.SCROLL_DOWN, Verb.SCROLL_RIGHT, Verb.TYPE, Verb.ENTER):
        return Rank.REVEALING
    if verb is Verb.HOVER:
        return Rank.UNLIKELY if node.clickable else Rank.LIKELY  # a tap may open the same menu
    if verb is Verb.DRAG:
        return Rank.UNLIKELY
    if verb is Verb.LONG_TAP:
        # Holding an icon only shows its tooltip.
        return Rank.UNLIKELY if element.series else Rank.LEAVING
    return _rank_of_tap(element, node, window)


def _rank_of_tap(element: Element, node: Node, window: Window) -> Rank:
    names = f"{node.label} {node.id_name}"
    is_choice = node.class_name.startswith(("select", "option"))  # of a page's own dropdown
    if node.role is Role.FIELD or flips(node) or is_choice:
        return Rank.UNLIKELY
    if vocabulary.UP.find(node.description) and _has_closed_drawer(window.root):
        return Rank.LIKELY  # a drawer's button often keeps the default description
    if node.selected or node.is_current or is_leaving(node):
        return Rank.LEAVING
    if not node.clickable and node.parent and _holds_clickable(node.parent):
        return Rank.LEAVING  # a heading among rows
    if "://" in node.link.partition("?")[0] or node.link.startswith(("mailto:", "tel:")):
        return Rank.LEAVING  # the site's own links are relative
    if node.link or node.submits:
        return Rank.NAVIGATION
    if element.series:
        return Rank.LIKELY
    saves = vocabulary.SAVE.find(node.label) or vocabulary.AGREE.find(node.label)
    if saves and layout.is_in_browser(node) and window.fields:
        return Rank.NAVIGATION  # it submits a form that has no `<form>`
    if element.in_menu or layout.is_tab(node) or window.active.role is Role.DRAWER:
        return Rank.NAVIGATION
    if vocabulary.MENU.find(node.label) or vocabulary.MENU.find(node.id_name):
        return Rank.NAVIGATION
    if vocabulary.ONWARD.find(names):
        return Rank.NAVIGATION
    return Rank.LIKELY


@once_per_node
def _holds_clickable(parent: Node) -> bool:
    return any(child.clickable for child in parent.children)


@once_per_node
def _has_closed_drawer(root: Node) -> bool:
    roles = {node.role for node in root.walk()}
    return Role.DRAWER_FRAME in roles and Role.DRAWER not in roles
