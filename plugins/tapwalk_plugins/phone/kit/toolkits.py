"""Rewrites a window of classic views as the tree that Compose or Flutter would report.

Only what a dump shows is changed. The window is drawn, and takes touches, as before.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from tapwalk_plugins.phone.kit.overlays import DRAWER_LAYOUT
from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.views import View, Window

_PLAIN = "android.view.View"
_FRAME = "android.widget.FrameLayout"
_BUTTON = "android.widget.Button"
_SCROLL_VIEW = "android.widget.ScrollView"
_COMPOSE_CLASSES = ("TextView", "EditText", "CheckBox", "ProgressBar", "ScrollView", "SurfaceView")
_FLUTTER_CLASSES = (".Button", "EditText", "CheckBox", "Switch", "ImageView", "SurfaceView")


def as_compose(window: Window) -> Window:
    """Compose has no ids. A control is a plain view that holds its texts and a mark of its role."""

    def convert(view: View) -> View:
        children = list(map(convert, view.children))
        if _has_open_drawer(view):  # The page stays in the tree, under a scrim.
            children.insert(-1, _scrim(window, "Close navigation menu"))
        is_known = view.class_name.endswith(_COMPOSE_CLASSES)
        node = replace(
            view,
            class_name=view.class_name if is_known else _PLAIN,
            resource_id="",
            children=children,
            hint="",
        )
        parts = []
        if view.editor:
            node.text = view.text if view.editor.value else ""
            parts = [View("android.widget.TextView", view.bounds, text=view.hint)]
        elif view.class_name.endswith("Button"):
            node.text = node.description = ""
            kind = "android.widget.TextView" if view.text else _PLAIN
            parts = [
                View(kind, view.bounds, text=view.text, description=view.description),
                View(_BUTTON, view.bounds),
            ]
        children += [replace(part, clip=view.clip, enabled=view.enabled) for part in parts]
        return node

    root = window.main_root
    host = View("androidx.compose.ui.platform.ComposeView", root.bounds, [convert(root)])
    return replace(window, roots=[_decor(root.bounds, host)])


def as_flutter(window: Window) -> Window:
    """Flutter has no ids, and one window. It reports texts as descriptions, one for a control."""

    def convert(view: View, *, is_merged: bool) -> Iterator[View]:
        if is_merged and _is_inert(view):
            return
        merges = view.pressable and not view.scrollable
        children = [node for child in view.children for node in convert(child, is_merged=merges)]
        if _has_open_drawer(view):  # The page leaves the tree, but is still drawn.
            scrim = _scrim(window, "Dismiss")
            scrim.ink = [line for page in children[:-1] for v in page.walk() for line in v.ink]
            children = [scrim, children[-1]]
        node = replace(view, class_name=_flutter_class(view), resource_id="", children=children)
        if view.editor:
            node.text = view.text if view.editor.value else ""
            node.editor = replace(view.editor, needs_focus=True)
        else:
            parts = _labels(view) if merges else [view]
            node.text = ""
            node.description = "\n".join(
                dict.fromkeys(filter(None, (p.description or p.text for p in parts)))
            )
        if merges:
            node.ink = [stroke for part in _labels(view) for stroke in part.ink]
        yield node

    screen, layers = window.display.rect, list(convert(window.main_root, is_merged=False))
    if dismiss := window.on_tap_outside:
        barrier = _scrim(window, "Dismiss")
        barrier.moves["tap"] = dismiss
        layers[0].moves.setdefault("tap", lambda _: None)  # The dialog lies over the barrier.
        layers.insert(0, barrier)
    host = View(_FRAME, screen, [View(_PLAIN, screen, layers)], focusable=True)
    return replace(window, roots=[_decor(screen, host)], title="")


def _has_open_drawer(view: View) -> bool:
    return view.class_name == DRAWER_LAYOUT and len(view.children) > 1


def _scrim(window: Window, label: str) -> View:
    return View(_PLAIN, window.display.rect, description=label, clickable=True, label=label)


def _flutter_class(view: View) -> str:
    if view.scrollable:
        is_sideways = "scroll_left" in view.moves
        return "android.widget.HorizontalScrollView" if is_sideways else _SCROLL_VIEW
    if view.class_name.endswith("ImageButton"):
        return _BUTTON
    return view.class_name if view.class_name.endswith(_FLUTTER_CLASSES) else _PLAIN


def _labels(control: View) -> list[View]:
    """Return a control, and the views in it that are no controls and hold none."""
    inert = filter(_is_inert, control.children)
    return [control, *(part for child in inert for part in child.walk())]


def _is_inert(view: View) -> bool:
    return not any(part.pressable or part.moves for part in view.walk())


def _decor(bounds: Rect, host: View) -> View:
    content = View(_FRAME, bounds, [host], resource_id="android:id/content")
    root = View(_FRAME, bounds, [View("android.widget.LinearLayout", bounds, [content])])
    for view in root.walk():
        view.ordinal = None  # The new window numbers them again.
    return root


RESTYLERS: dict[str, Callable[[Window], Window]] = {"compose": as_compose, "flutter": as_flutter}
