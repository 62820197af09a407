"""The base classes of widgets and layers, and the context that turns them into views."""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

from tapwalk_plugins.phone.kit.actions import Action
from tapwalk_plugins.phone.screen.geometry import Display, Rect
from tapwalk_plugins.phone.screen.icons import ICONS
from tapwalk_plugins.phone.screen.ink import LINE_SPACING, Align, Icon, Ink, Shape, Words, wrap
from tapwalk_plugins.phone.screen.views import Handler, View, Window

if TYPE_CHECKING:
    from tapwalk_plugins.phone.kit.runtime import Runtime

PORTRAIT = Display(1080, 2400)
dp = PORTRAIT.dp

WHITE = "#ffffff"
STRONG = "#1b1f1d"
MUTED = "#5a625e"
FAINT = "#a9b0ac"
HAIRLINE = "#dfe4e1"
DANGER = "#b3261e"


class Widget(ABC):
    """The base class of everything that can be placed on a page.

    To write a widget, implement `height` and `place`. All lengths here are in pixels.
    """

    margins: ClassVar[tuple[int, int]] = (dp(16), dp(6))
    """The horizontal and vertical margins that it gets in a column."""

    @property
    def fills(self) -> bool:
        """Whether the widget takes all the height that its neighbours leave."""
        return False

    def width(self) -> int | None:
        """Return the width that it needs beside other widgets, or None to share what they leave."""
        return None

    @abstractmethod
    def height(self, width: int) -> int:
        """Return the height that it needs at this width, without margins."""

    @abstractmethod
    def place(self, rect: Rect, context: Context) -> View:
        """Return the view that shows this widget in `rect`. Build it with `context.view`."""

    def outer_height(self, width: int) -> int:
        return self.height(width - 2 * self.margins[0]) + 2 * self.margins[1]

    def place_within(self, slot: Rect, context: Context) -> View:
        return self.place(slot.inset(*self.margins), context)


class Layer(ABC):
    """The base class of a whole screen: a page, or a dialog, menu or drawer that floats over one.

    To write a layer, implement `window`. `floats` says whether the page beneath stays visible.
    `on_enter` is performed when the layer opens, and `on_back` replaces what BACK does. `landscape`
    turns the display, and `secure` keeps the layer out of screenshots.
    """

    floats: ClassVar[bool] = True
    name: str | None = None
    """Its name in the journal. If this is None, the name of the screen is used."""
    part = "page"
    """When the layer itself is used as an action, its name in the journal is `screen/part`."""
    on_enter: Action = None
    on_back: Action = None
    on_resume: Action = None
    landscape = False
    package: str | None = None
    """The package that shows it, if that is another app."""
    secure = False
    immersive = False
    unreadable = False

    @abstractmethod
    def window(self, context: Context, beneath: Window | None) -> Window:
        """Return the window that shows this layer. `beneath` is the window that it floats over."""


class PageState(dict[str, str]):
    """The texts of a page's fields by key, with all else that it shares with its dialogs.

    - `unsaved`: the keys of the fields whose text is lost when the page is re-created.
    - `data`: the contents of `ui.page`.
    - `created_for`: the orientation, dark mode and font size that it was last created for.
    """

    def __init__(self, data: dict[str, Any] | None = None) -> None:
        self.unsaved: set[str] = set()
        self.data = dict(data or {})
        self.is_always_landscape = False
        self.created_for: object = None

    def recreate(self) -> None:
        self.data.clear()
        for key in self.unsaved:
            self.pop(key, None)


@dataclass(eq=False)
class Visit:
    """One entry of the back stack. It holds the state that is lost when that screen closes."""

    name: str
    build: Callable[[], Layer]
    activity: str
    color: str
    fields: PageState = field(default_factory=PageState)
    floats: bool = False
    own_task: bool = False
    focus: str | None = None
    positions: dict[str, int] = field(default_factory=dict)
    """The scroll offsets of its lists, and the current pages of its tabs and pagers."""

    @property
    def package(self) -> str:
        return self.activity.partition("/")[0]


@dataclass(frozen=True)
class Context:
    """What a widget needs while it is being placed, with helpers that build views and ink."""

    runtime: Runtime
    visit: Visit
    display: Display
    clip: Rect
    tint: str = STRONG
    """The colour of icon buttons in this part of the screen."""
    tabs: list[str] = field(default_factory=list)
    """The selected tabs, which `Tabs` widgets append. They become part of the screen's name."""

    @property
    def primary(self) -> str:
        return self.visit.color

    def within(self, rect: Rect) -> Context:
        return replace(self, clip=self.clip.overlap(rect))

    def view(
        self,
        class_name: str,
        rect: Rect,
        children: Sequence[View] = (),
        id: str = "",
        **traits: Any,
    ) -> View:
        """Return a view, leaving out the children that are scrolled out of sight."""
        for index, child in enumerate(children):
            if child.index is None:
                child.index = index
        return View(
            class_name if "." in class_name else f"android.widget.{class_name}",
            rect.clipped(self.display.rect),
            [child for child in children if not child.visible.empty],
            resource_id=id if ":" in id or not id else f"{self.visit.package}:id/{id}",
            clip=self.clip,
            **traits,
        )

    def ink(self, shape: Shape, rect: Rect, color: str, opacity: float = 1) -> Ink:
        return Ink(shape, rect, color, opacity, self.clip)

    def icon(self, name: str, rect: Rect, color: str, size: int = 24) -> Ink:
        if name not in ICONS:
            raise ValueError(f"there is no icon {name!r}; choose from {', '.join(ICONS)}")
        return self.ink(Icon(name), rect.middle(dp(size), dp(size)), color)

    def text(
        self,
        text: str,
        rect: Rect,
        size: int,
        color: str = STRONG,
        id: str = "",
        *,
        bold: bool = False,
        align: Align = "left",
    ) -> View:
        ink = [self.ink(Words(text, dp(size), bold, align), rect, color)]
        return self.view("TextView", rect, id=id, text=text, ink=ink)

    def handler(self, action: Action, *, dismiss: bool = False) -> Handler:
        return lambda _: self.runtime.perform(action, dismissing=self.visit if dismiss else None)

    def control(
        self,
        view: View,
        label: str,
        on_tap: Action,
        on_long_tap: Action = None,
        *,
        enabled: bool = True,
        dismiss: bool = True,
    ) -> View:
        """Make a view clickable, and return it.

        In a dialog, menu or drawer, using the control first closes that layer, unless `dismiss` is
        False.
        """
        view.label, view.enabled = label, enabled
        view.clickable = view.focusable = True
        view.long_clickable = on_long_tap is not None
        if enabled:
            dismiss = dismiss and self.visit.floats
            view.moves["tap"] = self.handler(on_tap, dismiss=dismiss)
            # Without a long-click listener, Android treats a long press as a slow click.
            held = on_long_tap if view.long_clickable else on_tap
            view.moves["long_tap"] = self.handler(held, dismiss=dismiss)
        return view


def slug(label: str) -> str:
    return "_".join(re.findall(r"\w+", label.lower()))


def id_for(label: str, chosen: str | None) -> str:
    """Return the chosen resource id or, if it is None, one derived from the label."""
    if chosen is not None:
        return chosen
    return slug(label) if slug(label).isascii() else ""


def pale(color: str, strength: float) -> str:
    """Mix a `#rrggbb` colour with white. A `strength` of 1 gives the colour, and 0 gives white."""
    channels = bytes.fromhex(color.removeprefix("#"))
    return "#" + bytes(round(255 - (255 - channel) * strength) for channel in channels).hex()


def text_width(text: str, size: int) -> int:
    """Return a slightly high estimate of a text's width, so that layout need not load a font."""
    ems = sum(
        0.32 if letter in " .,:;'!fijlrtI" else 0.9 if letter in "mwMW" else
        0.72 if letter.isupper() else 0.6
        for letter in text
    )  # fmt: skip
    return math.ceil(ems * dp(size))


def text_height(text: str, size: int, width: int) -> int:
    lines = wrap(text, width, lambda line: text_width(line, size))
    return math.ceil(max(1, len(lines)) * dp(size) * LINE_SPACING)
