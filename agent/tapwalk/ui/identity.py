"""Which screen a snapshot shows.

A screen is its activity, the ids and labels of what stays put, its selected tabs, and the entries
of its menus. What scrolls, ticks, toggles or comes from data is left out.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from tapwalk.ui import layout
from tapwalk.ui.node import Node, Role, once_per_node
from tapwalk.ui.snapshot import Snapshot, Window, WindowKind
from tapwalk.ui.text import Phrases, digest, one_line, without_numbers, words
from tapwalk.ui.vocabulary import NUMBERED_PLACES, ROW_COMMANDS

# Ids of things that come and go on one screen.
_PASSING = Phrases("""
    empty, placeholder, error, loading, progress, badge, banner, ad, ads, adview, toast, tooltip
    clear, search close btn, search voice btn, text input, textinput, bar background, scrim
    navigation bar item, fab, fast scroller
""")
_LONGEST_LABEL = 1000
_QUOTED = re.compile(r"""["“„«「『‘].*?["”“»」』’]|(?<!\w)'.*?'(?!\w)|\S*[/@]\S+""")
_NUMBERED_NAME = re.compile(r"[^\W\d][^\d:(]{0,40}\d{1,4}([.-]\d{1,4})*")
# Labels that a tap turns into one another.
_FLIPPING = Phrases("""
    play, pause, start, stop, resume, like, unlike, liked, follow, unfollow, following, mute, unmute
    show, hide, expand, collapse, enable, disable, on, off
""")
_SITE_SEPARATOR = re.compile(r"\s[-–—|·]\s")


@dataclass(frozen=True, slots=True)
class Identity:
    """Which screen a snapshot shows.

    - `id`: the same for the same screen in every run.
    - `family`: shared by screens that are built alike and differ only in their words.
    - `name`: a short name for people, usually the title.
    - `former_id`: the id that the first release gave this snapshot, if that was another.
    """

    id: str
    family: str
    name: str
    former_id: str = ""

    def answers_to(self, id: str) -> bool:
        return bool(id) and id in (self.id, self.former_id)

    def as_known_to(self, screens: Container[str]) -> Identity:
        """Return it under its former id if a map has that, as one from the first release does."""
        is_on_map = self.former_id in screens
        return replace(self, id=self.former_id, former_id=self.id) if is_on_map else self


@dataclass(frozen=True, slots=True)
class _Trait:
    value: str
    is_wording: bool = False


def identify(snapshot: Snapshot) -> Identity:
    """Return the `Identity` of a snapshot. It depends on nothing but that snapshot."""
    window = snapshot.front
    if window is None:
        return Identity(id=digest(), family=digest(), name="Blank")
    if known := window.place:
        seen = sorted(_as_seen(node).value for node in window.nodes if node.role is Role.SEEN)
        first = digest(snapshot.activity, known.marks, seen)
        id = digest(known.sole_marks, seen) if known.sole_marks else first
        family, name = digest(known.family or known.marks), one_line(known.name, 48)
    else:
        traits = set(_Reader(window, snapshot.activity).traits())
        place = (window.package, snapshot.activity)
        first = digest(place, sorted(trait.value for trait in traits))
        id = digest(place, commands) if (commands := _commands_on_a_row(window)) else first
        build = sorted({without_numbers(t.value) for t in traits if not t.is_wording})
        family, name = digest(place, build), _name(window, snapshot.activity)
    return Identity(id, family, name, "" if first == id else first)


def _commands_on_a_row(window: Window) -> list[str]:
    """Return the entries of a titled menu of commands. Its title is the name of a row of data."""
    lists = [node for node in window.nodes if node.role is Role.LIST]
    if window.kind is not WindowKind.POPUP or len(lists) != 1 or not layout.title_of(window):
        return []
    entries = [layout.row_title(row) for row in lists[0].children]
    is_choice = window.fields or any(node.checkable for node in window.nodes)
    has_commands = any(map(ROW_COMMANDS.find, entries)) and not (
        is_choice or layout.overflows(lists[0])
    )
    return [_wording("entry", entry).value for entry in entries] if has_commands else []


class _Reader:
    """Collects the traits of one window, which are hashed into the screen's id."""

    def __init__(self, window: Window, activity: str) -> None:
        self._window = window
        self._activity = activity
        self._is_popup = window.kind is not WindowKind.PAGE
        self._title = layout.title_of(window)

    def traits(self) -> Iterator[_Trait]:
        if self._window.active.role is Role.DRAWER:
            # A drawer is one screen, whichever page is behind it and whoever is signed in.
            yield _Trait(f"drawer {self._window.active.id_name}")
            return
        if self._is_popup:
            yield _Trait("popup")
            yield _wording("title", self._title)
        elif _is_numbered_place(self._title):
            yield _name_of_place("title", self._title)
        yield from self._read(self._window.root)

    def _read(self, node: Node) -> Iterator[_Trait]:
        if node.role in (Role.NOTICE, Role.SPINNER) or _PASSING.find(node.id_name):
            return
        if layout.is_tab(node):
            if node.selected:
                yield _wording("tab", node.label or node.id_name)
            return
        yield from self._own_traits(node)
        if node.role is Role.CANVAS:
            yield from (_as_seen(text) for text in node.children)
        elif node.role is Role.WEB:
            yield from self._read_web_page(node)
        elif node.role in (Role.SCROLL, Role.STRIP) and self._may_scroll(node):
            yield from self._read_scrolling_page(node)
        else:
            rows = layout.rows_of(node)
            if rows or (node.role is Role.LIST and not node.children):
                yield from self._read_rows(node, rows)
            for child in node.children:
                if not layout.is_row(child):
                    yield from self._read(child)

    def _own_traits(self, node: Node) -> Iterator[_Trait]:
        if node.resource_id and (node.takes_touch or node.children or node.role is Role.LIST):
            yield _Trait(f"id {node.id_name}")
        if node.role is Role.FIELD:
            yield _Trait("field")
            yield _wording("field", "" if node.resource_id else node.hint)
        elif node.clickable and not node.checkable and _is_known_by_label(node):
            describe = _name_of_place if layout.is_numbered(node) else _wording
            yield describe(
                "control",
                _FLIPPING.strike(node.label) if _FLIPPING.find(node.label) else node.label,
            )

    def _may_scroll(self, node: Node) -> bool:
        """Whether the content depends on a scroll position, now or once a keyboard takes room."""
        if len(node.children) > 1 and node.role is Role.SCROLL:
            return False  # a frame that only coordinates a toolbar with what scrolls below it
        return node.scrollable or (bool(self._title) and not self._is_popup and _has_field(node))

    def _read_scrolling_page(self, page: Node) -> Iterator[_Trait]:
        for child in page.children:
            yield _Trait(f"id {child.id_name}")
        if page.role is Role.STRIP:
            yield from self._selected_tabs(page)
        elif _has_field(page) or layout.holds_options(page) or self._is_top_level:
            yield _wording("title", self._title)

    def _read_rows(self, collection: Node, rows: tuple[Node, ...]) -> Iterator[_Trait]:
        if layout.runs_sideways(collection):
            yield from self._selected_tabs(collection)
        elif self._is_popup and self._title:
            return  # the title names the dialog, and its choices may be data
        elif layout.is_menu(collection, self._window, self._activity):
            yield _name_of_place("title", self._title)
            yield from (_name_of_place("entry", layout.row_title(row)) for row in rows)
        elif layout.holds_options(collection) or self._has_no_ids or self._is_submenu(collection):
            yield _name_of_place("title", self._title)

    def _read_web_page(self, page: Node) -> Iterator[_Trait]:
        inner = [node for node in page.walk() if node.role is Role.WEB][-1]
        # Titles run "Article - Site", and the articles of a site are its detail pages.
        yield _wording("site", _SITE_SEPARATOR.split(inner.text)[-1])
        if not inner.scrollable:
            yield _Trait("short page")
            for node in inner.walk():
                if node.role is Role.BUTTON:
                    yield _wording("control", node.label)

    def _selected_tabs(self, strip: Node) -> Iterator[_Trait]:
        for node in strip.walk():
            if node.selected and layout.is_tab(node):
                yield _wording("tab", node.label or node.id_name)

    def _is_submenu(self, collection: Node) -> bool:
        return layout.is_whole_body(collection, self._window) and not self._is_top_level

    @cached_property
    def _is_top_level(self) -> bool:
        """A page with no Up button is not a detail page, so its title is not data."""
        return not layout.has_up_button(self._window)

    @cached_property
    def _has_no_ids(self) -> bool:
        """Compose and Flutter give no ids, so only the title can tell their lists apart."""
        named = (node for node in self._window.nodes if node.takes_touch and node.resource_id)
        is_bare = not any(
            node.role is Role.LIST and node.resource_id for node in self._window.nodes
        )
        return is_bare and next(named, None) is None and self._is_top_level


def _is_known_by_label(control: Node) -> bool:
    """A control with a telling id may change its label, as Start does to Stop."""
    if control.role is Role.BUTTON:
        return not control.is_named
    if control.resource_id or control.role is Role.LIST:
        return False
    # A lone link in a page, such as "By Ann", is data. Icons and sets of entries are not.
    is_one_of_many = control.parent and _clickable_classes(control.parent)[control.class_name] > 1
    is_button = any(part.role is Role.BUTTON for part in control.parts())
    return is_one_of_many or is_button or not layout.texts_of(control)


@once_per_node
def _clickable_classes(parent: Node) -> Counter[str]:
    return Counter(child.class_name for child in parent.children if child.clickable)


def _has_field(node: Node) -> bool:
    return any(part.role is Role.FIELD for part in node.walk())


def _wording(kind: str, text: str) -> _Trait:
    """Make a trait of a label without its data: quoted names, paths, addresses and numbers."""
    steady = without_numbers(_QUOTED.sub("", text[:_LONGEST_LABEL].partition("\n")[0]))
    is_mostly_number = "#" in steady and len(steady) <= 16
    return _Trait(f"{kind} {'#' if is_mostly_number else words(steady[:80])}", is_wording=True)


def _name_of_place(kind: str, text: str) -> _Trait:
    """Make a trait as `_wording` does, but keep the number in a name such as "Chapter 2"."""
    if _NUMBERED_NAME.fullmatch(text):
        return _Trait(f"{kind} {words(text)}", is_wording=True)
    return _wording(kind, text)


def _is_numbered_place(text: str) -> bool:
    """Level 2 is a different screen from Level 1, but Order 2 and Score 2 only show other data."""
    return bool(_NUMBERED_NAME.fullmatch(text)) and NUMBERED_PLACES.is_whole(without_numbers(text))


def _as_seen(text: Node) -> _Trait:
    has_name = layout.is_numbered(text) or _is_numbered_place(text.text)
    trait = (_name_of_place if has_name else _wording)("seen", text.text)
    return _Trait(trait.value.replace(" ", ""), is_wording=True)


def _name(window: Window, activity: str) -> str:
    if window.active.role is Role.DRAWER:
        return "Drawer"
    seen = [node.text for node in window.nodes if node.role is Role.SEEN]
    seen.sort(key=lambda text: without_numbers(text) != text and not _is_numbered_place(text))
    title = " › ".join(filter(None, [layout.title_of(window), *seen[:1]]))
    if window.kind is WindowKind.POPUP:
        entries = [node.label for node in window.nodes if node.clickable and node.label]
        return one_line(f"Dialog: {title}" if title else f"Menu: {', '.join(entries[:3])}", 48)
    tabs = [node.label for node in window.nodes if node.selected and layout.is_tab(node)]
    place = words(activity.rpartition(".")[2].replace("Activity", "")).capitalize()
    first_words = next((node.wording for node in window.nodes if node.wording), "Untitled")
    return one_line(
        " › ".join(dict.fromkeys(filter(None, [title or place or first_words, *tabs]))), 48
    )
