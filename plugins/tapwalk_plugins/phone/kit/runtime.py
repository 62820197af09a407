"""Runs an app written with the kit: its back stack, its state and its actions."""

from __future__ import annotations

import time
import traceback
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from tapwalk_plugins.phone.kit.actions import Action, Step, effect
from tapwalk_plugins.phone.kit.app import App, Ui
from tapwalk_plugins.phone.kit.layout import PORTRAIT, Context, Layer, PageState, Visit
from tapwalk_plugins.phone.kit.toolkits import RESTYLERS
from tapwalk_plugins.phone.screen.geometry import Display
from tapwalk_plugins.phone.screen.views import Window
from tapwalk_plugins.phone.system.dialogs import PERMISSIONS, permission_dialog
from tapwalk_plugins.phone.system.process import AppProcess
from tapwalk_plugins.phone.system.program import Manifest

_PERMISSION_PREFIX = "android.permission."


class Runtime:
    """The `Program` for an `App`. It performs actions and redraws the screen after each one."""

    process: AppProcess
    _window: Window

    def __init__(self, app: App, toolkit: str) -> None:
        self._app = app
        self._restyle = RESTYLERS.get(toolkit)
        self.page_turning_share = 0.5 if self._restyle else 0.6
        """The share of a pager's width that a drag must cover if it does not end in a fling."""
        self._start = next(iter(app.screens))
        self.manifest = Manifest(
            app.package,
            app.label,
            PORTRAIT,
            launcher=self._activity(self._start),
            activities=frozenset(map(self._activity, app.screens)),
            permissions=frozenset(_PERMISSION_PREFIX + name for name in app.permissions),
            version_name=app.version,
            links=tuple(app.links),
            clearable=app.clearable,
            target_api=app.target_api,
            reports_launch=app.reports_launch,
        )
        self.data = deepcopy(app.data)
        self.memory: dict[str, Any] = {}
        self.stack: list[Visit] = []
        self.state = self._start
        self.asked_rotation: int | None = None
        """The rotation that the app itself has asked for, which overrides the phone's."""
        self.ticking = False
        self.started = 0.0

    # Methods that the phone calls

    def start(self, process: AppProcess, uri: str = "") -> None:
        self.process, self.started = process, time.monotonic()
        self.memory, self.stack, self.asked_rotation = {}, [], None
        self.perform(self._linked(uri) or self._start)

    def resume(self, uri: str = "") -> None:
        self.stack = [visit for visit in self.stack if not visit.own_task]
        self.perform(self._linked(uri) or self._on_resume)

    def restore(self, uri: str = "") -> None:
        self.started = time.monotonic()
        self.memory.clear()
        for visit in self.stack:
            visit.fields.recreate()
        self.resume(uri)

    def reconfigure(self) -> None:
        self.perform(None)

    def window(self) -> Window:
        if self.ticking and not self.process.frozen:
            self._draw()
        return self._window

    def back(self) -> None:
        def on_back() -> Action:
            override = self.stack[-1].build().on_back
            return Step(Runtime.close) if override is None else override

        self.perform(on_back)

    def wipe(self) -> None:
        self.data = deepcopy(self._app.data)

    # Methods that widgets and actions call

    def perform(self, action: Action, dismissing: Visit | None = None) -> None:
        """Carry out an action and draw the result. A Python error crashes the app."""
        try:
            if dismissing is not None and dismissing is self.stack[-1]:
                self.close()
            self._run(action)
            if self.process.pid:
                self._draw()
        except Exception as error:
            traceback.print_exc()
            if self.process.pid:
                self.process.crash(f"java.lang.RuntimeException: {error!r}")

    def go(self, name: str, args: tuple[object, ...], closing: int = 0) -> None:
        if name not in self._app.screens:
            raise LookupError(f"there is no screen {name!r}")
        del self.stack[len(self.stack) - closing :]

        def build() -> Layer:
            return self._app.screens[name](Ui(self, visit.fields), *args)

        visit = Visit(name, build, self._activity(name), self._app.color)
        if self.stack and (beneath := self.stack[-1].fields).data:
            # A screen may turn out to be a dialog, which can already read the page's values.
            visit.fields = PageState(beneath.data)
            visit.fields = beneath if build().floats else PageState()
        self.open(visit)

    def open(self, visit: Visit) -> None:
        layer = visit.build()
        visit.floats = layer.floats
        if layer.package:
            visit.activity = f"{layer.package}/{visit.activity.partition('/')[2]}"
        if self.stack:
            top = self.stack[-1]
            top.focus = None
            if layer.floats:
                visit.activity, visit.fields = top.activity, top.fields
        self.stack.append(visit)
        if layer.on_enter is not None:
            self._draw()  # Draw first, so that this page is showing if `on_enter` freezes.
            self._run(layer.on_enter)

    def display_for(self, page: PageState) -> Display:
        turns = self.asked_rotation
        turns = self.process.phone.conditions.current.rotate if turns is None else turns
        if page.is_always_landscape:
            turns = 1
        return (
            Display(PORTRAIT.height, PORTRAIT.width, turns)
            if turns % 2
            else PORTRAIT._replace(rotation=turns)
        )

    def close(self) -> None:
        if len(self.stack) > 1:
            self.stack.pop()
        else:
            self.process.leave()

    def after(self, seconds: float, action: Action, *, real_time: bool) -> None:
        visit = self.stack[-1]

        def fire() -> None:
            if visit in self.stack:
                self.perform(action)

        self.process.later(seconds, fire, real_time=real_time)

    def granted(self, permission: str) -> bool:
        return _PERMISSION_PREFIX + permission in self.process.granted

    def ask(self, permission: str, granted: Action, denied: Action) -> None:
        if permission not in PERMISSIONS:
            raise LookupError(f"there is no permission {permission!r}: use {sorted(PERMISSIONS)}")
        if self.granted(permission):
            self._run(granted)
        else:
            request = _PermissionRequest(permission, granted, denied)
            self._show(f"permission:{permission.lower()}", request)

    def _run(self, action: Action) -> None:
        if action is None or not self.process.pid:
            return
        if isinstance(action, str):
            self.go(action, ())
        elif isinstance(action, Step):
            action.run(self)
        elif isinstance(action, Layer):
            self._show(f"{self.stack[-1].name}/{action.part}", action)
        elif isinstance(action, Sequence):
            for each in action:
                self._run(each)
        elif callable(action):  # A function's other results, such as a count, are ignored.
            self._run(action())

    def _show(self, name: str, layer: Layer) -> None:
        top = self.stack[-1]
        self.open(Visit(name, lambda: layer, top.activity, top.color))

    def _on_resume(self) -> Action:
        self._draw()
        return self._showing()[0].build().on_resume

    def _showing(self) -> list[Visit]:
        """Return the top page, and then the layers that float over it."""
        pages = [place for place, visit in enumerate(self.stack) if not visit.floats]
        return self.stack[max(pages, default=0) :]

    def _draw(self) -> None:
        self.ticking = False
        visits = self._showing()
        self._recreate_if_due(visits[0])
        window: Window | None = None
        secure = False
        for visit in visits:
            layer = visit.build()
            if window is None and layer.landscape != visit.fields.is_always_landscape:
                visit.fields.is_always_landscape, visit.fields.created_for = layer.landscape, None
                layer = visit.build()
            display = self.display_for(visit.fields)
            context = Context(self, visit, display, display.rect)
            window = self._window = layer.window(context, window)
            window.secure = secure = secure or layer.secure
            window.immersive, window.unreadable = layer.immersive, layer.unreadable
            self.state = "/".join([layer.name or visit.name, *context.tabs])
        if self._restyle and self._window.package == self._app.package:
            self._window = self._restyle(self._window)
        self._recreate_if_due(visits[0])

    def _recreate_if_due(self, visit: Visit) -> None:
        """As on Android, a page that is out of sight is re-created only when it shows again."""
        conditions, page = self.process.phone.conditions.current, visit.fields
        now = (self.display_for(visit.fields).rotation % 2, conditions.dark_mode, conditions.font)
        if page.created_for not in (None, now):
            page.recreate()
        page.created_for = now

    def _linked(self, uri: str) -> str | None:
        return next((to for start, to in self._app.links.items() if uri.startswith(start)), None)

    def _activity(self, screen: str) -> str:
        screen = "main" if self._restyle else screen  # Such an app has a single activity.
        words = "".join(letter if letter.isalnum() else " " for letter in screen).title()
        return f"{self._app.package}/.{words.replace(' ', '')}Activity"


@dataclass
class _PermissionRequest(Layer):
    """The system's permission dialog, as a layer on the app's back stack."""

    permission: str
    granted: Action
    denied: Action

    def window(self, context: Context, beneath: Window | None) -> Window:
        assert beneath
        runtime = context.runtime

        def answer(allowed: bool) -> None:
            if allowed:
                runtime.process.granted.add(_PERMISSION_PREFIX + self.permission)
            outcome = effect("permission-granted" if allowed else "permission-denied")
            action = [outcome, self.granted if allowed else self.denied]
            runtime.perform(action, dismissing=context.visit)

        return permission_dialog(runtime.process, self.permission, beneath, answer)
