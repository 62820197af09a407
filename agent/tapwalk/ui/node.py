"""One node of a screen's tree, in terms that fit any device."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from tapwalk.ui.geometry import Rect


class Role(StrEnum):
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
    STRIP = "strip"  # the same, sideways
    PAGER = "pager"
    WEB = "web"  # its text is the page's title
    DRAWER = "drawer"  # an open panel that shuts off the rest of its window
    DRAWER_FRAME = "drawer frame"  # holds a drawer, open or not
    NOTICE = "notice"  # a passing message, such as a snackbar
    CANVAS = "canvas"  # has no tree, so its children were read by OCR
    SEEN = "seen"  # such a child
    UNREAD = "unread"  # has no tree and could not be read; its description says why
    OPTION = "option"  # the name of a setting or of a menu entry


SEEN_TEXT = "SeenText"  # the class of a node that was read by OCR
SCROLLERS = frozenset({Role.LIST, Role.SCROLL, Role.STRIP, Role.PAGER, Role.WEB, Role.CANVAS})


class Demands(NamedTuple):
    """What a field declares of its text. Its form is not submitted otherwise."""

    pattern: str = ""  # a regular expression for the whole text
    shortest: int = 0
    least: str = ""  # a number, a date or a time
    most: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Node:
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
    index: int = 0  # its place in the window, in document order
    layer: int = 0  # a sibling with a higher layer is drawn over this one
    children: tuple[Node, ...] = field(default=(), repr=False)
    link: str = ""  # the address that it leads to, where the device knows
    submits: bool = False  # the device knows that it submits a form
    markup: str = ""  # what the app's code calls it besides its id, such as a class or an icon
    demands: Demands | None = None
    parent: Node | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        for child in self.children:
            object.__setattr__(child, "parent", self)

    @property
    def stable_id(self) -> str:
        """A name that survives a fresh scrape: by id, else text, else description, else place."""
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
        """What a field holds. An empty one gives its hint as its text."""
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
        """This node and those below it in document order, less the subtrees that `unless` picks."""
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
        """The nodes whose touches come to this one: itself, and all below but other controls."""
        return self.walk(unless=lambda node: node.takes_touch)

    @property
    def label(self) -> str:
        """What a person would call this control. Visible text is preferred to a description."""
        if self.wording or self.role is Role.FIELD:
            return self.wording
        parts = [part for part in self.parts() if part.wording]
        written = (part for part in parts if part.text and part.role is not Role.TOGGLE)
        named = next(written, parts[0] if parts else None)
        return named.wording if named else ""
