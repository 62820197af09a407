"""What widgets and layers have in common, and the context in which they become views."""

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
LANDSCAPE = Display(2400, 1080, rotation=1)
dp = PORTRAIT.dp

WHITE = "#ffffff"
STRONG = "#1b1f1d"
MUTED = "#5a625e"
FAINT = "#a9b0ac"
HAIRLINE = "#dfe4e1"
DANGER = "#b3261e"


class Widget(ABC):
    margins: ClassVar[tuple[int, int]] = (dp(16), dp(6))
    """Beside it, and above and below it, when it stands in a column."""

    @property
    def fills(self) -> bool:
        """Whether it takes all the height that its neighbours leave."""
        return False

    def width(self) -> int | None:
        """How wide it wants to be among others in a line. None takes a share of the rest."""
        return None

    @abstractmethod
    def height(self, width: int) -> int: ...

    @abstractmethod
    def place(self, rect: Rect, context: Context) -> View: ...

    def outer_height(self, width: int) -> int:
        return self.height(width - 2 * self.margins[0]) + 2 * self.margins[1]

    def place_within(self, slot: Rect, context: Context) -> View:
        return self.place(slot.inset(*self.margins), context)


class Layer(ABC):
    """A whole screen: a page, or something that floats over one."""

    floats: ClassVar[bool] = True
    name: str | None = None
    """Its name in the journal, where the screen's own will not do."""
    part = "page"
    """Given directly as an action, it is named `screen/part`."""
    on_enter: Action = None
    on_back: Action = None
    landscape = False
    package: str | None = None
    """The app that shows it, if that is another."""
    secure = False

    @abstractmethod
    def window(self, context: Context, beneath: Window | None) -> Window: ...


@dataclass(eq=False)
class Visit:
    """One entry of the back stack, with all that is forgotten when it closes."""

    name: str
    build: Callable[[], Layer]
    activity: str
    color: str
    fields: dict[str, str]
    floats: bool = False
    own_task: bool = False
    focus: str | None = None
    positions: dict[str, int] = field(default_factory=dict)
    """Of its lists, tabs and pagers."""

    @property
    def package(self) -> str:
        return self.activity.partition("/")[0]


@dataclass(frozen=True)
class Context:
    runtime: Runtime
    visit: Visit
    display: Display
    clip: Rect
    tint: str = STRONG
    """The colour of icons here."""
    tabs: list[str] = field(default_factory=list)
    """Tabs add the one that is selected, which becomes part of the screen's name."""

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
        """A view, without those of its children that are out of sight."""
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
        """Make a view clickable. In a dialog, menu or drawer, using it closes that first."""
        view.label, view.enabled = label, enabled
        view.clickable = view.focusable = True
        view.long_clickable = on_long_tap is not None
        if enabled:
            dismiss = dismiss and self.visit.floats
            view.moves["tap"] = self.handler(on_tap, dismiss=dismiss)
            # With no listener for it, Android takes a long press for a slow click.
            held = on_long_tap if view.long_clickable else on_tap
            view.moves["long_tap"] = self.handler(held, dismiss=dismiss)
        return view


def slug(label: str) -> str:
    return "_".join(re.findall(r"\w+", label.lower()))


def id_for(label: str, chosen: str | None) -> str:
    """A resource id: the one chosen, or else one that a developer might have derived."""
    if chosen is not None:
        return chosen
    return slug(label) if slug(label).isascii() else ""


def pale(color: str, strength: float) -> str:
    """A `#rrggbb` colour mixed into white."""
    channels = bytes.fromhex(color.removeprefix("#"))
    return "#" + bytes(round(255 - (255 - channel) * strength) for channel in channels).hex()


def text_width(text: str, size: int) -> int:
    """A slightly generous guess, which spares layout from loading a font."""
    ems = sum(
        0.32 if letter in " .,:;'!fijlrtI" else 0.9 if letter in "mwMW" else
        0.72 if letter.isupper() else 0.6
        for letter in text
    )  # fmt: skip
    return math.ceil(ems * dp(size))


def text_height(text: str, size: int, width: int) -> int:
    lines = wrap(text, width, lambda line: text_width(line, size))
    return math.ceil(max(1, len(lines)) * dp(size) * LINE_SPACING)
