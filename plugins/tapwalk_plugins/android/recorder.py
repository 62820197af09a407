"""What a person does on a phone: each touch, joined to the dump that came before it."""

from __future__ import annotations

import logging
import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from threading import Event
from typing import TYPE_CHECKING

from tapwalk.api import Deed, DeviceError, InputError, Node, Point, Rect, Role, Snapshot, WindowKind
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.getevent import (
    EventReader,
    KeyPress,
    Landing,
    Panel,
    Stroke,
    panels_in,
)

if TYPE_CHECKING:
    from tapwalk_plugins.android.device import AndroidDevice

log = logging.getLogger(__name__)

_SLOP = 0.025  # of the display's short side: about Android's 8 dp
_HOLD_SECONDS = 0.5
_BACK_EDGE = 0.04
_PICTURE_SECONDS = 0.4
_PAUSE_SECONDS = 0.02
_ACTION_KEY = re.compile(r"enter|return|done|go|search|send|next|.*ime_action|key_pos_enter", re.I)


@dataclass(frozen=True)
class _Sight:
    shown: Snapshot
    rotation: int
    picture: bytes | None


class TouchRecorder:
    def __init__(self, device: AndroidDevice, link: Link) -> None:
        self._device = device
        self._link = link
        self._panels = {panel.device: panel for panel in panels_in(link.shell("getevent -lp"))}
        if not self._panels:
            raise InputError(
                f"getevent finds no touch screen on {link.serial}, so none can be recorded."
            )
        self._pictured_at = -math.inf
        self._last = _Sight(Snapshot(None), 0, None)
        self._under_finger = self._last

    def deeds(self, stop: Event, on_ready: Callable[[], object]) -> Iterator[Deed]:
        reader = EventReader()
        with self._link.open("shell:getevent -lt") as events:
            self._last = self._look()
            on_ready()
            is_ending = False
            while not is_ending:
                is_ending = stop.is_set()
                now = self._look()
                heard = events.read_waiting()
                if heard is None:
                    raise DeviceError("The phone stopped sending its touches.")
                # These came during the dump, so only the dump before it is sure to be earlier.
                for event in reader.feed(heard.decode(errors="replace")):
                    yield from self._deeds_of(event)
                yield from _typing(self._last.shown, now.shown)
                self._last = now
                time.sleep(_PAUSE_SECONDS)

    def _look(self) -> _Sight:
        shown, picture = self._device.snapshot(), self._last.picture
        if shown.front is None:
            return self._last
        if time.monotonic() - self._pictured_at > _PICTURE_SECONDS and _may_need_ocr(shown):
            picture, self._pictured_at = self._device.screenshot(), time.monotonic()
        return _Sight(shown, self._device.rotation, picture)

    def _deeds_of(self, event: Landing | Stroke | KeyPress) -> Iterator[Deed]:
        if isinstance(event, Landing):
            self._under_finger = self._last
        elif isinstance(event, KeyPress):
            if event.name == "back":
                yield Deed("back", self._last.shown)
        elif event.fingers > 1 or event.start is None or event.end is None:
            log.warning("A touch with several fingers, or with no position, was left out.")
        elif (panel := self._panels.get(event.device)) and self._under_finger.shown.display:
            sight = self._under_finger
            start, end = (_on_display(panel, raw, sight) for raw in (event.start, event.end))
            if deed := _deed_of(start, end, event.seconds, sight.shown):
                yield replace(deed, picture=sight.picture)


def _may_need_ocr(shown: Snapshot) -> bool:
    """Only a large part with nothing in it can hold a control that the tree lacks."""
    area = shown.nodes[0].bounds.area
    return any(not node.children and node.bounds.area * 10 > area for node in shown.nodes)


def _on_display(panel: Panel, raw: tuple[int, int], sight: _Sight) -> Point:
    """The panel does not turn with the display. The turns are those of Android's InputReader."""
    across, down = panel.share(raw)
    turned = [(across, down), (down, 1 - across), (1 - across, 1 - down), (1 - down, across)]
    assert sight.shown.display is not None
    return sight.shown.display.at(*turned[sight.rotation])


def _deed_of(start: Point, end: Point, seconds: float, shown: Snapshot) -> Deed | None:
    assert shown.display is not None and shown.front is not None
    display = shown.display
    across, down = end.x - start.x, end.y - start.y
    is_still = math.hypot(across, down) <= _SLOP * min(display.width, display.height)
    if shown.front.kind in (WindowKind.LOCK, WindowKind.HOME):
        return None
    for window in shown.overlays:
        if window.root.bounds.contains(start):
            under = [node for node in window.nodes if node.bounds.contains(start)]
            names = [name for node in under for name in (node.label, node.id_name)]
            if window.kind is WindowKind.KEYBOARD and any(map(_ACTION_KEY.fullmatch, names[-4:])):
                return Deed("key", shown, text="Enter")
            return Deed("back", shown) if is_still and "back" in names else None
    spot = Rect(*start, start.x + 1, start.y + 1)
    if is_still:
        return Deed("long_tap" if seconds >= _HOLD_SECONDS else "tap", shown, box=spot)
    is_sideways = abs(across) > abs(down)
    if is_sideways and min(start.x, display.right - start.x) < _BACK_EDGE * display.width:
        return Deed("back", shown)
    forward, backward, moved = ("right", "left", across) if is_sideways else ("down", "up", down)
    return Deed("scroll", shown, box=spot, text=forward if moved < 0 else backward)


def _typing(before: Snapshot, now: Snapshot) -> Iterator[Deed]:
    """Keys are not read off the keyboard. What counts is what the focused field comes to hold."""
    if before.activity != now.activity:
        return
    earlier = {_name(field, before): field for field in before.nodes if field.role is Role.FIELD}
    for field in now.nodes:
        was = earlier.get(_name(field, now)) if field.role is Role.FIELD else None
        text = "" if field.text == field.hint else field.text
        # An app that empties the field after a submit is not the person deleting it.
        is_by_app = was is not None and not text and len(was.text) > 1
        if was and (field.focused or was.focused) and field.text != was.text and not is_by_app:
            yield Deed("type", now, field, text=text, is_secret=field.password)


def _name(field: Node, shown: Snapshot) -> tuple[str, str, int]:
    twins = [n for n in shown.nodes if n.role is Role.FIELD and n.resource_id == field.resource_id]
    return field.resource_id, field.hint, twins.index(field)
