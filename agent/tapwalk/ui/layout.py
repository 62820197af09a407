"""The parts that screens are made of: rows, tabs, titles and the top bar."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import SCROLLERS, Node, Role, once_per_node
from tapwalk.ui.snapshot import Window, WindowKind
from tapwalk.ui.text import without_numbers
from tapwalk.ui.vocabulary import SETTINGS, UP

# A status bar and a toolbar take about this share of a phone's long side.
_TOP_BAR = 0.115
_LONGEST_MENU = 16
_FARTHEST_CAPTION = 32  # siblings


def visible_bounds(node: Node) -> Rect:
    """Return the node's bounds, less what a scrolling ancestor or the window cuts off."""
    bounds = node.bounds
    for ancestor in node.ancestors():
        if ancestor.role in SCROLLERS or ancestor.parent is None:
            bounds = bounds.clip(ancestor.bounds)
    return bounds


@once_per_node
def runs_sideways(scroller: Node) -> bool:
    if scroller.role is Role.STRIP or is_pager(scroller):
        return True
    boxes = [child.bounds for child in scroller.children]
    if scroller.role is not Role.LIST or len(boxes) < 2:
        return False
    return max(box.top for box in boxes) < min(box.bottom for box in boxes)


def is_pager(node: Node) -> bool:
    """A pager is often built from a list in which one row fills the whole list."""
    is_filled = len(node.children) == 1 and node.children[0].bounds == node.bounds
    return node.role is Role.PAGER or (node.role is Role.LIST and is_filled and _scrolls(node))


@once_per_node
def rows_of(node: Node) -> tuple[Node, ...]:
    """Return the children that repeat one pattern: a list's rows, or a group's look-alikes."""
    if node.role is Role.LIST:
        return () if is_pager(node) else node.children
    if node.role is Role.CANVAS:
        return ()
    if len(node.children) < 3 or runs_sideways(node) or any(map(is_tab, node.children)):
        return ()
    touchable = [child for child in node.children if child.takes_touch]
    patterns = Counter(map(_pattern, touchable))
    return tuple(
        child
        for child in touchable
        if child.role is not Role.FIELD
        and patterns[_pattern(child)] >= 3
        and (child.resource_id or len(texts_of(child)) > 1 or _scrolls(node))
    )


def row_of(node: Node) -> Node | None:
    """Return the innermost row that the node is, or is part of."""
    return next(filter(is_row, (node, *node.ancestors())), None)


def is_row(node: Node) -> bool:
    return node.parent is not None and node in _set_of_rows(node.parent)


@once_per_node
def _set_of_rows(node: Node) -> frozenset[Node]:
    return frozenset(rows_of(node))


def _pattern(node: Node) -> tuple[str, str]:
    return node.class_name, node.resource_id


def _scrolls(group: Node) -> bool:
    return group.scrollable or (group.parent is not None and group.parent.scrollable)


@once_per_node
def texts_of(row: Node) -> list[str]:
    """Return what is written in a row, apart from the ON and OFF of a switch."""
    return [
        node.text.strip()
        for node in row.walk()
        if node.text.strip() and node.role is not Role.FIELD and not is_state_word(node)
    ]


def is_state_word(node: Node) -> bool:
    return node.role is Role.TOGGLE and node.text.casefold() in ("on", "off")


@once_per_node
def row_title(row: Node) -> str:
    return next(iter(texts_of(row)), "") or row.label


@once_per_node
def overflows(scroller: Node) -> bool:
    """Whether some of the content is out of sight. Some apps flag every list as scrollable."""
    if not scroller.scrollable:
        return False
    if scroller.role is not Role.LIST or runs_sideways(scroller):
        return True
    if not scroller.children:
        return False
    spare = scroller.bounds.bottom - max(row.bounds.bottom for row in scroller.children)
    return spare < scroller.bounds.height // 5


@once_per_node
def holds_options(collection: Node) -> bool:
    """Whether the rows are marked up as settings or menu entries."""
    return any(node.role is Role.OPTION for node in collection.walk())


def is_menu(collection: Node, window: Window, activity: str) -> bool:
    """Whether the rows are the app's own fixed entries, all in sight, and not its data."""
    rows = rows_of(collection)
    if not rows or overflows(collection):
        return False
    if holds_options(collection):
        return True
    if not 1 < len(rows) <= _LONGEST_MENU or not all(is_caption(row_title(r)) for r in rows):
        return False
    if SETTINGS.find(f"{activity.rpartition('.')[2]} {collection.id_name}"):
        return True
    # Data has details beside its name, buttons of its own, or a field that adds to it.
    return not window.has_field and all(
        len(texts_of(row)) <= 1 and not any(_is_row_button(node, row) for node in row.walk())
        for row in rows
    )


def _is_row_button(node: Node, row: Node) -> bool:
    return node is not row and node.takes_touch and node.role is not Role.TOGGLE


def is_caption(text: str) -> bool:
    """Whether a designer could have written this, as opposed to a file name or a number."""
    return (
        0 < len(text) <= 40
        and not text[0].islower()
        and without_numbers(text) == text
        and not any(mark in text.rstrip(".") for mark in "/.@_")
    )


def is_tab(node: Node) -> bool:
    """Whether the node is one of a set of look-alikes, of which exactly one is selected."""
    return node.parent is not None and node.class_name in _classes_of_tabs(node.parent)


@once_per_node
def _classes_of_tabs(bar: Node) -> set[str]:
    selected = Counter(child.class_name for child in bar.children if child.selected)
    if not selected or (bar.role is Role.LIST and not runs_sideways(bar)):
        return set()
    alike = Counter(child.class_name for child in bar.children)
    clickable = {child.class_name for child in bar.children if child.clickable}
    return {name for name in clickable if alike[name] > 1 and selected[name] == 1}


def is_in_list(node: Node) -> bool:
    return any(ancestor.role is Role.LIST for ancestor in node.ancestors())


def is_bare_place(node: Node) -> bool:
    """Whether it only marks where to touch, and is not in the tree."""
    return node.parent is None and node.role is Role.SEEN


def is_in_browser(node: Node) -> bool:
    return [node, *node.ancestors()][-1].role is Role.WEB


def is_numbered(control: Node) -> bool:
    """Whether its number tells it from its neighbours, as in Page 1 and Page 2, and is no count."""
    steady = without_numbers(control.label)
    parent = control.parent
    return steady != control.label and parent is not None and _steady_labels_in(parent)[steady] > 1


@once_per_node
def _steady_labels_in(parent: Node) -> Counter[str]:
    return Counter(without_numbers(child.label) for child in parent.children if child.clickable)


def is_whole_body(collection: Node, window: Window) -> bool:
    """Whether the page is nothing but rows of one kind to choose from, under its top bar."""
    rows = [row for row in rows_of(collection) if row.clickable]
    rest = window.root.walk(unless=lambda node: node is collection)
    return (
        bool(rows)
        and len({(_pattern(row), len(texts_of(row)) > 2) for row in rows}) == 1
        and not any(_is_row_button(node, row) for row in rows for node in row.walk())
        and not any(node.text and not in_top_bar(node, window) for node in rest)
    )


@once_per_node
def is_control(node: Node) -> bool:
    """Whether the node takes touches for itself, and is not a backdrop that only swallows them."""
    if not node.takes_touch or node.role in SCROLLERS:
        return False
    root = [node, *node.ancestors()][-1]
    is_small = node.bounds.area * 3 < root.bounds.area
    return is_small or not any(part.takes_touch for part in node.walk() if part is not node)


def outside_controls(window: Window) -> Iterator[Node]:
    """Yield the nodes that are in no control. Text read by OCR is included, as it may be prose."""
    return window.active.walk(unless=lambda node: node.role is not Role.SEEN and is_control(node))


def in_top_bar(node: Node, window: Window) -> bool:
    frame = window.root.bounds
    reach = frame.top + _TOP_BAR * max(frame.width, frame.height)
    return window.kind is WindowKind.PAGE and node.bounds.center.y < reach


def has_up_button(window: Window) -> bool:
    return any(in_top_bar(node, window) and UP.find(node.description) for node in window.nodes)


@lru_cache(maxsize=4)
def title_of(window: Window) -> str:
    """Return the text in a page's top bar, or the first thing that a dialog says."""
    if window.place:
        return window.place.heading
    is_page = window.kind is WindowKind.PAGE

    def is_content(node: Node) -> bool:
        if node.role in (Role.LIST, Role.WEB, Role.DRAWER, Role.NOTICE) or is_tab(node):
            return True
        if is_page and overflows(node) and in_top_bar(node, window):
            return True
        return is_control(node) and node.enabled and not UP.find(node.description)

    for node in window.root.walk(unless=is_content):
        says = node.role in (Role.TEXT, Role.OPTION) or (
            node.role is Role.GROUP and not node.children
        )
        if not says or not node.wording or node.takes_touch or UP.find(node.description):
            continue
        if not is_page or (in_top_bar(node, window) and not _inside_scrolled_page(node)):
            return node.wording
    return ""


def _inside_scrolled_page(node: Node) -> bool:
    """Whether scrolling could have put this text where a title belongs."""
    return any(
        ancestor.role is Role.SCROLL and ancestor.scrollable and len(ancestor.children) == 1
        for ancestor in node.ancestors()
    )


def face_of(control: Node, window: Window) -> list[Node]:
    """Return the nodes that say what a control does: its own parts, and any text drawn over it."""
    box = control.bounds
    near = window.loose_texts_by_place.overlapping(box) if is_control(control) else ()
    loose = (node for node in near if box.contains(node.bounds.center))
    return list(dict.fromkeys([*control.parts(), *loose]))


def purpose_of(field: Node) -> str:
    """Join every clue to what a field is for: its hint, its id and the caption before it."""
    # Before Android 8 an empty field shows its hint only as its text.
    shown = "" if field.hint or field.password else field.text[:60]
    return " ".join(filter(None, [field.wording, field.id_name, shown, caption_of(field)]))


@once_per_node
def _places_in(parent: Node) -> dict[Node, int]:
    return {child: place for place, child in enumerate(parent.children)}


@once_per_node
def caption_of(field: Node) -> str:
    """Return the text before a field that says what the field is for."""
    inner = field
    for outer in islice(field.ancestors(), 3):
        if outer.wording and outer.role not in SCROLLERS:
            return outer.wording[:60]
        for place in islice(reversed(range(_places_in(outer)[inner])), _FARTHEST_CAPTION):
            sibling = outer.children[place]
            if sibling.role is Role.FIELD and not (sibling.wording or field.wording):
                continue  # one caption serves all the boxes of a code
            if any(node.takes_touch for node in sibling.walk()):
                return ""
            if sibling.label:
                return sibling.label[:60]
        inner = outer
    return ""
