"""Views, the windows that hold them, and which of them takes a touch."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from tapwalk_plugins.phone.screen.geometry import Display, Rect
from tapwalk_plugins.phone.screen.ink import Ink

TAPS = ("tap", "long_tap")
SCROLLS = ("scroll_down", "scroll_up", "scroll_left", "scroll_right")
MASK = "•"


class Touch(NamedTuple):
    """One finger: what it did, where it landed and how far it travelled."""

    kind: str
    x: int
    y: int
    dx: int = 0
    dy: int = 0


Handler = Callable[[Touch], object]


@dataclass
class Editor:
    """The editable side of a text field, which a dump does not show."""

    value: str
    write: Callable[[str], object]
    focus: Callable[[], object]
    submit: Callable[[], object] | None = None


@dataclass(eq=False)
class View:
    class_name: str
    bounds: Rect
    children: list[View] = field(default_factory=list)
    _: dataclasses.KW_ONLY
    text: str = ""
    resource_id: str = ""
    description: str = ""
    hint: str = ""
    package: str = ""
    """Empty for the package of the window."""
    index: int | None = None
    """Its place among its siblings, when some of those are out of sight."""
    checkable: bool = False
    checked: bool = False
    clickable: bool = False
    enabled: bool = True
    focusable: bool = False
    focused: bool = False
    scrollable: bool = False
    long_clickable: bool = False
    password: bool = False
    selected: bool = False
    clip: Rect | None = None
    """The scrolling parent's bounds. Outside them the view is neither seen nor touched."""
    moves: dict[str, Handler] = field(default_factory=dict)
    editor: Editor | None = None
    ink: list[Ink] = field(default_factory=list)
    label: str | None = None
    """What the journal calls it."""
    ordinal: int | None = None

    @property
    def visible(self) -> Rect:
        return self.bounds.overlap(self.clip) if self.clip else self.bounds

    @property
    def pressable(self) -> bool:
        return self.clickable or self.checkable or self.long_clickable

    def walk(self) -> Iterator[View]:
        """This view and all below it, in document order."""
        stack = [self]
        while stack:
            view = stack.pop()
            yield view
            stack += reversed(view.children)


class Hotspot(NamedTuple):
    """A place that takes touches of one kind, though no node stands for it."""

    kind: str
    rect: Rect
    handler: Handler


class Target(NamedTuple):
    view: View | None = None
    handler: Handler | None = None


@dataclass(eq=False)
class Window:
    """What one owner shows. It is never changed once made, so its dumps can be kept."""

    package: str
    display: Display
    roots: list[View]
    """One root, unless a recorded dump had several."""
    _: dataclasses.KW_ONLY
    activity: str = ""
    title: str = ""
    """Its name in `mCurrentFocus`, where that is not the activity."""
    system: Literal["keyboard", "dialog", "status"] | None = None
    status_bar_height: int | None = None
    hotspots: list[Hotspot] = field(default_factory=list)
    on_tap_outside: Handler | None = None
    photo: Path | None = None
    secure: bool = False
    """FLAG_SECURE: it is in dumps, but in no screenshot."""
    beneath: Window | None = None
    """Seen behind a dialog, but absent from dumps."""
    views: list[View] = field(init=False)
    dumps: dict[tuple[View, int], str] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.views = [view for root in self.roots for view in root.walk()]
        for ordinal, view in enumerate(self.views):
            view.package = view.package or self.package
            if view.ordinal is None:
                view.ordinal = ordinal
            for index, child in enumerate(view.children):
                if child.index is None:
                    child.index = index

    @property
    def main_root(self) -> View:
        own = [root for root in self.roots if root.package == self.package]
        return (own or self.roots)[-1]

    @property
    def focused_field(self) -> View | None:
        return next((view for view in self.views if view.editor and view.focused), None)

    @property
    def content(self) -> list[tuple[object, ...]]:
        """Compares equal for windows that differ in nothing but focus."""
        return [(v.bounds, v.text, v.description, v.checked, v.selected) for v in self.views]

    def holds(self, x: int, y: int) -> bool:
        return any(root.bounds.holds(x, y) for root in self.roots)

    def target(self, touch: Touch) -> Target:
        """Hotspots come first, then the last view in document order that would take it."""
        for spot in self.hotspots:
            if spot.kind == touch.kind and spot.rect.holds(touch.x, touch.y):
                return Target(handler=spot.handler)
        for view in reversed(self.views):
            takes = touch.kind in view.moves or (touch.kind in TAPS and view.pressable)
            if takes and view.visible.holds(touch.x, touch.y):
                return Target(view, view.moves.get(touch.kind))
        if touch.kind in TAPS and not self.holds(touch.x, touch.y):
            return Target(handler=self.on_tap_outside)
        return Target()

    def field_at(self, x: int, y: int) -> View | None:
        """The text field at this point, unless another control lies over it."""
        for view in reversed(self.views):
            if (view.editor or view.pressable or "tap" in view.moves) and view.visible.holds(x, y):
                return view if view.editor else None
        return None

    def midway(self, dy: int, share: float) -> Window:
        """This window while it slides in: `dy` too low, with only a share of its views."""
        drawn = set(self.views[: round(len(self.views) * share)])

        def lowered(views: list[View], frame: Rect) -> list[View]:
            return [
                replace(
                    view,
                    bounds=view.bounds.moved(0, dy).clipped(frame),
                    clip=view.clip and view.clip.moved(0, dy),
                    ink=[ink.lowered(dy) for ink in view.ink],
                    children=lowered(view.children, frame),
                )
                for view in views
                if view in drawn
            ]

        return replace(
            self,
            roots=[replace(r, children=lowered(r.children, r.bounds)) for r in self.roots],
            hotspots=[spot._replace(rect=spot.rect.moved(0, dy)) for spot in self.hotspots],
        )
