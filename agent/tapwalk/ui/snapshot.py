"""Everything that a device showed at one moment."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import SCROLLERS, Node, Role
from tapwalk.ui.text import digest, without_numbers
from tapwalk.ui.vocabulary import LOADING

MASK = "•••"  # stands for text that is private


class Owner(StrEnum):
    APP = "app"
    SYSTEM = "system"
    FOREIGN = "foreign"


class WindowKind(StrEnum):
    PAGE = "page"
    POPUP = "popup"  # a dialog or a menu
    BAR = "bar"  # a status bar, or anything else that lies over the front window
    KEYBOARD = "keyboard"
    HOME = "home"
    LOCK = "lock"
    PERMISSION = "permission"
    ERROR = "error"  # the system's word that an app crashed or froze


@dataclass(frozen=True)
class Prompt:
    """A question from the system, and the controls that answer it."""

    question: str
    accept: Node | None
    decline: Node | None


@dataclass(frozen=True)
class Place:
    """Which screen a window shows, from a device that knows better than its tree can tell."""

    name: str
    heading: str
    marks: tuple[str, ...]  # with the activity, these make the screen's id
    family: tuple[str, ...] = ()  # shared by screens that are built alike


@dataclass(frozen=True, eq=False)
class Window:
    root: Node
    package: str
    owner: Owner = Owner.APP
    kind: WindowKind = WindowKind.PAGE
    prompt: Prompt | None = None
    place: Place | None = None

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(self.root.walk())

    @cached_property
    def loose_texts(self) -> tuple[Node, ...]:
        """Texts that are inside no control."""
        outside = self.active.walk(
            unless=lambda node: node.takes_touch and node.role not in SCROLLERS
        )
        return tuple(node for node in outside if node.role is Role.TEXT and node.wording)

    @cached_property
    def active(self) -> Node:
        """The part that can be operated: an open drawer, or else the whole window."""
        return next((node for node in self.nodes if node.role is Role.DRAWER), self.root)


@dataclass(frozen=True, eq=False)
class Snapshot:
    front: Window | None  # None when the device answered with an empty tree
    overlays: tuple[Window, ...] = ()
    activity: str = ""  # the device's own name for the place, where it has one
    display: Rect | None = None
    unmasked: Snapshot | None = field(default=None, repr=False)  # if this one hides something
    is_between_screens: bool = False  # the device is waiting for the next, within its own deadline
    density: float | None = None  # pixels in a dp, on a device that is touched with a finger

    def original(self, node: Node) -> Node:
        """One of its nodes as the device gave it."""
        return self._originals.get(node, node)

    def is_masked(self, node: Node) -> bool:
        """Whether any of this node's text is hidden. It takes the masked node or the original."""
        return any(part in self._differing for part in node.walk())

    @cached_property
    def masked_nodes(self) -> list[Node]:
        return [node for node, true in self._originals.items() if node.words != true.words]

    @cached_property
    def _originals(self) -> dict[Node, Node]:
        return dict(zip(self.nodes, self.unmasked.nodes, strict=True)) if self.unmasked else {}

    @cached_property
    def _differing(self) -> set[Node]:
        return {*self.masked_nodes, *map(self.original, self.masked_nodes)}

    @property
    def in_app(self) -> bool:
        return self.front is not None and self.front.owner is Owner.APP

    @property
    def has_keyboard(self) -> bool:
        return any(window.kind is WindowKind.KEYBOARD for window in self.overlays)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.front.nodes if self.front else ()

    @cached_property
    def is_busy(self) -> bool:
        return any(node.role is Role.SPINNER or _says_loading(node) for node in self.nodes)

    @cached_property
    def pose(self) -> str:
        """Equal for two snapshots between which nothing but clocks and counters moved."""
        return digest(self.activity, self.has_keyboard, [_pose(node) for node in self.nodes])


def _says_loading(node: Node) -> bool:
    if node.role is not Role.TEXT or node.clickable or len(node.text) > 40:
        return False
    trails_off = node.text.rstrip().endswith(("…", "..."))
    return LOADING.is_whole(node.text) or (trails_off and LOADING.find(node.text) is not None)


def _pose(node: Node) -> tuple[object, ...]:
    words = node.text + node.description
    steady = without_numbers(words)
    # A ticking label changes its own width, which moves nothing that can be touched.
    place = node.bounds if steady == words or node.takes_touch else node.bounds.top
    flags = (node.enabled, node.checked, node.selected, node.focused, len(node.children))
    return (node.class_name, node.resource_id, steady, place, flags)
