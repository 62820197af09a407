"""Lets a person operate a device from a picture of its screen, and reports that as deeds."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tapwalk.device.protocol import Deed
from tapwalk.drive import inputs
from tapwalk.drive.inputs import CheckedInput
from tapwalk.flows.driver import AppFailed, FlowDriver, StepFailed
from tapwalk.flows.recorder import is_secret_field, label_of, node_at
from tapwalk.flows.swipes import scrollers_of
from tapwalk.ui import layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import without_numbers

WishKind = Literal["tap", "long_tap", "type", "scroll", "key", "back"]

_FRAMES_KEPT = 16


@dataclass(frozen=True)
class Frame:
    """The screen as it was shown to the person. `field` is the one that would take typing."""

    number: int
    shown: Snapshot
    picture: bytes | None = None
    field: Node | None = None
    is_secret: bool = False  # whether that field takes a secret
    is_web: bool = False


@dataclass(frozen=True)
class Wish:
    """What the person asks for. `x` and `y` are display pixels in `frame`, unless that is 0."""

    kind: WishKind
    frame: int = 0
    x: int = 0
    y: int = 0
    text: str = ""  # what to type, or the direction or the key
    is_secret: bool = False  # for a text whose field does not say so


class Remote:
    """Carries out wishes on one device. It uses only what every device has."""

    def __init__(self, driver: FlowDriver) -> None:
        self._driver = driver
        self._frames = deque([Frame(0, Snapshot(None))], _FRAMES_KEPT)
        self._touched: Node | None = None  # a field, which need not have taken the focus
        self._sighted: Rect | None = None  # where a touch met no node
        self._secret_fields: set[tuple[str, str]] = set()  # those that the person said are secret

    def new_frame(self, *, is_stale: bool = False) -> Frame | None:
        """Return the screen, unless it is as it was. Raises `DeviceError`."""
        device, last = self._driver.device, self._frames[-1]
        # A picture costs far less than a dump, and the device's own recorder needs the dumps.
        if not is_stale and last.picture and device.screenshot() == last.picture:
            return None
        shown, picture = device.snapshot(), device.screenshot()
        if not is_stale and (picture, shown.pose) == (last.picture, last.shown.pose):
            return None
        field = self._field_on(shown)
        frame = Frame(last.number + 1, shown, picture, field, self._is_secret(field), device.is_web)
        self._frames.append(frame)
        return frame

    def grant(self, wish: Wish) -> Iterator[Deed]:
        """Send the input, and yield its deed if it landed. Raises `StepFailed`."""
        driver = self._driver
        driver.begin_step(guarded=False, answers_permissions=False)
        driver.device.problems()  # what went wrong before is not this input's doing
        shown = driver.look()
        if shown.front is None or shown.front.kind in (WindowKind.HOME, WindowKind.LOCK):
            raise StepFailed("the app is not on the screen. Stop, and record again to restart it")
        try:
            checked, deed = self._plan(wish, shown)
        except inputs.Refusal as refusal:
            raise StepFailed(str(refusal)) from None
        try:
            if not driver.send(checked):
                raise StepFailed("the device did not take it")
        except AppFailed:
            yield deed  # the step that makes the app fail is worth keeping
            raise
        yield self._with_value(deed)

    def masked(self, deed: Deed) -> Deed:
        """Keep the secrets that were typed here out of a deed that the device itself reported."""
        shown = self._driver.masker.mask_snapshot(deed.shown)
        places = (place for place, node in enumerate(deed.shown.nodes) if node is deed.node)
        node = next((shown.nodes[place] for place in places), deed.node)
        deed = replace(deed, shown=shown, node=node)
        is_secret = deed.kind == "type" and self._is_secret(node)
        return replace(deed, text="", is_secret=True) if is_secret else deed

    def _is_secret(self, field: Node | None) -> bool:
        if field is None:
            return False
        return is_secret_field(field) or (field.resource_id, label_of(field)) in self._secret_fields

    def _plan(self, wish: Wish, shown: Snapshot) -> tuple[CheckedInput, Deed]:
        match wish.kind:
            case "tap" | "long_tap":
                return self._touch(wish, shown)
            case "type":
                return self._type(wish, shown)
            case "scroll":
                return self._scroll(wish, shown)
            case "key":
                action = Action(Verb.KEY, text=wish.text.lower())
                return CheckedInput(action), Deed("key", shown, text=wish.text)
            case "back":
                self._touched = self._sighted = None
                return CheckedInput(Action(Verb.BACK)), Deed("back", shown)

    def _touch(self, wish: Wish, shown: Snapshot) -> tuple[CheckedInput, Deed]:
        point = Point(wish.x, wish.y)
        if any(window.root.bounds.contains(point) for window in shown.overlays):
            raise StepFailed(
                "that is the keyboard or a bar of the system. Use the box and the buttons above"
                " the screen. Back closes the keyboard"
            )
        node = node_at(point, shown)
        seen = next((frame.shown for frame in self._frames if frame.number == wish.frame), None)
        if seen is None or _name_of(node_at(point, seen)) != _name_of(node):
            raise StepFailed("the screen had changed. Look at it again")
        spot = _spot(point)
        self._touched = node if node and node.role is Role.FIELD else None
        self._sighted = None if node else spot
        picture = None if node else self._driver.device.screenshot()
        # A slider takes its value from the very point, which a click on its node would lose.
        action = Action(Verb(wish.kind), None if node and node.role is Role.SLIDER else node)
        return CheckedInput(action, (point,)), Deed(wish.kind, shown, box=spot, picture=picture)

    def _type(self, wish: Wish, shown: Snapshot) -> tuple[CheckedInput, Deed]:
        field, text = self._field_on(shown), wish.text
        if not (field or self._sighted):
            raise StepFailed("no field is chosen. Click one on the screen first")
        is_secret = wish.is_secret or self._is_secret(field)
        if is_secret and field:  # A correction is as secret as the text that it corrects.
            self._secret_fields.add((field.resource_id, label_of(field)))
        if is_secret:
            self._driver.masker.keep_secret(text)
        checked = CheckedInput(Action(Verb.TYPE, field, text), by_keys=True)
        box = None if field else self._sighted
        return checked, Deed("type", shown, field, box, "" if is_secret else text, is_secret)

    def _scroll(self, wish: Wish, shown: Snapshot) -> tuple[CheckedInput, Deed]:
        """Scroll the innermost list at the point, or else the largest."""
        scrollers, point = scrollers_of(shown, wish.text), Point(wish.x, wish.y)
        under = [each for each in scrollers if wish.frame and each.bounds.contains(point)]
        action = Action(Verb(f"scroll_{wish.text}"), under[-1] if under else scrollers[0])
        box = _spot(point) if under else None
        return inputs.check(action, shown, None), Deed("scroll", shown, box=box, text=wish.text)

    def _with_value(self, deed: Deed) -> Deed:
        """A page's slider is recorded by the value that a tap has given it."""
        node = node_at(deed.box.center, deed.shown) if deed.box and deed.kind == "tap" else None
        if node and node.role is Role.SLIDER and layout.is_in_browser(node):
            for now in self._driver.shown.nodes:
                if (now.index, now.role) == (node.index, Role.SLIDER):
                    return Deed("type", deed.shown, node, text=now.text)
        return deed

    def _field_on(self, shown: Snapshot) -> Node | None:
        fields = shown.front.fields if shown.front else []
        focused = [field for field in fields if field.focused]
        touched = [field for field in fields if _name_of(field) == _name_of(self._touched)]
        return next(iter(focused or (touched if len(touched) == 1 else [])), None)


def _spot(point: Point) -> Rect:
    return Rect(*point, point.x + 1, point.y + 1)


def _name_of(node: Node | None) -> tuple[str, ...]:
    """What must stay the same for a control to be the one that the person saw."""
    return (node.class_name, node.resource_id, without_numbers(node.label)) if node else ()
