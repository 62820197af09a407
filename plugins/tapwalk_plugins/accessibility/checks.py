"""Checks for controls that have no label and for touch targets that are too small."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from tapwalk.api import Node, Remark, Role, Sight, Table

_NOT_CONTROLS = (Role.LIST, Role.SCROLL, Role.STRIP, Role.PAGER, Role.WEB, Role.CANVAS, Role.SEEN)


class AccessibilitySettings(Table):
    """The `[accessibility]` settings table."""

    min_target_dp: Annotated[int, Field(ge=1, le=1000)] = 48


def labels(sight: Sight) -> Iterator[Remark]:
    for node in _controls(sight):
        # Before Android 8, a field's hint shows only as its text.
        is_labelled = node.label or (node.role is Role.FIELD and node.text)
        is_frame = any(part.takes_touch for part in node.walk() if part is not node)
        if not (is_labelled or is_frame or _is_cut_off(node)):
            yield Remark(f"{_name_of(node)} has no label", node)


def touch_targets(sight: Sight) -> Iterator[Remark]:
    least, density = sight.settings[AccessibilitySettings].min_target_dp, sight.snapshot.density
    if density is None:
        return
    for node in _controls(sight):
        width, height = round(node.bounds.width / density), round(node.bounds.height / density)
        is_in_text = any(holder.role is Role.WEB for holder in node.ancestors())
        if min(width, height) < least and not (is_in_text or _is_cut_off(node)):
            yield Remark(f"{_name_of(node)} is {width} × {height} dp, under {least}", node)


def _controls(sight: Sight) -> Iterator[Node]:
    front = sight.snapshot.front
    for node in front.active.walk() if front else ():
        if (
            node.takes_touch
            and node.enabled
            and node.bounds.area
            and node.role not in _NOT_CONTROLS
        ):
            yield node


def _is_cut_off(node: Node) -> bool:
    """Return True if the control touches the edge of a scrolling ancestor.

    Such a control may be partly scrolled out of sight, and the tree holds only its visible part.
    """
    box = node.bounds
    for holder in filter(lambda holder: holder.scrollable, node.ancestors()):
        frame = holder.bounds
        is_sideways = holder.role in (Role.STRIP, Role.PAGER) or frame.width > 3 * frame.height
        if is_sideways and (box.left <= frame.left or box.right >= frame.right):
            return True
        if not is_sideways and (box.top <= frame.top or box.bottom >= frame.bottom):
            return True
    return False


def _name_of(node: Node) -> str:
    """Return a name for the control, to use in a remark.

    The id is preferred to the label, so that the same flaw in every row of a list counts once.
    """
    is_in_list = any(holder.role is Role.LIST for holder in node.ancestors())
    name = node.id_name or ("in a list" if is_in_list else node.label and f'"{node.label}"')
    return f"{node.short_class} {name or f'at {node.bounds.center.x}, {node.bounds.center.y}'}"
