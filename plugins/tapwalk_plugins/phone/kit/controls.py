"""Buttons, fields and toggles."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import ClassVar, Literal

from tapwalk_plugins.phone.kit.actions import Action, Step, store
from tapwalk_plugins.phone.kit.layout import (
    DANGER,
    FAINT,
    HAIRLINE,
    MUTED,
    STRONG,
    WHITE,
    Context,
    Widget,
    dp,
    id_for,
    pale,
    slug,
    text_width,
)
from tapwalk_plugins.phone.kit.overlays import Item, Menu
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.ink import Box, Ink, Shadow, Words
from tapwalk_plugins.phone.screen.views import MASK, Editor, View


@dataclass
class Button(Widget):
    """A button that shows `label` and performs `on_tap` or `on_long_tap`.

    `style` chooses its colours. A button that is not `enabled` is grey and does nothing. `id` is
    the resource id, by default the label in snake case. `on_double_tap` is performed for a second
    tap within 300 ms, even if the first tap has closed the page.
    """

    label: str
    on_tap: Action = None
    _: KW_ONLY
    on_double_tap: Action = None
    style: Literal["filled", "tonal", "text", "danger"] = "filled"
    on_long_tap: Action = None
    enabled: bool = True
    id: str | None = None

    def height(self, width: int) -> int:
        return dp(48)

    def place(self, rect: Rect, context: Context) -> View:
        ground, color = {
            "filled": (context.primary, WHITE),
            "tonal": (pale(context.primary, 0.16), context.primary),
            "text": (None, context.primary),
            "danger": (pale(DANGER, 0.1), DANGER),
        }[self.style]
        if not self.enabled:
            ground, color = ground and HAIRLINE, FAINT
        ink = [context.ink(Box(dp(24)), rect, ground)] if ground else []
        ink.append(context.ink(Words(self.label, dp(15), True, "center"), rect, color))
        view = context.view(
            "Button", rect, id=id_for(self.label, self.id), text=self.label, ink=ink
        )
        if self.enabled and self.on_double_tap is not None:
            view.moves["double_tap"] = context.handler(self.on_double_tap)
        return context.control(
            view, self.label, self.on_tap, self.on_long_tap, enabled=self.enabled
        )


@dataclass
class IconButton(Widget):
    """A button that shows only the icon named `icon`, and performs `on_tap` if it is `enabled`.

    `description` is its content description. `id` is the resource id, by default the description in
    snake case.
    """

    icon: str
    description: str = ""
    on_tap: Action = None
    _: KW_ONLY
    enabled: bool = True
    id: str | None = None

    def width(self) -> int:
        return dp(48)

    def height(self, width: int) -> int:
        return dp(48)

    def place(self, rect: Rect, context: Context) -> View:
        rect = rect.strip(0, self.width()).middle(dp(48), dp(48))
        view = context.view(
            "ImageButton",
            rect,
            id=id_for(self.description, self.id),
            description=self.description,
            ink=[context.icon(self.icon, rect, context.tint if self.enabled else FAINT)],
        )
        label = self.description or self.icon
        return context.control(view, label, self.on_tap, enabled=self.enabled)


@dataclass
class Fab(Widget):
    """A floating action button. As a page's `overlay`, it covers the bottom right corner.

    `icon` names its icon, `description` is its content description, and `on_tap` is its action.
    """

    margins = (dp(16), dp(24))

    icon: str
    description: str = ""
    on_tap: Action = None

    def height(self, width: int) -> int:
        return dp(56)

    def place(self, rect: Rect, context: Context) -> View:
        rect = rect.strip(rect.width - dp(56), dp(56))
        ink = [
            context.ink(Shadow(dp(16), dp(5)), rect, "#000000", 0.3),
            context.ink(Box(dp(16)), rect, context.primary),
            context.icon(self.icon, rect, WHITE),
        ]
        view = context.view("ImageButton", rect, id="fab", description=self.description, ink=ink)
        return context.control(view, self.description or self.icon, self.on_tap)


@dataclass
class TextField(Widget):
    """A text field that shows `hint` while it is empty. Read its text with `ui.text(key)`.

    - `key` is by default the hint in snake case.
    - `value` is the initial text.
    - `password` masks the text in dumps and screenshots.
    - `on_submit` is performed when Enter is pressed in the field.
    - `enabled=False` makes the field refuse focus and text.
    - `saved=False` makes it lose its text when the page is re-created or the process dies.
    - `id` is the resource id, by default the key in snake case.
    """

    hint: str
    _: KW_ONLY
    key: str | None = None
    value: str = ""
    password: bool = False
    on_submit: Action = None
    saved: bool = True
    enabled: bool = True
    id: str | None = None

    def height(self, width: int) -> int:
        return dp(56)

    def place(self, rect: Rect, context: Context) -> View:
        visit, key = context.visit, self.key or slug(self.hint)
        if not self.saved:
            visit.fields.unsaved.add(key)
        value, focused = visit.fields.setdefault(key, self.value), visit.focus == key
        shown = (MASK * len(value) if self.password else value) or self.hint
        outline = Box(dp(8), stroke=dp(2 if focused else 1))
        view = context.view(
            "EditText",
            rect,
            id=id_for(key, self.id),
            text=shown,
            hint=self.hint,
            password=self.password,
            focused=focused,
            ink=[
                context.ink(outline, rect, context.primary if focused else FAINT),
                context.ink(Words(shown, dp(16)), rect.inset(dp(16)), STRONG if value else MUTED),
            ],
        )

        def write(text: str) -> None:
            context.runtime.perform(lambda: visit.fields.update({key: text}))

        def focus() -> None:
            visit.focus = key

        perform = context.runtime.perform
        view.editor = Editor(
            value, write, partial(perform, focus), partial(perform, self.on_submit)
        )
        label = self.hint or key
        return context.control(view, label, None, [], enabled=self.enabled, dismiss=False)


@dataclass
class _Toggle(Widget):
    """The fields and behaviour that `Switch` and `Checkbox` share."""

    margins = (0, 0)
    class_name: ClassVar[str]

    label: str
    on_change: Action = None
    _: KW_ONLY
    key: str | None = None
    """The key of its value in `ui.data`. The default is the label in snake case."""
    default: bool = False
    checked: bool | None = None
    """If this is set, the toggle shows it and stores nothing in `ui.data`."""
    enabled: bool = True
    id: str | None = None

    def height(self, width: int) -> int:
        return dp(56)

    def place(self, rect: Rect, context: Context) -> View:
        key = self.key or slug(self.label)
        action, on = self.on_change, self.checked
        if on is None:
            on = bool(context.runtime.data.setdefault(key, self.default))
            action = [store(**{key: not on}), action]
        color = (context.primary if on else MUTED) if self.enabled else FAINT
        view = context.view(
            self.class_name,
            rect,
            id=id_for(key, self.id),
            text=self.label,
            checkable=True,
            checked=on,
            ink=self._ink(rect.inset(dp(16)), context, color, on=on),
        )
        return context.control(view, self.label, action, enabled=self.enabled, dismiss=False)

    @abstractmethod
    def _ink(self, rect: Rect, context: Context, color: str, *, on: bool) -> list[Ink]: ...


class Switch(_Toggle):
    """An on/off switch with a `label`. A tap flips its value and then performs `on_change`.

    The value is kept in `ui.data[key]` and starts as `default`. The default key is the label in
    snake case. Pass `checked` to show a value of your own and store nothing. `enabled` and `id` are
    as for `Button`, except that the default id comes from the key.
    """

    class_name = "Switch"

    def _ink(self, rect: Rect, context: Context, color: str, *, on: bool) -> list[Ink]:
        track = rect.strip(rect.width - dp(52), dp(52)).middle(dp(52), dp(32))
        side = dp(24 if on else 16)
        thumb = track.strip(dp(20) if on else 0, dp(32)).middle(side, side)
        return [
            context.ink(Words(self.label, dp(16)), rect.trim(right=dp(60)), STRONG),
            context.ink(Box(dp(16), stroke=0 if on else dp(2)), track, color),
            context.ink(Box(side), thumb, WHITE if on else color),
        ]


class Checkbox(_Toggle):
    """A checkbox with a `label`. It takes the same arguments as `Switch`, and behaves the same."""

    class_name = "CheckBox"

    def _ink(self, rect: Rect, context: Context, color: str, *, on: bool) -> list[Ink]:
        box = rect.strip(0, dp(24)).middle(dp(20), dp(20))
        return [
            context.ink(Words(self.label, dp(16)), rect.trim(left=dp(40)), STRONG),
            context.ink(Box(dp(3), stroke=0 if on else dp(2)), box, color),
            *([context.icon("check", box, WHITE, 18)] if on else []),
        ]


@dataclass
class Dropdown(Widget):
    """A control that opens a menu of `options`, like Android's Spinner.

    The first option is chosen at the start. Read the choice with `ui.text(key)`. `label` is its
    name in the journal and is not drawn. The default key is the label in snake case.
    """

    label: str
    options: list[str]
    _: KW_ONLY
    key: str | None = None

    def height(self, width: int) -> int:
        return dp(56)

    def place(self, rect: Rect, context: Context) -> View:
        fields, key = context.visit.fields, self.key or slug(self.label)

        def choose(option: str) -> Step:
            return Step(lambda _: fields.update({key: option}))

        choice = fields.setdefault(key, self.options[0])
        slot = rect.inset(dp(16), dp(16))
        text = context.text(
            choice, slot.strip(0, text_width(choice, 16)), 16, id="android:id/text1"
        )
        ink = [
            context.ink(Box(dp(8), stroke=dp(1)), rect, FAINT),
            context.icon("down", rect.strip(rect.width - dp(48), dp(48)), MUTED),
        ]
        view = context.view("Spinner", rect, [text], id_for(key, None), ink=ink)
        menu = Menu(*(Item(each, choose(each)) for each in self.options), name=key, anchor=rect)
        return context.control(view, self.label, menu, dismiss=False)
