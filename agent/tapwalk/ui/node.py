"""One node of a screen's tree, in terms that fit any device."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import wraps
from typing import Any, NamedTuple, TypeVar

from tapwalk.ui.geometry import Rect

T = TypeVar("T")


def once_per_node(compute: Callable[[Node], T]) -> Callable[[Node], T]:
    """Keep a function's result on its node, so that many children can ask about one parent."""

    @wraps(compute)
    def remembered(node: Node) -> T:
        if compute not in node._facts:
            node._facts[compute] = compute(node)
        fact: T = node._facts[compute]
        return fact

    return remembered


class Role(StrEnum):
    """What a node is, in terms that fit any device. The driver sets it from the node's class."""

    GROUP = "group"
    TEXT = "text"
    IMAGE = "image"
    BUTTON = "button"
    FIELD = "field"
    TOGGLE = "toggle"  # a switch or a checkbox
    CHOICE = "choice"  # one of several, such as a radio button
    SLIDER = "slider"
    SPINNER = "spinner"  # shows that the app is busy
    LIST = "list"  # its children are rows
    SCROLL = "scroll"  # a page that may be taller than its frame
    STRIP = "strip"  # a page that may be wider than its frame
    PAGER = "pager"
    WEB = "web"  # its text is the page's title
    DRAWER = "drawer"  # an open panel that shuts off the rest of its window
    DRAWER_FRAME = "drawer frame"  # holds a drawer, open or not
    NOTICE = "notice"  # a passing message, such as a snackbar
    CANVAS = "canvas"  # has no tree, so its children were read by OCR
    SEEN = "seen"  # a line of text that was read by OCR
    UNREAD = "unread"  # has no tree and could not be read; its description says why
    OPTION = "option"  # the name of a setting or of a menu entry


SEEN_TEXT = "SeenText"  # the class of a node that was read by OCR
SCROLLERS = frozenset({Role.LIST, Role.SCROLL, Role.STRIP, Role.PAGER, Role.WEB, Role.CANVAS})


class Demands(NamedTuple):
    """The constraints that a field declares. Its form cannot be submitted unless they are met.

    - `pattern`: a regular expression for the whole text.
    - `shortest`: the fewest characters.
    - `least`, `most`: the lowest and the highest number, date or time.
    """

    pattern: str = ""
    shortest: int = 0
    least: str = ""
    most: str = ""


class Region(StrEnum):
    """Where a control stands, which says what other screens have it too."""

    UNKNOWN = ""
    TAB_BAR = "tab bar"
    SITE = "site"  # in the navigation or a sidebar
    AROUND_TABS = "around tabs"  # on a page that has tab panels, and in none of them

    @property
    def is_for_navigating(self) -> bool:
        return self in (Region.TAB_BAR, Region.SITE)


class Drop(NamedTuple):
    """Where a node can be dragged to: a point `x` and `y`, and the `label` of what is there.

    `moves` is True if the node would lose its place in a list or on a board.
    """

    x: int
    y: int
    label: str = ""
    moves: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """One node of a window's tree. Nodes compare by identity, and belong to one snapshot.

    - `class_name`, `role`: the toolkit's own class or tag, and what that means on any device.
    - `bounds`: where it is, in display pixels. Part of it may be scrolled out of sight.
    - `resource_id`: the id that the app gave it, if any.
    - `text`, `description`, `hint`: what it shows, its accessibility label, and a field's hint.
    - `clickable`, `long_clickable`, `checkable`, `scrollable`: what the device says it takes.
    - `checked`, `selected`, `focused`, `enabled`: its state.
    - `password`: True for a field that hides what is typed.
    - `index`: its place in the window, in document order.
    - `layer`: a sibling with a higher layer is drawn over this one.
    - `link`: the address that it leads to, where the device knows it.
    - `submits`: True if the device knows that it submits a form.
    - `form`: a number that the controls of one form share, or 0 if the device does not know it.
    - `markup`: what else the app's code calls it, such as a CSS class or the name of an icon.
    - `demands`: the constraints that a field declares.
    - `read_only`: True for a field that takes no typing, and that a tap may open a picker for.
    - `is_invalid`: True if its form cannot be submitted with what it holds.
    - `is_current`: True for a link to the page that it is on.
    - `group`: for a page's radio button, the name that it shares with the others of its choice.
    - `hoverable`: True if a pointer that rests on it is likely to bring out more controls.
    - `drop`: where it can be dragged to, if it can.
    - `region`: the part of a web page that it is in.
    - `children`, `parent`: the tree. `parent` is set when the parent is created.
    """

    class_name: str
    bounds: Rect
    role: Role = Role.GROUP
    resource_id: str = ""
    text: str = ""
    description: str = ""
    hint: str = ""
    clickable: bool = False
    long_clickable: bool = False
    checkable: bool = False
    checked: bool = False
    scrollable: bool = False
    selected: bool = False
    focused: bool = False
    password: bool = False
    enabled: bool = True
    index: int = 0
    layer: int = 0
    children: tuple[Node, ...] = field(default=(), repr=False)
    link: str = ""
    submits: bool = False
    markup: str = ""
    demands: Demands | None = None
    form: int = 0
    read_only: bool = False
    is_invalid: bool = False
    is_current: bool = False
    group: str = ""
    hoverable: bool = False
    drop: Drop | None = None
    region: Region = Region.UNKNOWN
    parent: Node | None = field(default=None, init=False, repr=False)
    _facts: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        for child in self.children:
            object.__setattr__(child, "parent", self)

    @property
    def stable_id(self) -> str:
        """A name that survives a fresh scrape, made from the id, text, description or place."""
        if self.resource_id:
            return f"res:{self.resource_id}"
        if self.text:
            return f"txt:{self.class_name}|{self.text}"
        if self.description:
            return f"cd:{self.class_name}|{self.description}"
        x, y = self.bounds.center
        return f"pos:{self.class_name}|{x}:{y}"

    @property
    def stability_score(self) -> int:
        """How likely `stable_id` is to name the same node later, from 0 to 100."""
        if self.resource_id:
            return 100
        if self.text:
            return 80 if self.description else 60
        return 40 if self.description else 0

    @property
    def id_name(self) -> str:
        """The id without its package: `save` for `org.example:id/save`."""
        return self.resource_id.rpartition("/")[2]

    @property
    def is_named(self) -> bool:
        """Whether its id says what it is for, which `button1` does not."""
        return bool(self.resource_id) and not self.resource_id[-1].isdigit()

    @property
    def short_class(self) -> str:
        return sys.intern(self.class_name.rpartition(".")[2])

    @property
    def takes_touch(self) -> bool:
        return self.clickable or self.long_clickable or self.role in (Role.FIELD, Role.SLIDER)

    @property
    def words(self) -> tuple[str, str, str, str]:
        """All the text that the app put in it."""
        return self.text, self.description, self.hint, self.link

    @property
    def content(self) -> str:
        """What a field holds. This is empty if the device shows the hint as the field's text."""
        return "" if self.text == self.hint else self.text

    @property
    def wording(self) -> str:
        """What the node itself says. A field says what it is for, never what it holds."""
        if self.role is Role.FIELD:
            return self.hint or self.description
        if self.role is Role.SLIDER:
            return self.description
        return self.text.strip() or self.description.strip()

    def walk(self, unless: Callable[[Node], bool] | None = None) -> Iterator[Node]:
        """Yield this node and all below it in document order, less the subtrees `unless` picks."""
        stack = [self]
        while stack:
            node = stack.pop()
            if node is self or unless is None or not unless(node):
                yield node
                stack.extend(reversed(node.children))

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def is_within(self, other: Node) -> bool:
        return self is other or other in self.ancestors()

    def parts(self) -> Iterator[Node]:
        """Yield the nodes whose touches go to this one. Other controls inside it are left out."""
        return self.walk(unless=lambda node: node.takes_touch)

    @property
    @once_per_node
    def label(self) -> str:
        """What a person would call this control. Visible text is preferred to a description."""
        if self.wording or self.role is Role.FIELD:
            return self.wording
        parts = [part for part in self.parts() if part.wording]
        written = (part for part in parts if part.text and part.role is not Role.TOGGLE)
        named = next(written, parts[0] if parts else None)
        return named.wording if named else ""
