"""Classifies the windows of a dump, and works out which one is in front.

A dump lists its windows in any order, and does not give their type, layer or focus.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from tapwalk.api import Node, Owner, Prompt, Rect, Role, Snapshot, Window, WindowKind
from tapwalk_plugins.android.pickers import PICKER, way_to_sample

_SYSTEM = re.compile(
    r"android$|com\.android\.systemui|.*\.(permissioncontroller|packageinstaller)$"
)
_KEYBOARD = re.compile(r"inputmethod|keyboard|honeyboard|swiftkey|\.ime\b|\.input(_|\.|$)")
# These are in order of preference. Buttons are recognised by id, never by label.
_ALLOW = (
    "permission_allow_foreground_only_button",
    "permission_allow_button",
    "permission_allow_all_button",
    "permission_allow_always_button",
    "permission_allow_one_time_button",
    "permission_allow_selected_button",
    "permission_allow_button_1",  # Xiaomi's
)
_DENY = (
    "permission_deny_button",
    "permission_deny_and_dont_ask_again_button",
    "permission_no_upgrade_button",
    "permission_no_upgrade_and_dont_ask_again_button",
    "permission_no_upgrade_one_time_button",
    "permission_no_upgrade_one_time_and_dont_ask_again_button",
    "permission_dont_allow_more_selected_button",
    "permission_deny_button_1",  # Xiaomi's
)
# One window holds the lock screen, the shade and heads-up notifications, with the ids of them all.
_SHADE = re.compile(r"keyguard|^notification_(panel|stack_scroller)$")
_OVERLAYS = (WindowKind.BAR, WindowKind.KEYBOARD, WindowKind.NOTIFICATION)


@dataclass(frozen=True)
class Scene:
    """What is known about the phone besides its dump. For a saved dump, every field is empty."""

    app: str | None = None
    component: str = ""  # of the focused activity, such as `org.example/.Main`
    home: str | None = None
    keyboards: frozenset[str] = frozenset()  # the packages of the enabled input methods
    size: tuple[int, int] | None = None
    density: float | None = None
    has_samples: bool = False  # whether pickers are to be answered
    is_emulator: bool = False  # only an emulator's camera may be used, as a real one sees the room


def activity_of(component: str) -> str:
    package, _, name = component.partition("/")
    return package + name if name.startswith(".") else name


def arrange(roots: list[tuple[Node, str]], scene: Scene, *, is_rotated: bool) -> Snapshot:
    display = _display([root.bounds for root, _ in roots], scene, is_rotated)
    windows = [_window(root, package, scene, display, len(roots) > 1) for root, package in roots]
    focused = scene.component.partition("/")[0]
    content = [w for w in windows if w.kind not in _OVERLAYS]
    front = max(content, key=lambda window: _claim(window, focused, display), default=None)
    overlays = [
        window
        for window in windows
        if front is not None and window is not front and _lies_over(window, front)
    ]
    overlays.sort(key=lambda window: window.root.bounds)
    return Snapshot(
        front, tuple(overlays), activity_of(scene.component), display, density=scene.density
    )


def _display(boxes: list[Rect], scene: Scene, is_rotated: bool) -> Rect:
    width, height = scene.size or (0, 0)
    if is_rotated:
        width, height = height, width
    right = max((box.right for box in boxes), default=0)
    bottom = max((box.bottom for box in boxes), default=0)
    return Rect(0, 0, max(width, right), max(height, bottom))


def _window(root: Node, package: str, scene: Scene, display: Rect, has_company: bool) -> Window:
    is_system, is_keyboard = _SYSTEM.match(package) is not None, _is_keyboard(root, package, scene)
    if package == scene.app or not (scene.app or is_system or is_keyboard):
        return Window(root, package, Owner.APP, _page_or_popup(root.bounds))
    by_id = {node.id_name: node for node in root.walk() if node.resource_id}
    accept = next((by_id[name] for name in _ALLOW if name in by_id), None)
    decline = next((by_id[name] for name in _DENY if name in by_id), None)
    if is_system and "continue_button" in by_id:  # the review of an old app's permissions
        accept, decline = by_id["continue_button"], by_id.get("cancel_button")
    if accept or decline:
        prompt = Prompt(_question(by_id.get("permission_message", root)), accept, decline)
        return Window(root, package, Owner.SYSTEM, WindowKind.PERMISSION, prompt)
    if package == "android" and ("aerr_close" in by_id or "aerr_restart" in by_id):
        prompt = Prompt(
            "", by_id.get("aerr_close") or by_id["aerr_restart"], by_id.get("aerr_wait")
        )
        return Window(root, package, Owner.SYSTEM, WindowKind.ERROR, prompt)
    if is_system and "immersive_cling_title" in by_id and "ok" in by_id:  # "Viewing full screen"
        return Window(root, package, Owner.SYSTEM, WindowKind.POPUP, Prompt("", by_id["ok"], None))
    if PICKER.match(package):
        button = way_to_sample(root, may_use_camera=scene.is_emulator)
        offer = Prompt("", button, None) if scene.has_samples else None
        return Window(root, package, Owner.FOREIGN, WindowKind.PICKER, offer)

    if is_keyboard:
        return Window(root, package, Owner.SYSTEM, WindowKind.KEYBOARD)
    if is_system and any(map(_SHADE.search, by_id)):
        return Window(root, package, Owner.SYSTEM, _kind_of_shade(root.bounds, display))
    if _is_thin(root.bounds) and (is_system or has_company):
        return Window(root, package, Owner.SYSTEM, WindowKind.BAR)
    if package == scene.home:
        return Window(root, package, Owner.FOREIGN, WindowKind.HOME)
    return Window(
        root, package, Owner.SYSTEM if is_system else Owner.FOREIGN, _page_or_popup(root.bounds)
    )


def _question(holder: Node) -> str:
    return "\n".join(
        node.text for node in holder.walk() if node.text and node.role is not Role.BUTTON
    )


def _is_keyboard(root: Node, package: str, scene: Scene) -> bool:
    # An app that offers voice typing has other windows too, but then it has the focused activity.
    is_enabled = package in scene.keyboards and not scene.component.startswith(f"{package}/")
    return root.bounds.top > 0 and (is_enabled or _KEYBOARD.search(package) is not None)


def _kind_of_shade(bounds: Rect, display: Rect) -> WindowKind:
    """The window is reported as only as large as what it shows."""
    if bounds.area * 2 > display.area:
        return WindowKind.LOCK
    is_status_bar = bounds.height * 6 < min(display.width, display.height)
    return WindowKind.BAR if is_status_bar else WindowKind.NOTIFICATION


def _is_thin(bounds: Rect) -> bool:
    return min(bounds.width, bounds.height) * 5 < max(bounds.width, bounds.height)


def _page_or_popup(bounds: Rect) -> WindowKind:
    """Classify a window as a page or a popup by its position.

    A page starts at the top of the display or just under the status bar. Only a display cutout
    moves it sideways.
    """
    floats = (bounds.left > 0 and bounds.top > 0) or bounds.top > bounds.bottom * 0.15
    return WindowKind.POPUP if floats else WindowKind.PAGE


def _claim(window: Window, focused: str, display: Rect) -> tuple[object, ...]:
    """Return a sort key. The window with the greatest key is taken to be in front."""
    has_controls = any(node.takes_touch for node in window.nodes)
    is_large = window.root.bounds.area * 2 > display.area
    is_dialog = any(node.resource_id == "android:id/button1" for node in window.nodes)
    return (
        window.kind is WindowKind.LOCK or (window.owner is Owner.SYSTEM and bool(window.prompt)),
        window.owner is Owner.SYSTEM and has_controls and (is_large or is_dialog),
        window.package == focused,
        window.owner is Owner.APP,
        has_controls or is_large or window.root.bounds.width * 2 > display.width,
        # Android omits a fully covered window, so the smaller window must be on top.
        -window.root.bounds.area,
        window.root.bounds,
    )


def _lies_over(window: Window, front: Window) -> bool:
    return window.kind in _OVERLAYS or window.root.bounds.area < front.root.bounds.area
