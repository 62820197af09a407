"""The things to try on a screen, each with a key that finds it again in a later snapshot."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tapwalk.ui import layout
from tapwalk.ui.action import Verb
from tapwalk.ui.node import SCROLLERS, SEEN_TEXT, Node, Role, once_per_node
from tapwalk.ui.snapshot import Snapshot, Window
from tapwalk.ui.text import id_words, one_line, squashed, without_numbers

_LINE_OF_A_LABEL = 60


@dataclass(frozen=True, slots=True)
class Element:
    """One way to operate one node. A button that can also be held gives two elements."""

    node: Node
    verb: Verb
    name: str  # the stable id, and what tells its twins apart
    label: str
    series: str = ""  # shared by the same control in each row of a list of data
    in_menu: bool = False

    @property
    def key(self) -> str:
        return f"{self.verb} {self.name}"

    @property
    def is_crosswise(self) -> bool:
        """Whether this swipes across a list's axis, which can reveal a row's hidden actions."""
        return self.verb.is_scroll and self.verb.is_sideways != layout.runs_sideways(self.node)


@dataclass(frozen=True, slots=True)
class _Row:
    node: Node
    collection: Node
    is_menu_entry: bool


def elements_of(snapshot: Snapshot) -> list[Element]:
    """Return every element of the front window, in document order."""
    if snapshot.front is None:
        return []
    found = list(_operable(snapshot.front, snapshot.activity))
    twins = Counter(node.resource_id for node, _, _ in found)
    taken: Counter[str] = Counter()
    elements = []
    for node, row, verbs in found:
        if node.form and node.is_named and twins[node.resource_id] == 1 and not node.checkable:
            row = None  # a form that is laid out as a table
        name = _name(node, row, has_twin=twins[node.resource_id] > 1)
        taken[name] += 1
        if taken[name] > 1:
            name += f" #{taken[name]}"
        in_menu = row is not None and row.is_menu_entry
        series = _series(node, row) if row and not in_menu else ""
        label = _label(node, row)
        elements += [Element(node, verb, name, label, series, in_menu) for verb in verbs]
    return [*elements, *_links_in_texts(snapshot)]


def exact_names(names: Iterable[str]) -> dict[str, str]:
    """Give each element's name of one screen the form that a rule uses.

    Twins differ only by their order, so each says how many there are. Once one of them is gone, a
    rule for it cannot pass to the next.
    """
    known = dict.fromkeys(names)
    places = {}
    for name in known:
        first, _, number = name.rpartition(" #")
        places[name] = (first, int(number)) if first in known and number.isdecimal() else (name, 1)
    sizes = Counter(first for first, _ in places.values())
    return {
        name: f"{first} #{number} of {sizes[first]}" if sizes[first] > 1 else name
        for name, (first, number) in places.items()
    }


def _links_in_texts(snapshot: Snapshot) -> Iterator[Element]:
    """Each is a bare place, which bears all the words of its text for the guard to judge."""
    for text in (node for node in snapshot.nodes if node.index in snapshot.text_links):
        for number, box in enumerate(snapshot.text_links[text.index], start=1):
            lines = "\n".join(textwrap.wrap(text.text, _LINE_OF_A_LABEL))
            node = Node(SEEN_TEXT, box, Role.SEEN, text=lines, hint=text.text, clickable=True)
            name = f"link {number}|{_steady(text)}"
            yield Element(node, Verb.TAP, name, f"link {number} in {one_line(text.text)}")


def controls_of(snapshot: Snapshot) -> list[Element]:
    """Return one element for each node that can be tapped, held or typed into."""
    first: dict[Node, Element] = {}
    for element in elements_of(snapshot):
        if not element.verb.is_scroll:
            first.setdefault(element.node, element)
    return list(first.values())


def _operable(window: Window, activity: str) -> Iterator[tuple[Node, _Row | None, list[Verb]]]:
    stack: list[tuple[Node, _Row | None]] = [(window.active, None)]
    while stack:
        node, row = stack.pop()
        if verbs := list(_verbs(node, row)):
            yield node, row, verbs
        rows = set(layout.rows_of(node))
        is_menu = bool(rows) and (
            window.active.role is Role.DRAWER
            or layout.holds_options(node)
            or layout.is_menu(node, window, activity)
        )
        for child in reversed(node.children):
            is_row = child in rows and not _is_of_layout(child)
            stack.append((child, _Row(child, node, is_menu) if is_row else row))


def _is_of_layout(row: Node) -> bool:
    """A row of a table that holds other tables, or several forms, lays out a page."""
    parts = list(row.walk()) if row.class_name == "tr" else []
    forms = {part.form for part in parts if part.role is Role.FIELD} - {0}
    return len(forms) > 1 or any(part.class_name == "tbody" for part in parts)


def _verbs(node: Node, row: _Row | None) -> Iterator[Verb]:
    if node.role is Role.FIELD:
        # A tap on a phone's field can open a picker. On a page, typing gives the focus too.
        yield from () if node.read_only else (Verb.TYPE,)
        if node.read_only or not layout.is_in_browser(node):
            yield Verb.TAP
        if node.focused and takes_enter(node):
            yield Verb.ENTER
        return
    if node.hoverable:
        yield Verb.HOVER
    if node.drop or node.role is Role.SLIDER:
        yield Verb.DRAG
    if node.role is Role.SLIDER and layout.is_in_browser(node):
        return
    # A list reports that it is clickable on behalf of its rows.
    is_frame = node.role in SCROLLERS and bool(node.children)
    if not is_frame:
        if (
            node.clickable
            or node.role in (Role.SLIDER, Role.UNREAD)
            or _is_unflagged_control(node, row)
        ):
            yield Verb.TAP
        is_held_row = row is not None and row.node is node and row.collection.long_clickable
        if node.long_clickable or is_held_row:
            yield Verb.LONG_TAP
    along, across = (Verb.SCROLL_DOWN, Verb.SCROLL_UP), (Verb.SCROLL_RIGHT, Verb.SCROLL_LEFT)
    if layout.runs_sideways(node):
        along, across = across, along
    if node.scrollable:
        yield from along
    if node.role is Role.LIST and node.children and not _in_web_page(node):
        yield from across


def takes_enter(field: Node) -> bool:
    """In a page's form of several fields, Enter only sends the form, as its button would."""
    root = [field, *field.ancestors()][-1]
    is_line = not (field.read_only or field.class_name == "textarea")
    return is_line and (not field.form or field in _fields_that_send(root))


@once_per_node
def _fields_that_send(root: Node) -> set[Node]:
    """Return the last field of each form that is a lone field, or that has no submit button."""
    controls = [node for node in root.walk() if node.form]
    sizes = Counter(node.form for node in controls if not node.submits)
    long = {node.form for node in controls if node.submits and sizes[node.form] > 1}
    fields = (node for node in controls if node.role is Role.FIELD and node.form not in long)
    return set({field.form: field for field in fields}.values())


def _is_unflagged_control(node: Node, row: _Row | None) -> bool:
    """Lists often handle their rows' taps themselves, and then nothing is flagged clickable."""
    if row is not None and row.node is node:
        return bool(node.label or node.checkable) and not _in_web_page(node)
    is_in_control = any(a.clickable and a.role not in SCROLLERS for a in node.ancestors())
    return node.checkable and row is None and not is_in_control


def _in_web_page(node: Node) -> bool:
    return any(ancestor.role is Role.WEB for ancestor in node.ancestors())


def _name(node: Node, row: _Row | None, *, has_twin: bool) -> str:
    base = node.stable_id if node.resource_id else node.short_class
    if node.resource_id and not node.is_named and node.label and layout.is_in_browser(node):
        base = without_numbers(base)  # such a number often counts the elements made so far
    if node.role in SCROLLERS and node.children:
        return base
    if row is not None:
        # Numbers count here: they are all that tells "Item 1" from "Item 2".
        own = "" if node is row.node or node.resource_id else _steady(node)
        return f"{base}|{own} in {layout.row_title(row.node)[:80]}"
    if node.is_named and not has_twin and node.role is not Role.BUTTON:
        return base
    if node.role is Role.SEEN:
        return f"{base}|{squashed(node.text if layout.is_numbered(node) else _steady(node))}"
    if layout.is_numbered(node):
        return f"{base}|{node.label[:80]}"
    return f"{base}|{_steady(node) or _nearest_id(node)}"


def _steady(node: Node) -> str:
    """Return the part of a label that neither a tap nor the clock will change."""
    return "" if layout.is_state_word(node) else without_numbers(node.label)[:80]


def _nearest_id(node: Node) -> str:
    return next((a.id_name for a in node.ancestors() if a.resource_id), "")


def _series(node: Node, row: _Row) -> str:
    holder = row.collection.id_name or row.collection.short_class
    has_toggle = any(part.checkable for part in node.parts())
    part = without_numbers(node.id_name) or node.short_class
    return f"{holder}/{'row ' if node is row.node else ''}{part}{' toggle' if has_toggle else ''}"


def _label(node: Node, row: _Row | None) -> str:
    if node.role in SCROLLERS and node.children:
        return one_line(" ".join(id_words(node.id_name)) or node.role)
    if node.role is Role.UNREAD:
        return "an area with no tree"
    own = "" if layout.is_state_word(node) else node.label
    if not own and node.role is Role.FIELD and not (node.password or layout.is_in_browser(node)):
        own = node.text  # before Android 8 this is the only place that holds the hint
    label = one_line(own or " ".join(id_words(node.id_name)) or node.short_class)
    title = one_line(layout.row_title(row.node)) if row and row.node is not node else ""
    return f"{label} ({title})" if title and title != label else label
