"""Widgets that arrange other widgets."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from tapwalk_plugins.phone.kit.actions import Action
from tapwalk_plugins.phone.kit.layout import FAINT, MUTED, STRONG, Context, Widget, dp, pale
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.ink import Box
from tapwalk_plugins.phone.screen.views import View

GUTTER = dp(12)

Child = Widget | None
"""A child of a container. None is skipped, so that a widget can be included conditionally."""


class Column(Widget):
    """Stacks its `children` from top to bottom, skipping any that are None.

    Children that fill, such as a `List`, share the height that the others leave. `id` is the
    resource id.
    """

    margins = (0, 0)

    def __init__(self, *children: Child, id: str = "") -> None:
        self.children = [child for child in children if child is not None]
        self.id = id

    @property
    def fills(self) -> bool:
        return any(child.fills for child in self.children)

    def height(self, width: int) -> int:
        return sum(child.outer_height(width) for child in self.children)

    def place(self, rect: Rect, context: Context) -> View:
        fixed = sum(child.outer_height(rect.width) for child in self.children if not child.fills)
        share = (rect.height - fixed) // max(1, sum(child.fills for child in self.children))
        views, offset = [], 0
        for child in self.children:
            height = share if child.fills else child.outer_height(rect.width)
            views.append(child.place_within(rect.band(offset, height), context))
            offset += height
        return context.view("LinearLayout", rect, views, self.id)


class Across(Widget):
    """Places its `children` side by side, skipping any that are None.

    Children that have no width of their own share the remaining width equally.
    """

    def __init__(self, *children: Child) -> None:
        self.children = [child for child in children if child is not None]

    def height(self, width: int) -> int:
        return max((child.height(share) for child, share in self._shares(width)), default=0)

    def place(self, rect: Rect, context: Context) -> View:
        views, offset = [], 0
        for child, width in self._shares(rect.width):
            views.append(child.place(rect.strip(offset, width), context))
            offset += width + GUTTER
        return context.view("LinearLayout", rect, views)

    def _shares(self, width: int) -> list[tuple[Widget, int]]:
        wanted = [child.width() for child in self.children]
        spare = width - sum(filter(None, wanted)) - GUTTER * (len(wanted) - 1)
        share = spare // max(1, wanted.count(None))
        return [(child, child.width() or share) for child in self.children]


class Card(Widget):
    """A rounded, tinted box that holds a column of `children`.

    It is clickable if it has an `on_tap` action. `color` is the tint, by default the app's colour,
    and `id` is the resource id.
    """

    def __init__(
        self, *children: Child, on_tap: Action = None, color: str | None = None, id: str = "card"
    ) -> None:
        self.column = Column(*children)
        self.on_tap = on_tap
        self.color = color
        self.id = id

    def height(self, width: int) -> int:
        return self.column.height(width) + 2 * dp(12)

    def place(self, rect: Rect, context: Context) -> View:
        content = self.column.place(rect.inset(0, dp(12)), context)
        ink = [context.ink(Box(dp(16)), rect, pale(self.color or context.primary, 0.11))]
        view = context.view("androidx.cardview.widget.CardView", rect, [content], self.id, ink=ink)
        if self.on_tap is None:
            return view
        label = next((each.text for each in view.walk() if each.text), self.id)
        return context.control(view, label, self.on_tap)


@dataclass
class Row(Widget):
    """A list item. The whole row is clickable, and its `title` is in a child view.

    `subtitle` is a second line of text, `icon` names an icon at the left, and `trailing` is a
    widget at the right. `on_tap` and `on_long_tap` are its actions, which do nothing unless it is
    `enabled`. `id` is the resource id.
    """

    margins = (0, 0)

    title: str
    on_tap: Action = None
    _: KW_ONLY
    subtitle: str = ""
    icon: str | None = None
    badge: str | None = None
    """The colour of a disc behind the icon."""
    trailing: Widget | None = None
    on_long_tap: Action = None
    enabled: bool = True
    id: str = ""

    def height(self, width: int) -> int:
        return dp(72 if self.subtitle else 56)

    def place(self, rect: Rect, context: Context) -> View:
        rest, before, after = rect.inset(dp(16)), [], []
        if self.icon:
            side = dp(44 if self.badge else 24)
            slot = rest.strip(0, side).middle(side, side)
            ink = [context.ink(Box(side), slot, pale(self.badge, 0.2))] if self.badge else []
            ink.append(context.icon(self.icon, slot, self.badge or MUTED))
            before = [context.view("ImageView", slot, id="icon", ink=ink)]
            rest = rest.trim(left=side + dp(16))
        if self.trailing:
            width = self.trailing.width() or dp(112)
            slot = rest.strip(rest.width - width, width).middle(width, self.trailing.height(width))
            after = [self.trailing.place(slot, context)]
            rest = rest.trim(right=width)
        block = rest.middle(rest.width, dp(44 if self.subtitle else 24))
        color = STRONG if self.enabled else FAINT
        lines = [context.text(self.title, block.band(0, dp(24)), 16, color, "title")]
        if self.subtitle:
            slot = block.band(dp(24), dp(20))
            lines.append(context.text(self.subtitle, slot, 14, MUTED, "summary"))
        children = [*before, context.view("RelativeLayout", block, lines), *after]
        view = context.view("LinearLayout", rect, children, self.id)
        return context.control(
            view, self.title, self.on_tap, self.on_long_tap, enabled=self.enabled
        )
