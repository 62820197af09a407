"""Screens that float over a page: dialogs, menus and drawers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

from tapwalk_plugins.phone.kit.actions import Action, stay
from tapwalk_plugins.phone.kit.containers import Column, Row
from tapwalk_plugins.phone.kit.labels import Gap, Text
from tapwalk_plugins.phone.kit.layout import (
    FAINT,
    WHITE,
    Context,
    Layer,
    Widget,
    dp,
    pale,
    slug,
    text_height,
    text_width,
)
from tapwalk_plugins.phone.kit.scrolling import List, scrolled
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.ink import Box, Ink, Shadow
from tapwalk_plugins.phone.screen.views import SCROLLS, TAPS, Hotspot, View, Window

DRAWER_LAYOUT = "androidx.drawerlayout.widget.DrawerLayout"


@dataclass
class Item:
    """An entry of a menu or drawer, or a button of a dialog.

    It shows `label`, and in a menu or drawer also the icon named `icon`. If it is `enabled`,
    choosing it closes its menu, drawer or dialog and then performs `on_tap`.
    """

    label: str
    on_tap: Action = None
    _: KW_ONLY
    icon: str | None = None
    enabled: bool = True

    def row(self) -> Row:
        return Row(self.label, self.on_tap, icon=self.icon, enabled=self.enabled)


class Dialog(Layer):
    """An alert dialog with a `title`, a `body` of widgets or strings, and `buttons`.

    The first button is the positive one, `android:id/button1`. If the dialog is `cancelable`, BACK
    or a tap outside closes it. `name` is the last part of its name in the journal, by default the
    title in snake case.
    """

    def __init__(
        self,
        title: str,
        *body: Widget | str,
        buttons: Sequence[Item] = (Item("OK"),),
        cancelable: bool = True,
        name: str | None = None,
    ) -> None:
        self.title = title
        self.body = Column(
            *(
                Text(part, size=15, muted=True, id="android:id/message")
                if isinstance(part, str)
                else part
                for part in body
            )
        )
        self.buttons = buttons
        self.cancelable = cancelable
        self.part = name or slug(title) or "dialog"
        self.on_back = None if cancelable else stay()

    def window(self, context: Context, beneath: Window | None) -> Window:
        screen, width = context.display.rect, dp(340)
        head = text_height(self.title, 22, width - dp(48)) + dp(36)
        foot = dp(80 if self.buttons else 16)
        body = min(self.body.height(width - dp(16)), screen.height - dp(64) - head - foot)
        rect = screen.middle(width, head + body + foot)
        slot = rect.band(0, head).inset(dp(24)).trim(top=dp(24), bottom=dp(12))
        panels = [
            context.text(self.title, slot, 22, id="android:id/alertTitle"),
            scrolled(self.body, rect.band(head, body).inset(dp(8)), context),
            self._button_bar(rect.band(head + body + dp(16), dp(48)).inset(dp(16)), context),
        ]
        parent = context.view("LinearLayout", rect, panels, "android:id/parentPanel")
        ink = [_scrim(screen), context.ink(Box(dp(28)), rect, pale(context.primary, 0.04))]
        return _floating(context, parent, ink, beneath, cancelable=self.cancelable)

    def _button_bar(self, rect: Rect, context: Context) -> View:
        buttons: list[View] = []
        right = rect.width
        for number, item in enumerate(self.buttons, 1):
            width = max(dp(64), text_width(item.label, 15) + dp(24))
            right -= width
            color = context.primary if item.enabled else FAINT
            slot, button_id = rect.strip(right, width), f"android:id/button{number}"
            view = context.text(item.label, slot, 15, color, button_id, bold=True, align="center")
            view.class_name = "android.widget.Button"
            buttons.insert(0, context.control(view, item.label, item.on_tap, enabled=item.enabled))
        return context.view("LinearLayout", rect, buttons, "android:id/buttonPanel")


class Menu(Layer):
    """A popup menu of `items`.

    It opens under the rectangle `anchor`, or by default at the right end of the toolbar. `name` is
    the last part of its name in the journal.
    """

    def __init__(self, *items: Item, name: str = "menu", anchor: Rect | None = None) -> None:
        self.items = items
        self.part = name
        self.anchor = anchor

    def window(self, context: Context, beneath: Window | None) -> Window:
        screen, rows = context.display.rect, [item.row() for item in self.items]
        anchor = self.anchor or screen.strip(screen.width - dp(216), dp(208)).band(0, dp(72))
        height = min(sum(row.height(anchor.width) for row in rows), screen.height - dp(48))
        top = min(anchor.bottom, screen.height - height - dp(16))
        rect = Rect(anchor.left, top, anchor.right, top + height)
        ink = [
            context.ink(Shadow(dp(8), dp(6)), rect, "#000000", 0.3),
            context.ink(Box(dp(8)), rect, WHITE),
        ]
        listing = List(rows, id="").place(rect, context)
        listing.class_name = "android.widget.ListView"
        window = _floating(context, listing, ink, beneath, cancelable=True)
        return replace(window, title="PopupWindow:7c1e5a2")


class Drawer(Layer):
    """A navigation drawer that lists `entries`, under a header with a `title` and `subtitle`.

    Pass it as a page's `drawer`. It is part of the page's window, so the page's views stay in the
    dump while it is open.
    """

    part = "drawer"

    def __init__(self, *entries: Item | Widget, title: str = "", subtitle: str = "") -> None:
        self.entries = entries
        self.title = title
        self.subtitle = subtitle

    def window(self, context: Context, beneath: Window | None) -> Window:
        if beneath is None:
            raise ValueError("a drawer needs a page beneath it")
        screen = context.display.rect
        rect = screen.strip(0, dp(304))
        header = rect.band(0, dp(148 if self.title else 24))
        slot = header.inset(dp(16)).trim(top=dp(72))
        names = [
            context.text(self.title, slot.band(0, dp(34)), 24, WHITE, "drawer_title", bold=True),
            context.text(self.subtitle, slot.band(dp(36), dp(22)), 14, WHITE, "drawer_subtitle"),
        ]
        rows = [entry.row() if isinstance(entry, Item) else entry for entry in self.entries]
        listing = List([Gap(8), *rows], id="design_navigation_view")
        panel = context.view(
            "FrameLayout",
            rect,
            [
                context.view("LinearLayout", header, [name for name in names if name.text]),
                listing.place(rect.trim(top=header.height), context),
            ],
            "navigation_view",
            moves=dict.fromkeys((*TAPS, *SCROLLS), context.handler(None)),
            ink=[
                _scrim(screen),
                context.ink(Box(), rect, WHITE),
                context.ink(Box(), header, context.primary),
            ],
        )
        close = panel.moves["scroll_right"] = context.handler(None, dismiss=True)
        layouts = (view for view in beneath.views if view.class_name == DRAWER_LAYOUT)
        next(layouts, beneath.main_root).children.append(panel)
        outside = screen.trim(left=rect.width)
        return replace(
            beneath,
            hotspots=[
                Hotspot(kind, outside, close if kind in TAPS else panel.moves[kind])
                for kind in (*TAPS, *SCROLLS)
            ],
        )


def _scrim(screen: Rect) -> Ink:
    return Ink(Box(), screen, "#000000", opacity=0.4)


def _floating(
    context: Context, content: View, ink: list[Ink], beneath: Window | None, *, cancelable: bool
) -> Window:
    frame = context.view("FrameLayout", content.bounds, [content], "android:id/content")
    return Window(
        context.visit.package,
        context.display,
        [context.view("FrameLayout", content.bounds, [frame], ink=ink)],
        activity=context.visit.activity,
        on_tap_outside=context.handler(None, dismiss=True) if cancelable else None,
        beneath=beneath,
    )
