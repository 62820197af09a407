"""Names a control in a way that holds on every screen that has it."""

from __future__ import annotations

import re
from collections import defaultdict
from urllib.parse import parse_qsl, urlsplit

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.ui import layout
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node, Region, Role, once_per_node
from tapwalk.ui.text import digest, without_numbers

_TWIN_NUMBER = re.compile(r" #\d+$")
_NAME_OF_DATA = re.compile(r"(?<=/)[^/]*[A-Z:%][^/]*(?=/?$)")  # as in `/wiki/Main_Page`


def region_of(node: Node) -> Region:
    return Region.TAB_BAR if layout.is_tab(node) else node.region


def link_of(node: Node) -> str:
    """Return a digest of a link's address. A sidebar's links may carry the page's own state."""
    if not node.link or node.submits:
        return ""
    page, _, fragment = node.link.partition("#")
    if node.region is Region.SITE:
        path, has_query, _ = page.partition("?")
        return digest(fragment or (path, has_query), node.label)
    return digest(node.link)


def part_of(element: Element, root: Node) -> str:
    """Return the `Item.part` of an element. On a phone, only tabs have one."""
    node, region = element.node, region_of(element.node)
    if link_of(node):
        return digest(element.verb, _shape_of(node.link))
    if element.verb.is_scroll or not (region or layout.is_in_browser(node)):
        return ""
    neighbours = _controls_in(node.parent) if node.parent and region is not Region.SITE else ""
    if node.form:
        neighbours = _forms_in(root).get(node.form, "")
    return digest(_TWIN_NUMBER.sub("", element.key), without_numbers(node.link), neighbours)


def effect_of(before: ScreenAnalysis, after: ScreenAnalysis) -> str:
    """Return a digest of the screen that an action led to, or else of the controls it showed."""
    if before.identity.id != after.identity.id:
        return after.identity.id
    shown = after.candidates.keys() - before.candidates.keys()
    return digest(sorted({without_numbers(_TWIN_NUMBER.sub("", key)) for key in shown}))


def _shape_of(link: str) -> object:
    try:
        parts = urlsplit(link)
    except ValueError:
        return link
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    path = without_numbers(_NAME_OF_DATA.sub("*", parts.netloc + parts.path + route))
    return path, bool(parts.fragment), sorted({key for key, _ in parse_qsl(parts.query)})


@once_per_node
def _controls_in(parent: Node) -> str:
    return digest({without_numbers(each.label): 0 for each in parent.children if each.takes_touch})


@once_per_node
def _forms_in(root: Node) -> dict[int, str]:
    names: defaultdict[int, list[str]] = defaultdict(list)
    for node in (node for node in root.walk() if node.form):
        wording = node.wording if node.role is Role.FIELD else ""
        names[node.form].append(without_numbers(node.group or node.id_name or wording))
    return {form: digest([*dict.fromkeys(each)]) for form, each in names.items()}
