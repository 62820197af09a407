"""Records what a person does on a phone, by matching each touch to the dump taken before it."""

from __future__ import annotations

import logging
import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from queue import SimpleQueue
from threading import Event, Lock
from typing import TYPE_CHECKING

from tapwalk.api import Deed, DeviceError, InputError, Node, Point, Rect, Role, Snapshot, WindowKind
from tapwalk_plugins.android.adb import Link, Stream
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
_USUAL_HOLD_SECONDS = 0.5
_BACK_EDGE = 0.04
_PICTURE_SECONDS = 0.2
_LOOKS_THAT_MAY_FAIL = 5
_RETRY_SECONDS = 0.2
_PAUSE_SECONDS = 0.02
_REACTION_SECONDS = 0.1  # no person reacts to a new screen faster than this
_ACTION_KEY = re.compile(r"enter|return|done|go|search|send|next|.*ime_action|key_pos_enter", re.I)


FieldName = tuple[str, str, int]


@dataclass(frozen=True)
class _Sight:
    """One reading of the screen: its snapshot, its rotation, and a screenshot if OCR needs one."""

    shown: Snapshot
    rotation: int
    picture: bytes | None


@dataclass(frozen=True)
class _Moment:
    """One reading of the screen, and the input events that arrived since the previous reading."""

    sight: _Sight
    events: list[Landing | Stroke | KeyPress]
    follows_pause: bool = False  # so a field's new text is not the person's typing


class TouchRecorder:
    """Records a person's actions by following `getevent` while it dumps the screen repeatedly."""

    def __init__(self, device: AndroidDevice, link: Link) -> None:
        self._device = device
        self._link = link
        self._panels = {panel.device: panel for panel in panels_in(link.shell("getevent -lp"))}
        if not self._panels:
            raise InputError(
                f"getevent finds no touch screen on {link.serial}, so touches cannot be recorded."
            )
        hold_ms = link.shell("settings get secure long_press_timeout").strip()
        self._hold_seconds = int(hold_ms) / 1000 if hold_ms.isdecimal() else _USUAL_HOLD_SECONDS
        self._pictured_at = -math.inf
        self._looking = Lock()
        self._has_paused = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop reading the screen, so that text which tapwalk sets is not taken for typing."""
        with self._looking:
            self._has_paused = True
            yield

    def deeds(self, stop: Event, on_ready: Callable[[], object]) -> Iterator[Deed]:
        """Yield each action of the person until `stop` is set.

        A background thread keeps reading the screen, because the person does not wait while the
        caller runs OCR on a deed.
        """
        moments: SimpleQueue[_Moment | None] = SimpleQueue()
        is_abandoned = Event()
        with self._link.open("shell:getevent -lt") as events, ThreadPoolExecutor(1) as pool:
            first = self._look(_Sight(Snapshot(None), 0, None))
            joiner = _Joiner(first, self._panels, self._hold_seconds)
            watching = pool.submit(
                self._watch,
                first,
                events,
                moments.put,
                lambda: stop.is_set() or is_abandoned.is_set(),
            )
            watching.add_done_callback(lambda _: moments.put(None))
            try:
                on_ready()
                while moment := moments.get():
                    yield from joiner.deeds_in(moment)
            finally:
                is_abandoned.set()
            watching.result()

    def _watch(
        self,
        sight: _Sight,
        events: Stream,
        tell: Callable[[_Moment], object],
        should_end: Callable[[], bool],
    ) -> None:
        reader = EventReader()
        is_ending = False
        while not is_ending:
            is_ending = should_end()  # read once more, to catch the text typed last
            with self._looking:
                follows_pause, self._has_paused = self._has_paused, False
                sight = self._look(sight)
            time.sleep(_PAUSE_SECONDS)  # a touch can arrive after the dump that shows its effect
            heard = events.read_waiting()
            if heard is None:
                raise DeviceError("The phone stopped sending its touches.")
            tell(_Moment(sight, list(reader.feed(heard.decode(errors="replace"))), follows_pause))

    def _look(self, last: _Sight) -> _Sight:
        for _ in range(_LOOKS_THAT_MAY_FAIL):
            try:
                return self._look_once(last)
            except DeviceError as error:
                log.info("Looking again: %s", error)
                time.sleep(_RETRY_SECONDS)
        return self._look_once(last)

    def _look_once(self, last: _Sight) -> _Sight:
        shown = self._device.snapshot()
        if shown.front is None:
            return last
        is_fresh = time.monotonic() - self._pictured_at < _PICTURE_SECONDS
        if not _may_need_ocr(shown):
            picture = None
        elif is_fresh and shown.pose == last.shown.pose:
            picture = last.picture
        else:
            picture, self._pictured_at = self._device.screenshot(), time.monotonic()
        return _Sight(shown, self._device.rotation, picture)


class _Joiner:
    """Turns touches and changes to text fields into deeds, in the order in which they happened."""

    def __init__(self, first: _Sight, panels: dict[str, Panel], hold_seconds: float) -> None:
        self._panels = panels
        self._hold_seconds = hold_seconds
        self._last = self._under_finger = first
        self._passwords: set[FieldName] = set()  # they stay secret when "show" is switched on
        self._is_typing = False  # a key was pressed after the last deed
        self._awaits_keyboard = False
        self._landed_at = self._tapped_at = -math.inf
        self._fields = _fields(first.shown)

    def deeds_in(self, moment: _Moment) -> Iterator[Deed]:
        if moment.follows_pause:
            self._last, self._fields = moment.sight, _fields(moment.sight.shown)
        before, now = self._last.shown, moment.sight
        self._passwords |= {name for name, field in self._fields.items() if field.password}
        has_caught_up, taps = False, 0
        # These events arrived during the dump, so only the previous dump is sure to precede them.
        for event in moment.events:
            if not (deed := self._deed_of(event, now.shown)):
                continue
            was_typing, self._is_typing = self._is_typing, False
            if was_typing and not has_caught_up:
                yield from self._typing(before, now.shown, lambda was: was.focused)
                has_caught_up = True
            yield deed
            taps += deed.kind == "tap"
            self._awaits_keyboard = _is_on_field(deed)
            if deed.kind == "back":  # this BACK closed the keyboard; the next goes to the app
                self._last, now = _without_keyboard(self._last), _without_keyboard(now)
        yield from self._typing(before, now.shown, lambda was: not (has_caught_up and was.focused))
        if taps > 1 and before.pose != now.shown.pose:
            log.warning("Taps came faster than the screen could be read. Check the last steps.")
        # While typing, remember the fields that a spinner or a half-drawn tree hides briefly.
        is_under_way = self._is_typing and before.activity == now.shown.activity
        self._fields = (self._fields if is_under_way else {}) | _fields(now.shown)
        self._last = now

    def _deed_of(self, event: Landing | Stroke | KeyPress, now: Snapshot) -> Deed | None:
        if isinstance(event, Landing):
            if event.time - self._tapped_at > _REACTION_SECONDS:
                self._under_finger = self._last
            self._landed_at = event.time
        elif isinstance(event, KeyPress):
            return self._key(event.name)
        elif event.device not in self._panels:
            pass
        elif event.fingers > 1 or event.start is None or event.end is None:
            log.warning("A touch with several fingers, or with no position, was left out.")
        elif _is_recorded(self._under_finger.shown):
            panel, sight = self._panels[event.device], self._under_finger
            start, end = (_on_display(panel, raw, sight) for raw in (event.start, event.end))
            shown = sight.shown
            if self._awaits_keyboard and not shown.has_keyboard and _is_on_keyboard(start, now):
                shown = now  # otherwise a password's first keys are recorded as taps on the app
            if deed := _deed_of(start, end, event.seconds > self._hold_seconds, shown):
                if deed.kind == "tap":
                    self._tapped_at = self._landed_at + event.seconds
                return replace(deed, picture=sight.picture)
            self._is_typing |= _is_on_keyboard(start, shown)
        return None

    def _key(self, name: str) -> Deed | None:
        shown = self._last.shown
        if name in ("back", "enter") and _is_recorded(shown):
            return Deed("back", shown) if name == "back" else Deed("key", shown, text="Enter")
        self._is_typing |= len(name) == 1 or name in ("backspace", "delete")
        return None

    def _typing(
        self, before: Snapshot, now: Snapshot, is_wanted: Callable[[Node], bool]
    ) -> Iterator[Deed]:
        """Yield a `type` deed for each focused field whose text has changed.

        The text is read from the field. Touches on the keyboard are not decoded into letters.
        """
        if before.activity != now.activity or not _is_recorded(now):
            return
        for name, field in _fields(now).items():
            was, text = self._fields.get(name), field.content
            if not (was and is_wanted(was) and (field.focused or was.focused)):
                continue
            # Ignore changes that the app made itself, such as emptying the field after a submit.
            is_by_app = not (text or self._is_typing) or field.password != was.password
            if text != was.content and not is_by_app:
                is_secret = field.password or name in self._passwords
                yield Deed("type", now, field, text="" if is_secret else text, is_secret=is_secret)


def _is_recorded(shown: Snapshot) -> bool:
    return shown.front is not None and shown.front.kind not in (WindowKind.LOCK, WindowKind.HOME)


def _is_on_keyboard(point: Point, shown: Snapshot) -> bool:
    keyboards = (window for window in shown.overlays if window.kind is WindowKind.KEYBOARD)
    return any(window.root.bounds.contains(point) for window in keyboards)


def _is_on_field(deed: Deed) -> bool:
    fields = _fields(deed.shown).values()
    return deed.kind == "tap" and any(deed.box and f.bounds.overlaps(deed.box) for f in fields)


def _without_keyboard(sight: _Sight) -> _Sight:
    others = (window for window in sight.shown.overlays if window.kind is not WindowKind.KEYBOARD)
    return replace(sight, shown=replace(sight.shown, overlays=tuple(others)))


def _may_need_ocr(shown: Snapshot) -> bool:
    """Return True if the tree has a large node without children.

    Only such a node can show a control that is missing from the tree.
    """
    area = shown.nodes[0].bounds.area
    return any(not node.children and node.bounds.area * 10 > area for node in shown.nodes)


def _on_display(panel: Panel, raw: tuple[int, int], sight: _Sight) -> Point:
    """Convert a point from the panel's raw coordinates to display pixels.

    The panel does not rotate with the display, so the point is rotated as Android's InputReader
    does it.
    """
    across, down = panel.share(raw)
    turned = [(across, down), (down, 1 - across), (1 - across, 1 - down), (1 - down, across)]
    assert sight.shown.display is not None
    return sight.shown.display.at(*turned[sight.rotation])


def _deed_of(start: Point, end: Point, is_held: bool, shown: Snapshot) -> Deed | None:
    assert shown.display is not None
    display = shown.display
    across, down = end.x - start.x, end.y - start.y
    is_still = math.hypot(across, down) <= _SLOP * min(display.width, display.height)
    for window in shown.overlays:
        if window.root.bounds.contains(start):
            under = [node for node in window.nodes if node.bounds.contains(start)]
            names = [name for node in under for name in (node.label, node.id_name)]
            is_action = is_still and any(map(_ACTION_KEY.fullmatch, names[-4:]))
            if window.kind is WindowKind.KEYBOARD and is_action:
                return Deed("key", shown, text="Enter")
            return Deed("back", shown) if is_still and "back" in names else None
    spot = Rect(*start, start.x + 1, start.y + 1)
    if is_still:
        return Deed("long_tap" if is_held else "tap", shown, box=spot)
    is_sideways = abs(across) > abs(down)
    if is_sideways and min(start.x, display.right - start.x) < _BACK_EDGE * display.width:
        return Deed("back", shown)
    forward, backward, moved = ("right", "left", across) if is_sideways else ("down", "up", down)
    return Deed("scroll", shown, box=spot, text=forward if moved < 0 else backward)


def _fields(shown: Snapshot) -> dict[FieldName, Node]:
    """Return the text fields, keyed by names that do not change when text is typed into them."""
    twins: Counter[tuple[str, str]] = Counter()
    named = {}
    for field in (node for node in shown.nodes if node.role is Role.FIELD):
        kind = field.resource_id, field.hint
        named[*kind, twins[kind]] = field
        twins[kind] += 1
    return named
