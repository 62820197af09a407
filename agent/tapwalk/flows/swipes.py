"""Carries out the steps that move a finger: scrolls, swipes and slides."""

from __future__ import annotations

from tapwalk.drive import inputs
from tapwalk.drive.inputs import CheckedInput
from tapwalk.flows import format as steps
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.target import Target
from tapwalk.flows.target_waiter import Missing, StepInput, TargetWaiter
from tapwalk.ui import layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.touch import Surface

_MOST_LISTS = 8
_MARGIN = 0.1  # of the display, at which a swipe in a direction ends


class Swipes:
    """Scrolls lists and swipes between places, for `StepActions`."""

    def __init__(self, driver: FlowDriver, waiter: TargetWaiter) -> None:
        self._driver = driver
        self._waiter = waiter

    def scroll(self, step: steps.Scroll, given: StepInput) -> None:
        for _ in range(step.times):
            found = step.on and self._waiter.wait_for(step.on, Want.SCROLLER, given.timeout)
            self._scroll(found.node if found else self._lists(step.direction)[0], step.direction)

    def scroll_to(self, step: steps.ScrollTo, given: StepInput) -> None:
        target = given.target_of(step)
        if not self.scroll_until(target, step.direction, step.max_scrolls, by_sight=True):
            try:  # it may be at the end of a list that is still loading
                self._waiter.wait_for(target, Want.CONTROL, given.timeout)
            except Missing:
                raise self._waiter.missing(target, f"by scrolling {step.direction}") from None

    def scroll_until(self, target: Target, direction: str, most: int, *, by_sight: bool) -> bool:
        """Scroll each list in turn, largest first, until the target is within reach."""
        place = scrolls = 0
        while True:
            found = self._waiter.now(target, Want.CONTROL, by_sight=by_sight)
            if found and Surface(self._driver.screen, ignore_keyboard=True).point_on(found.node):
                self._waiter.scroll_clear(found.node)
                return True
            if scrolls == most:
                place, scrolls = place + 1, 0
            lists = self._lists(direction)[place:_MOST_LISTS]
            if not (lists and (by_sight or lists[0].scrollable)):
                return False
            before = self._content()
            self._scroll(lists[0], direction)
            scrolls = most if self._content() == before else scrolls + 1

    def swipe(self, step: steps.Swipe, given: StepInput) -> None:
        display = self._display()
        start = self._middle_of(step.on, given) if step.on else display.center
        if step.to:
            end = self._middle_of(step.to, given)
        else:
            near, far = display.at(_MARGIN, _MARGIN), display.at(1 - _MARGIN, 1 - _MARGIN)
            ends = {"up": (start.x, near.y), "down": (start.x, far.y)}
            ends |= {"left": (near.x, start.y), "right": (far.x, start.y)}
            end = Point(*ends[step.direction or "up"])
        if abs(end.x - start.x) > abs(end.y - start.y):
            verb = Verb.SCROLL_RIGHT if end.x < start.x else Verb.SCROLL_LEFT
        else:
            verb = Verb.SCROLL_DOWN if end.y < start.y else Verb.SCROLL_UP
        # A mouse scrolls nothing by dragging, so only a swipe from a control to a place is a drag.
        verb = Verb.DRAG if step.to and step.on and step.on.is_named else verb
        self._send(CheckedInput(Action(verb), (start, end), ms=step.duration_ms))

    def slide(self, step: steps.Slide, given: StepInput) -> None:
        node = self._waiter.wait_for(step.on, Want.FIELD, given.timeout).node
        around = (part for frame in (node, node.parent or node) for part in frame.walk())
        if (slider := next((part for part in around if part.role is Role.SLIDER), None)) is None:
            raise StepFailed(f"{step.on} is no slider")
        box, share = layout.visible_bounds(slider), step.percent / 100
        if box.width >= box.height:  # the thumb stops half its own size short of each end
            end = Point(box.left + _along(box.width, box.height, share), box.center.y)
        else:
            end = Point(box.center.x, box.bottom - _along(box.height, box.width, share))
        start = box.at(0.25, 0.5) if end == box.center else box.center
        self._send(CheckedInput(Action(Verb.DRAG), (start, end)))

    def _middle_of(self, target: Target, given: StepInput) -> Point:
        found = self._waiter.wait_for(target, Want.CONTROL, given.timeout)
        return layout.visible_bounds(found.node).center

    def _display(self) -> Rect:
        screen = self._driver.screen
        if screen.front is None:
            raise StepFailed("nothing is on the screen")
        return screen.display or screen.front.root.bounds

    def _lists(self, direction: str) -> list[Node]:
        return scrollers_of(self._driver.screen, direction)

    def _scroll(self, scroller: Node, direction: str) -> None:
        try:
            checked = self._driver.check(Action(Verb(f"scroll_{direction}"), scroller))
        except inputs.Refusal as refusal:
            reason = self._driver.masker.mask_quotes(str(refusal))
            raise StepFailed(f"there is no room to swipe: {reason}") from None
        self._send(checked)

    def _send(self, checked: CheckedInput) -> None:
        while not self._driver.send(checked):
            pass

    def _content(self) -> list[tuple[str, Rect]]:
        return [(node.wording, node.bounds) for node in self._driver.screen.nodes]


def scrollers_of(screen: Snapshot, direction: str) -> list[Node]:
    """Return what scrolls this way, largest first, or else the whole window."""
    front = screen.front
    if front is None:
        raise StepFailed("nothing is on the screen")
    is_sideways = Verb(f"scroll_{direction}").is_sideways
    fitting = (
        node
        for node in front.active.walk()
        if node.scrollable and layout.runs_sideways(node) == is_sideways
    )
    return sorted(fitting, key=lambda node: -node.bounds.area) or [front.active]


def _along(length: int, thickness: int, share: float) -> int:
    inset = 1 if share in (0, 1) else min(thickness, length // 10) // 2
    return inset + round((length - 2 * inset) * share)
