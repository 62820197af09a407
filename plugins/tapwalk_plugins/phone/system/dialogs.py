"""The system's dialogs about a crash, a freeze and a permission."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from tapwalk_plugins.phone.screen.geometry import Display
from tapwalk_plugins.phone.screen.ink import Box, Ink
from tapwalk_plugins.phone.screen.views import View, Window
from tapwalk_plugins.phone.system.parts import (
    ACCENT,
    DARK,
    SYSTEM_UI,
    WHITE,
    caption,
    panel,
    pressable,
)

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.process import AppProcess

_REQUESTS = {
    "CAMERA": "take pictures and record video",
    "RECORD_AUDIO": "record audio",
    "ACCESS_FINE_LOCATION": "access this device’s location",
    "ACCESS_COARSE_LOCATION": "access this device’s approximate location",
    "READ_CONTACTS": "access your contacts",
    "READ_CALENDAR": "access your calendar",
    "READ_SMS": "send and view SMS messages",
    "SEND_SMS": "send and view SMS messages",
    "CALL_PHONE": "make and manage phone calls",
    "READ_PHONE_STATE": "make and manage phone calls",
    "READ_EXTERNAL_STORAGE": "access photos and media on your device",
    "POST_NOTIFICATIONS": "send you notifications",
}
PERMISSIONS = frozenset(_REQUESTS)
FULL_SCREEN_NOTICE = "ImmersiveModeConfirmation"


class _Choice(NamedTuple):
    id: str
    label: str
    act: Callable[[], object]


@dataclass
class ErrorDialog:
    window: Window
    cancelable: bool


def crash_dialog(app: AppProcess, *, repeated: bool) -> ErrorDialog:
    def open_again() -> None:
        app.kill()
        app.launch()

    close = _Choice("aerr_close", "Close app", app.kill)
    if app.phone.api >= 28:
        choices = [_Choice("aerr_app_info", "App info", app.kill), close]
    else:
        choices = [close if repeated else _Choice("aerr_restart", "Open app again", open_again)]
    message = "keeps stopping" if repeated else "has stopped"
    return ErrorDialog(_error_window(app, "Application Error", message, choices), cancelable=True)


def anr_dialog(app: AppProcess) -> ErrorDialog:
    def wait() -> None:
        app.phone.desktop.dialog = None
        app.watch_for_anr()

    choices = [_Choice("aerr_close", "Close app", app.kill), _Choice("aerr_wait", "Wait", wait)]
    window = _error_window(app, "Application Not Responding", "isn't responding", choices)
    return ErrorDialog(window, cancelable=False)


def permission_dialog(
    app: AppProcess, permission: str, beneath: Window, answer: Callable[[bool], object]
) -> Window:
    api = app.phone.api
    owner = "permissioncontroller" if api >= 29 else "packageinstaller"
    allow, deny = partial(answer, True), partial(answer, False)
    location = permission.endswith("_LOCATION")
    if api >= 30 and (location or permission in ("CAMERA", "RECORD_AUDIO")):
        choices = [
            _Choice("permission_allow_foreground_only_button", "While using the app", allow),
            _Choice("permission_allow_one_time_button", "Only this time", allow),
        ]
    elif api == 29 and location:
        label = "Allow only while using the app"
        choices = [_Choice("permission_allow_foreground_only_button", label, allow)]
    else:
        choices = [_Choice("permission_allow_button", "Allow", allow)]
    choices.append(_Choice("permission_deny_button", "Don’t allow" if api >= 31 else "Deny", deny))
    question = f"Allow {app.manifest.label} to {_REQUESTS[permission]}?"
    ids = f"com.android.{owner}:id/"
    package = f"com.google.android.{owner}"
    if makers_own := app.phone.maker.permission_dialogs:
        ids, package = f"{makers_own}:id/", makers_own
    return Window(
        package,
        beneath.display,
        [_sheet(beneath.display, ids, "permission_message", question, choices)],
        activity=f"{package}/com.android.{owner}.permission.ui.GrantPermissionsActivity",
        system="dialog",
        beneath=beneath,
    )


def permission_review(app: AppProcess) -> Window:
    """Return the page that comes before the first launch of an app that is made for Android 5."""
    display, ids = app.manifest.display, "com.android.permissioncontroller:id/"
    choices = [
        _Choice("cancel_button", "Cancel", app.kill),
        _Choice("continue_button", "Continue", app.accept_review),
    ]
    title = f"Choose what to allow {app.manifest.label} to access"
    sheet = _sheet(display, ids, "permissions_message", title, choices)
    dp, names = display.dp, sorted(name.rpartition(".")[2] for name in app.manifest.permissions)
    rows = [
        caption(_REQUESTS[name], display.rect.band(dp(48 + 40 * row), dp(40)), dp(15), DARK)
        for row, name in enumerate(names)
    ]
    package = "com.google.android.permissioncontroller"
    return Window(
        package,
        display,
        [panel(display.rect, WHITE, [*rows, sheet])],
        activity=f"{package}/com.android.permissioncontroller.permission.ui.ReviewPermissionsActivity",
        system="dialog",
    )


def full_screen_notice(display: Display, api: int, confirm: Callable[[], object]) -> Window:
    """Return "Viewing full screen". It has the focus, and does nothing with a key."""
    dp, package = display.dp, SYSTEM_UI if api >= 35 else "android"
    rect, ids = display.rect.band(0, dp(240)), f"{package}:id/"
    title = caption(
        "Viewing full screen",
        rect.inset(dp(48)).band(dp(64), dp(40)),
        dp(22),
        WHITE,
        id=ids + "immersive_cling_title",
    )
    slot = rect.band(dp(168), dp(48)).strip(rect.width - dp(136), dp(88))
    button = caption("Got it", slot, dp(15), WHITE, id=ids + "ok", align="center")
    root = panel(rect, ACCENT, [title, pressable(button, confirm, "android.widget.Button")])
    return Window(package, display, [root], title=FULL_SCREEN_NOTICE, system="dialog")


def _error_window(app: AppProcess, title: str, message: str, choices: list[_Choice]) -> Window:
    display = app.phone.desktop.display
    root = _sheet(display, "android:id/", "alertTitle", f"{app.manifest.label} {message}", choices)
    title = f"{title}: {app.manifest.package}"
    return Window("android", display, [root], title=title, system="dialog")


def _sheet(display: Display, ids: str, title_id: str, title: str, choices: list[_Choice]) -> View:
    dp = display.dp
    rect = display.rect.middle(dp(340), dp(112 + 56 * len(choices)))
    inner = rect.inset(dp(24))
    views = [
        caption(title, inner.band(dp(16), dp(72)), dp(19), DARK, id=ids + title_id, align="center")
    ]
    for row, choice in enumerate(choices):
        slot = inner.band(dp(96 + 56 * row), dp(50))
        button = caption(choice.label, slot, dp(15), ACCENT, id=ids + choice.id, align="center")
        button.ink.insert(0, Ink(Box(dp(12)), slot, "#e4ecfb"))
        views.append(pressable(button, choice.act, "android.widget.Button"))
    content = panel(rect, WHITE, views, id="android:id/content", radius=dp(28))
    scrim = Ink(Box(), display.rect, "#000000", opacity=0.45)
    return View("android.widget.FrameLayout", rect, [content], ink=[scrim])
