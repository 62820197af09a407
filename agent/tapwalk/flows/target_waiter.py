"""Waits for a target, first in the tree and then by OCR, and touches it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from tapwalk.drive import inputs
from tapwalk.drive.guard.builtin import digit_on
from tapwalk.errors import InputError
from tapwalk.flows import covers, finder
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Pointing
from tapwalk.flows.target import NAMES, Target
from tapwalk.ui import layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.identity import identify
from tapwalk.ui.node import SCROLLERS, SEEN_TEXT, Node, Role
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import mentions, one_line
from tapwalk.ui.touch import Surface
from tapwalk.vision.engine import TextLine

_POLL_SECONDS = 0.1
_MOST_SCROLLS_TO_CLEAR = 4
_TRIES_AT_A_LOOK = _MOST_SCROLLS_TO_CLEAR + 2
_LAST_PIXEL = 0.999


class Missing(StepFailed):
    """A target did not appear, so nothing was done to it."""


@dataclass(frozen=True, slots=True)
class Found:
    """A node that fits a target."""

    node: Node
    is_in_tree: bool = True  # False if it only marks a place, which the device does not know


@dataclass(frozen=True, slots=True)
class StepInput:
    """The value that a step uses this time, and how long it may wait for its target."""

    value: str
    timeout: float

    def target_of(self, step: Pointing) -> Target:
        if step.on is None and not self.value.strip():
            raise Missing("the text to look for is empty")
        return step.on or Target(text=self.value)


class TargetWaiter:
    """Searches the screen for a target until a timeout, for `StepActions` and `TextEntry`."""

    def __init__(self, driver: FlowDriver) -> None:
        self._driver = driver
        self._read: list[TextLine] = []  # what OCR read in the latest search
        self._why_unread = ""

    def looks(self, timeout: float) -> Iterator[None]:
        """Yield once at once, and then after each fresh look until the time is up."""
        give_up_at = self._driver.clock.now() + timeout
        yield
        while (left := give_up_at - self._driver.clock.now()) > 0:
            self._driver.sleep(min(left, _POLL_SECONDS))
            self._wake()
            yield

    def now(self, target: Target, want: Want, *, by_sight: bool = True) -> Found | None:
        """Search the current screen once, without waiting."""
        screen = self._driver.screen
        self._read, self._why_unread = [], ""
        if not target.is_named:
            return _place(target, screen, want)
        if nodes := finder.find(target, screen, want, self._selected(target)):
            return Found(nodes[0])
        is_only_text = target.text and target.written().keys() <= {"text", "exact", "box", "nth"}
        if not (by_sight and is_only_text):
            return None
        found = self._by_sight(target, want)
        if found is None and len(target.text or "") == 1:
            return self._by_sight(target, want, ink_only=True)
        return found

    def _selected(self, target: Target) -> finder.Selected:
        driver, selectors = self._driver, filter(None, (t.css for t in target.with_anchors()))
        try:
            return {css: driver.retrying(partial(driver.device.select, css)) for css in selectors}
        except InputError as error:
            raise StepFailed(str(error)) from None

    def wait_for(self, target: Target, want: Want, timeout: float) -> Found:
        for _ in self.looks(timeout):
            found = self.now(target, want)
            if found and finder.is_enabled(found.node):
                return found
        raise self.missing(target, f"for {timeout:g} s", "it is disabled" if found else "")

    def touch(self, verb: Verb, target: Target, timeout: float, want: Want = Want.CONTROL) -> None:
        """Tap or hold the target, exactly once."""
        obstacle, may_press_back, scrolls = "", True, 0
        for _ in self.looks(timeout):
            for _ in range(_TRIES_AT_A_LOOK):  # after closing the keyboard, or scrolling it clear
                found = self.now(target, want)
                obstacle = "it is disabled" if found and not finder.is_enabled(found.node) else ""
                if found is None or obstacle:
                    break
                try:
                    if scrolls < _MOST_SCROLLS_TO_CLEAR and self.scroll_clear(found.node):
                        scrolls += 1
                        continue
                    if self._touch(verb, found, self._driver.masker.mask_text(target.name)):
                        return
                    obstacle = "it kept moving"
                except inputs.Guarded as refusal:
                    raise StepFailed(self._driver.masker.mask_quotes(str(refusal))) from None
                except inputs.Refusal as refusal:
                    obstacle = f"it is {refusal}"
                    if isinstance(refusal, inputs.UnderKeyboard) and may_press_back:
                        may_press_back = False
                        self._driver.command(Verb.BACK, label="the keyboard")
        raise self.missing(target, f"for {timeout:g} s", obstacle)

    def scroll_clear(self, node: Node) -> bool:
        """Scroll a node out from under a bar that lies over its list. Return False if none does."""
        driver = self._driver
        stroke = None if driver.device.is_web else covers.stroke_to_clear(node, driver.screen)
        if stroke is None:
            return False
        verb, scroller, path = stroke
        with suppress(inputs.Refusal):
            checked = driver.check(Action(verb, scroller))
            driver.send(replace(checked, path=path))
        return True

    def touch_key(self, character: str, timeout: float) -> None:
        """Tap the key of a keypad, which may also bear letters, as in "2 ABC"."""
        for _ in self.looks(timeout):
            nodes = self._driver.screen.nodes
            key = next((n for n in nodes if n.clickable and digit_on(n) == character), None)
            found = Found(key) if key else self.now(Target(text=character), Want.CONTROL)
            with suppress(inputs.Refusal):
                if (
                    found
                    and finder.is_enabled(found.node)
                    and self._touch(Verb.TAP, found, "a key")
                ):
                    return
        raise Missing

    def missing(self, target: Target, effort: str, obstacle: str = "") -> Missing:
        """Return an error that says what was looked for, where, and what was most like it."""
        shown, mask = self._driver.shown, self._driver.masker.mask_text
        front = shown.front
        place = identify(shown).name if shown.in_app else front.package if front else "nothing"
        near = finder.nearest(target, shown, (mask(line.text) for line in self._read))
        nearest = ", ".join(f'"{text}"' for text in near) or "nothing"
        outcome = f", but {obstacle}." if obstacle else f". Nearest: {nearest}."
        unread = self._why_unread and f" OCR could not help: {self._why_unread}."
        said = {key: mask(text) for key in NAMES if (text := getattr(target, key))}
        sought = target.model_copy(update=said)
        return Missing(f"looked for {sought} {effort} on {one_line(place)}{outcome}{unread}")

    def read(self, area: Rect, *, ink_only: bool = False) -> list[TextLine]:
        """Return what OCR reads in an area. If OCR fails, the next `missing` error says why."""
        read = partial(self._driver.device.read_text, self._driver.screen.display, area)
        try:
            self._read = self._driver.retrying(lambda: read(ink_only=ink_only))
        except InputError as error:
            self._read, self._why_unread = [], str(error).rstrip(".")
        return self._read

    def _touch(self, verb: Verb, found: Found, label: str) -> bool:
        driver, node = self._driver, found.node
        checked = driver.check(Action(verb, node))
        if found.is_in_tree and not driver.device.is_web:
            checked = replace(checked, path=covers.kept_clear(checked.path, node, driver.screen))
        by_place = inputs.CheckedInput(Action(verb), checked.path)
        if verb.inputs > 1:
            return driver.send(checked, label)
        if not found.is_in_tree:
            return driver.send(by_place, label)
        pose = driver.screen.pose
        if driver.retrying(lambda: driver.device.locate(node)) == node.bounds:
            return driver.send(checked, label)
        # A label that ticks cannot be found again, though its control has not moved.
        driver.look()
        return driver.screen.pose == pose and driver.send(by_place, label)

    def _by_sight(self, target: Target, want: Want, *, ink_only: bool = False) -> Found | None:
        from tapwalk.vision import matching

        screen = self._driver.screen
        if screen.front is None or target.text is None:
            return None
        # Only the front window: what shows dimmed behind a dialog cannot be touched.
        window = screen.front.active.bounds
        area = window.largest_free_part(other.root.bounds for other in screen.overlays) or window
        lines = self.read(area.clip(Rect(*target.box)) if target.box else area, ink_only=ink_only)
        # Where the tree has text it knows better: to OCR, C++ is C# and Item 1 may be Item l.
        known = [
            layout.visible_bounds(node)
            for node in screen.nodes
            if node.text and node.role not in (Role.SEEN, Role.WEB)
        ]
        worst = matching.Fit.WORDS_WITH_A_SLIP
        is_whole = target.exact or want is not Want.MENTION
        matches = [
            match
            for match in matching.find_all(lines, target.text, whole=is_whole)
            if match.fit <= worst and not any(box.contains(match.point) for box in known)
        ]
        if not matches and want is Want.CONTROL and (links := self._links_that_say(target.text)):
            within = matching.find_all(lines, target.text, whole=False)
            matches = [m for m in within if m.fit <= worst and any(map(m.bounds.overlaps, links))]
        match = next(iter(finder.nth_of(matches, target.nth)), None)
        return _mark(match.bounds, match.text) if match else None

    def _links_that_say(self, text: str) -> list[Rect]:
        """Return where the links are in the texts that mention this. Only a picture shows them."""
        screen = self._driver.screen
        texts = [n.index for n in screen.nodes if n.clickable and mentions(n.text, text)]
        with_links = partial(self._driver.device.with_pictured, screen)
        links = self._driver.retrying(with_links).text_links if texts else {}
        return [box for index in texts for box in links.get(index, ())]

    def _wake(self) -> None:
        front = self._driver.screen.front
        if front is not None and front.kind is WindowKind.LOCK:
            self._driver.command(Verb.WAKE)


def _place(target: Target, screen: Snapshot, want: Want) -> Found | None:
    point = Point(*target.point) if target.point else Rect(*target.box or (0, 0, 0, 0)).center
    if target.percent and screen.display:
        point = screen.display.at(*(min(share / 100, _LAST_PIXEL) for share in target.percent))
    if screen.front is None or (screen.display and not screen.display.contains(point)):
        return None
    if want is Want.FIELD:
        control = Surface(screen).control_at(point)
        if control and control.role is Role.FIELD:
            return Found(control)
    if want is Want.SCROLLER:
        under = (n for n in reversed(screen.nodes) if n.scrollable or n.role in SCROLLERS)
        if scroller := next((node for node in under if node.bounds.contains(point)), None):
            return Found(scroller)
    return _mark(Rect(*target.box) if target.box else Rect(*point, point.x + 1, point.y + 1))


def _mark(bounds: Rect, text: str = "") -> Found:
    return Found(Node(SEEN_TEXT, bounds, Role.SEEN, text=text, clickable=True), is_in_tree=False)
