"""Widgets that display something: text, pictures, spinners and spacing."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from tapwalk_plugins.phone.kit.actions import Action
from tapwalk_plugins.phone.kit.layout import (
    HAIRLINE,
    MUTED,
    STRONG,
    Context,
    Widget,
    dp,
    pale,
    text_height,
)
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.ink import Align, Box
from tapwalk_plugins.phone.screen.views import View


@dataclass
class Text(Widget):
    """A paragraph of `text`, wrapped to the available width.

    `size` is in dp. `bold`, `color` and `align` set its style, and `muted` makes it grey instead of
    `color`. `id` is the resource id. It is clickable if it has an `on_tap` action.
    """

    margins = (dp(16), dp(4))

    text: str
    _: KW_ONLY
    size: int = 16
    bold: bool = False
    muted: bool = False
    color: str = STRONG
    align: Align = "left"
    id: str = ""
    on_tap: Action = None

    def height(self, width: int) -> int:
        return text_height(self.text, self.size, width)

    def place(self, rect: Rect, context: Context) -> View:
        color = MUTED if self.muted else self.color
        view = context.text(
            self.text, rect, self.size, color, self.id, bold=self.bold, align=self.align
        )
        return view if self.on_tap is None else context.control(view, self.text, self.on_tap)


@dataclass
class Heading(Widget):
    """The title of a section. It shows `text` in bold, in the app's colour."""

    margins = (dp(16), 0)

    text: str

    def height(self, width: int) -> int:
        return dp(44)

    def place(self, rect: Rect, context: Context) -> View:
        slot = rect.trim(top=dp(16), bottom=dp(4))
        return context.text(self.text, slot, 14, context.primary, "heading", bold=True)


@dataclass
class Picture(Widget):
    """A stand-in for a photograph: the icon named `icon`, on a tinted background.

    `description` is its content description. `color` is the tint, by default the app's colour, and
    `tall` is its height in dp.
    """

    margins = (dp(16), dp(8))

    icon: str
    description: str = ""
    _: KW_ONLY
    color: str | None = None
    tall: int = 180

    def height(self, width: int) -> int:
        return dp(self.tall)

    def place(self, rect: Rect, context: Context) -> View:
        color, side = self.color or context.primary, dp(self.tall * 0.68)
        ink = [
            context.ink(Box(dp(20)), rect, pale(color, 0.16)),
            context.ink(Box(side), rect.middle(side, side), pale(color, 0.3)),
            context.icon(self.icon, rect, color, round(self.tall * 0.38)),
        ]
        return context.view("ImageView", rect, id="picture", description=self.description, ink=ink)


class Spinner(Widget):
    """A progress indicator, as shown while something loads. For a menu, use `Dropdown`."""

    def height(self, width: int) -> int:
        return dp(96)

    def place(self, rect: Rect, context: Context) -> View:
        ink = [context.icon("spinner", rect, context.primary, 48)]
        return context.view("ProgressBar", rect.middle(dp(48), dp(48)), id="progress", ink=ink)


class Divider(Widget):
    """A thin horizontal line."""

    def height(self, width: int) -> int:
        return dp(1)

    def place(self, rect: Rect, context: Context) -> View:
        return context.view("android.view.View", rect, ink=[context.ink(Box(), rect, HAIRLINE)])


@dataclass
class Gap(Widget):
    """Empty vertical space. `tall` is its height in dp."""

    margins = (0, 0)

    tall: int = 16

    def height(self, width: int) -> int:
        return dp(self.tall)

    def place(self, rect: Rect, context: Context) -> View:
        return context.view("android.view.View", rect)
