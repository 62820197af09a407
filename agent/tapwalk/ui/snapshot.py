"""Everything that a device showed at one moment."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from tapwalk.ui.geometry import Grid, Rect
from tapwalk.ui.node import SCROLLERS, Node, Role
from tapwalk.ui.text import digest, without_numbers
from tapwalk.ui.vocabulary import LOADING

MASK = "•••"  # stands for text that is private


class Owner(StrEnum):
    """Whose window it is: the app's, the system's or another app's."""

    APP = "app"
    SYSTEM = "system"
    FOREIGN = "foreign"


class WindowKind(StrEnum):
    """What a window is for. The explorer answers or leaves each kind in its own way."""

    PAGE = "page"
    POPUP = "popup"  # a dialog or a menu
    BAR = "bar"  # a status bar, or anything else that lies over the front window
    KEYBOARD = "keyboard"
    NOTIFICATION = "notification"  # it lies over the top of the front window for a few seconds
    HOME = "home"
    LOCK = "lock"  # the lock screen or the open shade, which take every touch until `wake`
    PERMISSION = "permission"
    PICKER = "picker"  # a chooser of files or photos, or the camera
    ERROR = "error"  # the system's message that an app crashed or froze


@dataclass(frozen=True)
class Prompt:
    """A dialog of the system's: its `question`, and the buttons that `accept` and `decline`."""

    question: str
    accept: Node | None
    decline: Node | None


@dataclass(frozen=True)
class Place:
    """Which screen a window shows, from a device that knows more than its tree can tell.

    - `name`: what the report calls the screen.
    - `heading`: the page's main heading.
    - `marks`: with the activity, these make the screen's id.
    - `family`: marks that are shared by screens that are built alike.
    - `sole_marks`: if given, these alone make the id, and `marks` make the screen's former id.
    """

    name: str
    heading: str
    marks: tuple[str, ...]
    family: tuple[str, ...] = ()
    sole_marks: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Window:
    """One window on the display.

    - `root`: the top of its tree of nodes.
    - `package`, `owner`: the app that shows it, and whether that is the app under test.
    - `kind`: whether it is a page, a dialog, the keyboard and so on.
    - `prompt`: set if it is a question from the system, or a picker that tapwalk may answer.
    - `place`: set if the device identifies screens by itself, as a browser does.
    """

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
        """The texts that are inside no control."""
        outside = self.active.walk(
            unless=lambda node: node.takes_touch and node.role not in SCROLLERS
        )
        return tuple(node for node in outside if node.role is Role.TEXT and node.wording)

    @cached_property
    def loose_texts_by_place(self) -> Grid[Node]:
        return Grid({node: node.bounds for node in self.loose_texts})

    @cached_property
    def has_field(self) -> bool:
        """Whether it has a field, if only behind an open drawer."""
        return any(node.role is Role.FIELD for node in self.nodes)

    @cached_property
    def fields(self) -> list[Node]:
        return [node for node in self.active.walk() if node.role is Role.FIELD]

    @cached_property
    def active(self) -> Node:
        """The part that can be operated: an open drawer, or else the whole window."""
        return next((node for node in self.nodes if node.role is Role.DRAWER), self.root)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Everything that a device showed at one moment.

    - `front`: the window that takes input, or None if the device answered with an empty tree.
    - `overlays`: windows that lie over it, such as the status bar and the keyboard.
    - `activity`: the device's own name for the place, such as an Android activity.
    - `display`: the bounds of the whole display.
    - `unmasked`: the original, if this snapshot has had private text masked.
    - `is_between_screens`: True while the device waits for the next screen, within its own
      deadline.
    - `density`: the pixels in a dp, on a device that is touched with a finger.
    - `address`: what `Opener.open` would take to come here, on a device that knows it.
    - `icons`: what wordless controls depict, such as "bin", by the `index` of their nodes.
    - `text_links`: where the links within a text are drawn, by the `index` of its node.
    - `selected`: the `index` of each node that a CSS selector matches, for the run's own selectors.
    """

    front: Window | None
    overlays: tuple[Window, ...] = ()
    activity: str = ""  # the device's own name for the place, where it has one
    display: Rect | None = None
    unmasked: Snapshot | None = field(default=None, repr=False)
    is_between_screens: bool = False
    density: float | None = None
    address: str = ""
    icons: Mapping[int, str] = field(default_factory=dict)
    text_links: Mapping[int, tuple[Rect, ...]] = field(default_factory=dict)
    selected: Mapping[str, Collection[int]] = field(default_factory=dict)

    def original(self, node: Node) -> Node:
        """Return one of this snapshot's nodes as the device gave it, before masking."""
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
    def is_popup(self) -> bool:
        """Whether a dialog, a menu or a drawer is in front."""
        front = self.front
        return front is not None and (
            front.kind is WindowKind.POPUP or front.active is not front.root
        )

    @property
    def has_keyboard(self) -> bool:
        return any(window.kind is WindowKind.KEYBOARD for window in self.overlays)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.front.nodes if self.front else ()

    @cached_property
    def is_busy(self) -> bool:
        return any(node.role is Role.SPINNER or _says_loading(node) for node in self.nodes)

    @property
    def has_loaded(self) -> bool:
        """Whether it shows something to read, see or touch, and is not busy."""
        shown = (node for node in self.nodes if node.parent and node.role is not Role.NOTICE)
        has_content = any(n.wording or n.takes_touch or n.role is Role.IMAGE for n in shown)
        return has_content and not self.is_busy

    @cached_property
    def pose(self) -> str:
        """A hash of the layout. It is equal for snapshots that differ only in their numbers."""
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
