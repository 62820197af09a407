"""A device's screen as the editor shows it, and what a person asks of it there."""

from __future__ import annotations

from io import BytesIO
from typing import Any, get_args

from PIL import Image

from tapwalk.daemon.pages.fields import Field, Typed, choices, read_all
from tapwalk.errors import InputError
from tapwalk.flows.recorder import label_of
from tapwalk.flows.remote import Frame, Wish, WishKind
from tapwalk.ui import layout
from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import SCROLLERS, Node, Role
from tapwalk.ui.text import one_line
from tapwalk.ui.touch import Surface, paint_order
from tapwalk.vision.camera import scale_of

LONGEST_TEXT = 10_000
_MOST_PARTS = 1000
_WISH = (
    Field("kind", "", "choice", choices=choices(*get_args(WishKind))),
    Field("frame", "", "whole", default="0", limits=(0, 10**9)),
    Field("x", "", "whole", default="0"),
    Field("y", "", "whole", default="0"),
)
_TEXTS = {"scroll": ("up", "down", "left", "right"), "key": ("Enter",)}


def wish_in(typed: Typed) -> Wish:
    values, text = read_all(_WISH, typed), typed.get("text", "")
    if None in values.values() or text not in _TEXTS.get(values["kind"], [text]):
        raise InputError("The editor cannot send that to a device.")
    if len(text) > LONGEST_TEXT:
        raise InputError(f"At most {LONGEST_TEXT:,} characters can be typed at once.")
    return Wish(**values, text=text, is_secret=typed.get("secret") == "true")


def screen_of(frame: Frame) -> dict[str, Any]:
    """Describe a frame for the template.

    Each control is a button over the picture. Where the picture does not reach, as for a secure
    screen or a browser's own dialog, the controls and texts are drawn in its place.
    """
    shown, field = frame.shown, frame.field
    display, pictured = shown.display or Rect(0, 0, 1, 1), Rect(0, 0, 0, 0)
    if frame.picture:
        image = Image.open(BytesIO(frame.picture))
        pictured = Rect(0, 0, *image.size).scaled(scale_of(image, display))
    elif shown.front and frame.is_web:
        display = Rect(0, 0, *shown.front.root.bounds[2:])
    surface, parts = Surface(shown), []
    for node in sorted(shown.nodes, key=paint_order):
        box = layout.visible_bounds(node)
        is_drawn = not pictured.contains(box.center)
        is_control = node.takes_touch and not (node.role in SCROLLERS and node.children)
        point = surface.point_on(node) if is_control else None
        if box.area and (point or (is_drawn and _is_loose_text(node))):
            part = {"name": _name_of(node), "box": _shares(box, display), "point": point}
            parts.append(part | {"is_drawn": is_drawn, "is_field": node.role is Role.FIELD})
    return {
        "number": frame.number,
        "size": display[2:],
        "is_wide": frame.is_web or display.width > display.height,
        "picture": _shares(pictured, display) if frame.picture else None,
        "parts": parts[:_MOST_PARTS],
        "field": field and label_of(field),
        "is_secret": frame.is_secret,
        "elsewhere": shown.front.package if shown.front and not shown.in_app else "",
    }


def _name_of(node: Node) -> str:
    return label_of(node) if node.role is Role.FIELD else one_line(node.label or node.id_name, 200)


def _is_loose_text(node: Node) -> bool:
    is_part = any(outer.takes_touch and outer.role not in SCROLLERS for outer in node.ancestors())
    return node.role is Role.TEXT and bool(node.wording) and not is_part


def _shares(box: Rect, display: Rect) -> list[float]:
    """Return the left, the top, the width and the height, in percent of the display."""
    across, down = 100 / display.right, 100 / display.bottom
    shares = box.left * across, box.top * down, box.width * across, box.height * down
    return [round(share, 2) for share in shares]
