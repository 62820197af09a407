"""A full screen, with its toolbar."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from tapwalk_plugins.phone.kit.actions import Action, back
from tapwalk_plugins.phone.kit.containers import Child, Column
from tapwalk_plugins.phone.kit.controls import IconButton
from tapwalk_plugins.phone.kit.layout import WHITE, Context, Layer, Widget, dp, text_width
from tapwalk_plugins.phone.kit.overlays import DRAWER_LAYOUT, Drawer, Item, Menu
from tapwalk_plugins.phone.kit.scrolling import scrolled
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.ink import Box
from tapwalk_plugins.phone.screen.views import View, Window
from tapwalk_plugins.phone.system.furniture import STATUS_BAR_DP


class Page(Layer):
    """A full screen: a toolbar above a column of widgets, which scrolls if it is too tall.

    - `title` is shown in the toolbar. If it is None, there is no toolbar.
    - `body` holds the widgets. Any that are None are skipped.
    - `up` shows or hides the up arrow. By default, every page but the first has one.
    - `actions` are the toolbar's buttons, and `menu` holds the items of its overflow menu.
    - `drawer` is opened by a toolbar button, which takes the place of the up arrow.
    - `overlay` is a widget that lies over the bottom of the page, such as a `Fab`.
    - `on_enter` is performed when the page opens, and `on_back` replaces what BACK does.
    - `on_resume` is performed when the app comes back from the background with this page in front.
    - `landscape` turns the display, and `secure` keeps the page out of screenshots.
    - `immersive` asks for the full screen, which the system explains in a window of its own.
    - `unreadable` makes every dump fail, as a screen that never idles can.
    - `name` replaces the screen's name in the journal.
    - `package` makes it another app's page within this app's task, as a login page can be.
    """

    floats = False

    def __init__(
        self,
        title: str | None,
        *body: Child,
        up: bool | None = None,
        actions: Sequence[IconButton] = (),
        menu: Sequence[Item] = (),
        drawer: Drawer | None = None,
        overlay: Widget | None = None,
        on_enter: Action = None,
        on_back: Action = None,
        landscape: bool = False,
        name: str | None = None,
        package: str | None = None,
        secure: bool = False,
        on_resume: Action = None,
        immersive: bool = False,
        unreadable: bool = False,
    ) -> None:
        self.title = title
        self.body = Column(*body)
        self.up = up
        self.actions = list(actions)
        if menu:
            self.actions.append(IconButton("more", "More options", Menu(*menu), id=""))
        self.drawer = drawer
        self.overlay = overlay
        self.on_enter = on_enter
        self.on_back = on_back
        self.on_resume = on_resume
        self.landscape = landscape
        self.name = name
        self.package = package
        self.secure = secure
        self.immersive = immersive
        self.unreadable = unreadable

    def window(self, context: Context, beneath: Window | None) -> Window:
        screen = context.display.rect
        area = screen.trim(top=dp(STATUS_BAR_DP))
        bar = area.band(0, 0 if self.title is None else dp(56))
        views = [self._toolbar(self.title, bar, context)] if self.title is not None else []
        views.append(scrolled(self.body, area.trim(top=bar.height), context))
        if self.overlay:
            slot = area.trim(top=area.height - self.overlay.outer_height(area.width))
            cover = self.overlay.place_within(slot, context)
            cover.moves.setdefault("tap", context.handler(None))  # It blocks taps on the page.
            views.append(cover)
        content = context.view("android.view.ViewGroup", area, views, "coordinator")
        if self.drawer:
            content = context.view(DRAWER_LAYOUT, screen, [content], "drawer_layout")
        content = context.view("FrameLayout", screen, [content], "android:id/content")
        content = context.view("LinearLayout", screen, [content], "action_bar_root")
        ink = [
            context.ink(Box(), screen, WHITE),
            context.ink(Box(), screen.band(0, bar.bottom), context.primary),
        ]
        root = context.view("FrameLayout", screen, [content], ink=ink)
        return Window(
            context.visit.package, context.display, [root], activity=context.visit.activity
        )

    def _toolbar(self, title: str, rect: Rect, context: Context) -> View:
        context = replace(context, tint=WHITE)
        inner, views = rect.inset(dp(4)), []
        if navigation := self._navigation(context):
            views.append(navigation.place(inner, context))
        tray = inner.trim(left=inner.width - dp(48) * len(self.actions))
        slot = inner.trim(left=dp(60 if navigation else 12), right=tray.width).inset(0, dp(13))
        slot = slot.strip(0, min(slot.width, text_width(title, 21)))
        views.append(context.text(title, slot, 21, WHITE))
        buttons = [
            action.place(tray.strip(dp(48) * number, dp(48)), context)
            for number, action in enumerate(self.actions)
        ]
        views.append(context.view("androidx.appcompat.widget.LinearLayoutCompat", tray, buttons))
        return context.view("android.view.ViewGroup", rect, views, "toolbar")

    def _navigation(self, context: Context) -> IconButton | None:
        if self.drawer:
            return IconButton("menu", "Open navigation drawer", self.drawer, id="")
        first = context.visit is context.runtime.stack[0]
        if self.up or (self.up is None and not first):
            return IconButton("back", "Navigate up", back(), id="")
        return None
