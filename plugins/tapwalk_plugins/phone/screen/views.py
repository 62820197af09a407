"""Views, the windows that hold them, and the rules for which view receives a touch."""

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
    """A finished gesture of one finger: its kind, where it landed and how far it travelled.

    `fling` is how much further a list would go, because the finger was moving as it lifted.
    """

    kind: str
    x: int
    y: int
    dx: int = 0
    dy: int = 0
    fling: int = 0


Handler = Callable[[Touch], object]


@dataclass
class Editor:
    """A text field's real value and its editing callbacks, which a dump does not show."""

    value: str
    write: Callable[[str], object]
    focus: Callable[[], object]
    submit: Callable[[], object] | None = None
    needs_focus: bool = False
    """If True, text that is set without the focus changes the dump, and never reaches the app."""


@dataclass(eq=False)
class View:
    """One node of a window: the attributes that a dump shows, and how it looks and reacts.

    `moves` maps each kind of touch to its handler, and `ink` is what a screenshot draws.
    """

    class_name: str
    bounds: Rect
    children: list[View] = field(default_factory=list)
    _: dataclasses.KW_ONLY
    text: str = ""
    resource_id: str = ""
    description: str = ""
    hint: str = ""
    package: str = ""
    """If this is empty, the window's package is used."""
    index: int | None = None
    """Its index among its siblings, counting those that are scrolled out of sight."""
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
    """Its name in the journal."""
    ordinal: int | None = None

    @property
    def visible(self) -> Rect:
        return self.bounds.overlap(self.clip) if self.clip else self.bounds

    @property
    def pressable(self) -> bool:
        return self.clickable or self.checkable or self.long_clickable

    def walk(self) -> Iterator[View]:
        """Yield this view and all its descendants, in document order."""
        stack = [self]
        while stack:
            view = stack.pop()
            yield view
            stack += reversed(view.children)


class Hotspot(NamedTuple):
    """An area that receives one kind of touch, although it has no node in the dump."""

    kind: str
    rect: Rect
    handler: Handler


class Target(NamedTuple):
    view: View | None = None
    handler: Handler | None = None


@dataclass(eq=False)
class Window:
    """The views that one app or system component shows.

    A window never changes after it is built, so its dumps can be cached.
    """

    package: str
    display: Display
    roots: list[View]
    """There is one root, unless a recorded dump had several."""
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
    """Android's FLAG_SECURE. The window appears in dumps, but not in screenshots."""
    immersive: bool = False
    unreadable: bool = False
    """If True, every dump fails while it is in front."""
    beneath: Window | None = None
    """The window behind a dialog. It appears in screenshots, but not in dumps."""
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
        """A value that is equal for two windows that differ only in focus."""
        return [(v.bounds, v.text, v.description, v.checked, v.selected) for v in self.views]

    def holds(self, x: int, y: int) -> bool:
        return any(root.bounds.holds(x, y) for root in self.roots)

    def target(self, touch: Touch) -> Target:
        """Return what receives a touch.

        Hotspots come first, and then the last view in document order that accepts the touch.
        """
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
        """Return the text field at this point, unless another control lies over it."""
        for view in reversed(self.views):
            if (view.editor or view.pressable or "tap" in view.moves) and view.visible.holds(x, y):
                return view if view.editor else None
        return None

    def midway(self, dy: int, share: float) -> Window:
        """Return a copy of this window as it looks while sliding in.

        Its content is `dy` pixels too low, and only the given `share` of its views is present.
        """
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
