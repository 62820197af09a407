"""The methods of uiautomator2's server."""

from __future__ import annotations

import asyncio
import base64
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from tapwalk_plugins.phone.screen.views import View
from tapwalk_plugins.phone.system.desktop import POLL_SECONDS
from tapwalk_plugins.phone.system.input import KEY_CODES
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.wire.selector import JavaException, Selector

Fields = dict[str, Any]
Method = Callable[..., Awaitable[object]]
M = TypeVar("M", bound=Method)

METHODS: dict[str, list[tuple[tuple[type, ...], Method]]] = {}
"""Each name's overloads, with the types of their parameters."""

_MS_PER_STEP = 5
_KEY_ALIASES = {"delete": "del", "recent": "app_switch"} | {
    name: f"dpad_{name}" for name in ("up", "down", "left", "right", "center")
}


def method(name: str, *types: type) -> Callable[[M], M]:
    def register(function: M) -> M:
        METHODS.setdefault(name, []).append((types, function))
        return function

    return register


# Reading the screen


@method("dumpWindowHierarchy", bool)
@method("dumpWindowHierarchy", bool, int)
@method("dumpWindowHierarchy", bool, int, bool)
async def dump(phone: Phone, _compressed: bool, depth: int = 50, active_only: bool = False) -> str:
    if "failing-dumps" in phone.ailments or phone.desktop.active().unreadable:
        await phone.pace.spend(phone.pace.dump_seconds())
        raise JavaException("java.lang.IllegalStateException", "could not get idle state")
    return await phone.desktop.dump(depth, active_only=active_only)


@method("takeScreenshot", int, int)
async def screenshot(phone: Phone, _scale: int, quality: int) -> str | None:
    picture = await phone.desktop.screenshot("JPEG", min(max(quality, 1), 100))
    return base64.encodebytes(picture).decode() if picture else None


@method("deviceInfo")
async def device_info(phone: Phone) -> Fields:
    window = phone.desktop.active()
    display = window.display
    return {
        "currentPackageName": None if phone.desktop.unresponsive else window.main_root.package,
        "displayWidth": display.width,
        "displayHeight": display.height,
        "displayRotation": display.rotation,
        "displaySizeDpX": display.width * 160 // display.density,
        "displaySizeDpY": display.height * 160 // display.density,
        "productName": phone.properties["ro.product.name"],
        "naturalOrientation": display.rotation % 2 == 0,
        "screenOn": phone.lock.awake,
        "sdkInt": phone.api,
    }


@method("getLastToast")
async def last_toast(phone: Phone) -> str | None:
    return phone.toast


@method("clearLastToast")
async def clear_toast(phone: Phone) -> None:
    phone.toast = None


@method("waitForIdle", int)
async def wait_for_idle(phone: Phone, ms: int) -> None:
    await phone.pace.spend(min(ms / 1000, 0.5 - phone.desktop.quiet_for))


# Selectors


@method("objInfo", dict)
async def info(phone: Phone, fields: Fields) -> Fields:
    selector = Selector(fields)
    view = await _find(phone, selector)
    flags = "checkable checked clickable enabled focusable focused scrollable selected"
    return {
        "bounds": view.bounds._asdict(),
        "visibleBounds": view.visible._asdict(),
        "text": view.text,
        "className": view.class_name,
        "contentDescription": view.description,
        "packageName": view.package,
        "resourceName": None if selector.positional else view.resource_id or None,
        "childCount": len(view.children),
        "longClickable": view.long_clickable,
    } | {flag: getattr(view, flag) for flag in flags.split()}


@method("exist", dict)
async def exists(phone: Phone, fields: Fields) -> bool:
    selector = Selector(fields)
    views = await _views(phone, active_only=selector.structural)
    return bool(selector.find_all(views, any_instance=not selector.structural))


@method("count", dict)
async def count(phone: Phone, fields: Fields) -> int:
    return len(Selector(fields).find_all(await _views(phone)))


@method("waitForExists", dict, int)
async def wait_for(phone: Phone, fields: Fields, ms: int, present: bool = True) -> bool:
    deadline = time.monotonic() + ms / 1000
    while bool(await count(phone, fields)) != present:
        if time.monotonic() >= deadline:
            return False
        phone.app.dumped()  # Each poll counts as a dump, which ends a loading state.
        await asyncio.sleep(POLL_SECONDS)
    return True


@method("waitUntilGone", dict, int)
async def wait_until_gone(phone: Phone, fields: Fields, ms: int) -> bool:
    return await wait_for(phone, fields, ms, present=False)


@method("getText", dict)
async def get_text(phone: Phone, fields: Fields) -> str:
    return (await _find(phone, Selector(fields))).text


@method("setText", dict, str)
async def set_text(phone: Phone, fields: Fields, text: str) -> bool:
    selector = Selector(fields)
    if not selector.positional:
        await click_on(phone, fields)
    phone.input.catch_up()
    view = await _find(phone, selector)
    phone.log_from_server("UiObject", f"Setting text to '{text}'.")
    accepted = phone.input.set_text(view, text)
    return accepted or not selector.positional


@method("clearTextField", dict)
async def clear_text(phone: Phone, fields: Fields) -> None:
    await set_text(phone, fields, "")


@method("click", dict)
async def click_on(phone: Phone, fields: Fields) -> bool:
    selector = Selector(fields)
    tap = click(phone, *(await _find(phone, selector)).visible.center)
    return await (_noticed(phone, tap, 0.5) if selector.positional else tap)


# Touches and keys


@method("click", int, int)
@method("click", int, int, int)
async def click(phone: Phone, x: int, y: int, ms: int = 100) -> bool:
    if x < 0 or y < 0:
        return False
    await phone.input.stroke([(x, y)], ms)
    return True


@method("swipe", int, int, int, int, int)
@method("drag", int, int, int, int, int)
async def swipe(phone: Phone, x1: int, y1: int, x2: int, y2: int, steps: int) -> bool:
    await phone.input.stroke([(x1, y1), (x2, y2)], steps * _MS_PER_STEP)
    return True


@method("swipePoints", list, int)
async def swipe_points(phone: Phone, numbers: list[float], steps: int) -> bool:
    segments = len(numbers) // 2 - 1
    if segments < 1:
        return False
    path = [(int(x), int(y)) for x, y in zip(numbers[::2], numbers[1::2], strict=False)]
    await phone.input.stroke(path, (steps - 1) * segments * _MS_PER_STEP)
    return True


@method("injectInputEvent", int, int, int, int)
async def inject(phone: Phone, action: int, x: int, y: int, _meta: int) -> bool:
    phone.input.check_injection()
    if action == 0:
        phone.input.down(x, y)
    elif action == 1:
        await phone.pace.spend(phone.pace.costs.call)
        return phone.input.up(x, y)
    return action in (0, 2)


@method("pressKeyCode", int)
@method("pressKeyCode", int, int)
async def press_code(phone: Phone, code: int, _meta: int = 0) -> bool:
    phone.input.check_injection()
    await phone.input.key(code)
    return True


@method("pressKey", str)
async def press_key(phone: Phone, name: str) -> bool:
    name = _KEY_ALIASES.get(name.lower(), name.lower())
    if name not in KEY_CODES:
        return False
    press = press_code(phone, KEY_CODES[name])
    return await (_noticed(phone, press, 1) if name in ("back", "home") else press)


# The display


@method("wakeUp")
async def wake_up(phone: Phone) -> None:
    if not phone.lock.awake:
        phone.do("key", phone.lock.wake, key="wakeup")


@method("sleep")
async def sleep(phone: Phone) -> None:
    if phone.lock.awake:
        phone.do("key", phone.lock.sleep, key="sleep")


@method("isScreenOn")
async def is_screen_on(phone: Phone) -> bool:
    return phone.lock.awake


@method("freezeRotation", bool)
async def freeze_rotation(phone: Phone, frozen: bool) -> None:
    phone.put_setting("system", "accelerometer_rotation", "0" if frozen else "1")


@method("getConfigurator")
@method("setConfigurator", dict)
async def configurator(phone: Phone, changes: Fields | None = None) -> dict[str, int]:
    assert phone.automation
    timeouts = phone.automation.timeouts
    timeouts |= {name: ms for name, ms in (changes or {}).items() if name in timeouts}
    return timeouts


async def _find(phone: Phone, selector: Selector) -> View:
    # The older finder searches only the window that has the focus.
    return selector.find(await _views(phone, active_only=selector.positional))


async def _views(phone: Phone, *, active_only: bool = False) -> list[View]:
    roots = await phone.desktop.readable(active_only=active_only)
    return [view for _, root in roots for view in root.walk()]


async def _noticed(phone: Phone, sending: Awaitable[object], seconds: float) -> bool:
    """Send an input, and return True if the content changes within `seconds`.

    The input has been sent even if the result is False.
    """

    def look() -> object:
        return phone.desktop.keyboard_shown, phone.desktop.active().content

    before = look()
    await sending
    deadline = time.monotonic() + (0 if phone.pace.instant else seconds)
    while look() == before:
        if time.monotonic() >= deadline:
            return False
        await asyncio.sleep(POLL_SECONDS)
    return True
