"""From what a person does to the steps of a flow."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from typing import Any

from tapwalk.device.protocol import Deed
from tapwalk.drive.judgement import Judgement, digit_on
from tapwalk.errors import InputError
from tapwalk.flows import finder
from tapwalk.flows.file import step_from
from tapwalk.flows.finder import Want, target_for
from tapwalk.flows.format import Step
from tapwalk.flows.secrets import variable_for
from tapwalk.flows.transcript import transcribe
from tapwalk.flows.typist import names_a_secret
from tapwalk.ui import layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import id_words, one_line, words
from tapwalk.ui.touch import Surface
from tapwalk.vision.engine import TextLine

log = logging.getLogger(__name__)

Written = dict[str, Any]
ReadPicture = Callable[[bytes, Rect | None], list[TextLine]]

_KEYPAD: Written = {"do": "keypad", "env": "PIN"}
_ONLY_DOTS = re.compile(r"[•●·*.\s]{3,}")
_CONFIRMATION = re.compile(r"_?(CONFIRM(ATION)?|REPEAT|AGAIN|RETYPE)_?")


class Recording:
    def __init__(self, read_picture: ReadPicture) -> None:
        self._read_picture = read_picture
        self._steps: list[Written] = [{"do": "launch"}]
        self._focusing: Rect | None = None  # where the last step tapped, if only to give the focus

    @property
    def steps(self) -> list[Step]:
        return list(map(step_from, self._steps))

    def add(self, deed: Deed) -> None:
        focusing, self._focusing = self._focusing, None
        match deed.kind:
            case "tap" | "long_tap":
                self._touch(deed)
            case "type":
                self._type(deed, focusing)
            case "choose" if deed.node:
                on = target_for(deed.node, deed.shown, Want.CONTROL).written()
                self._replace_or_add({"do": "dropdown", "on": on, **_value(deed.node, deed.text)})
            case "scroll":
                self._scroll(deed)
            case "key":
                self._add_if_valid({"do": "key", "key": deed.text})
            case "open":
                self._steps.append({"do": "open", "url": deed.text})
            case "back" if not deed.shown.has_keyboard:  # a flow types without raising it
                self._steps.append({"do": "back"})

    def _touch(self, deed: Deed) -> None:
        shown, point = deed.shown, deed.box.center if deed.box else None
        node = deed.node or (_node_at(point, shown) if point else None)
        is_on_keypad = shown.front and Judgement(shown.front, shown.activity).has_secret_keypad
        if node is None:
            if point:
                self._touch_by_sight(deed, point)
            return
        if is_on_keypad and self._press_keypad(node):
            return
        step = transcribe(Action(Verb(deed.kind), node), shown)
        if not step:  # a permission, which may have been granted by the time the flow is played
            step = {"do": "tap", "on": {"id": node.id_name}, "optional": True}
        if node.label and "text" not in step["on"] and "desc" not in step["on"]:
            step["note"] = one_line(node.label)
        if any(part.scrollable and part.role is Role.LIST for part in node.ancestors()):
            self._scroll_to(step["on"], is_needed=deed.node is not None)
        self._steps.append(step)
        if node.role in (Role.FIELD, Role.TEXT) and deed.kind == "tap":
            self._focusing = node.bounds

    def _press_keypad(self, node: Node) -> bool:
        """The digits of a PIN become one step, which holds none of them."""
        is_under_way = self._steps[-1]["do"] == "keypad"
        if digit_on(node) and not is_under_way:
            self._steps.append(_KEYPAD)
        is_erasing = {"delete", "backspace", "erase"} & {
            *words(f"{node.label} {node.id_name}").split()
        }
        return bool(digit_on(node) or (is_under_way and is_erasing))

    def _scroll_to(self, on: Written, *, is_needed: bool) -> None:
        """No two flings go equally far, so swipes up to a row become a search for that row."""
        last = self._steps[-1]
        is_after_swipe = last["do"] == "scroll"
        if "point" not in on and "nth" not in on and (is_after_swipe or is_needed):
            direction = self._steps.pop()["direction"] if is_after_swipe else "down"
            self._steps.append({"do": "scroll_to", "on": on, "direction": direction})

    def _scroll(self, deed: Deed) -> None:
        step: Written = {"do": "scroll", "direction": deed.text}
        scrollers = [node for node in deed.shown.nodes if node.scrollable]
        under = [node for node in scrollers if deed.box and node.bounds.overlaps(deed.box)]
        if len(scrollers) > 1 and under:
            step["on"] = target_for(under[-1], deed.shown, Want.SCROLLER).written()
        last = self._steps[-1]
        if {key: last.get(key) for key in ("do", "direction", "on")} == {"on": None} | step:
            last["times"] = last.get("times", 1) + 1
        else:
            self._steps.append(step)

    def _type(self, deed: Deed, focusing: Rect | None) -> None:
        area = deed.node.bounds if deed.node else deed.box
        if area is None:
            return
        if focusing and focusing.overlaps(area):
            self._steps.pop()
        if deed.node:
            on = target_for(deed.node, deed.shown, Want.FIELD).written()
            is_secret = deed.is_secret or names_a_secret(f"{deed.node.wording} {deed.node.id_name}")
            source = _secret(_label_of(deed.node)) if is_secret else _value(deed.node, deed.text)
            self._replace_or_add({"do": "type", "on": on, **source})
            return
        step: Written = {"do": "type", "on": {"box": list(area)}}
        lines = [line for line in self._read(deed) if area.contains(line.bounds.center)]
        seen = "\n".join(line.text for line in lines)
        if deed.is_secret or _ONLY_DOTS.fullmatch(seen):
            step |= _secret("Password") | {"vision": _sighting([])}
        else:
            value = seen if deed.text is None else deed.text
            step |= {"label": "Text", "value": value, "vision": _sighting(lines)}
        self._replace_or_add(step)

    def _touch_by_sight(self, deed: Deed, point: Point) -> None:
        lines = self._read(deed)

        def is_near(box: Rect, margin: int) -> bool:
            left, top, right, bottom = box
            return Rect(left - margin, top - margin, right + margin, bottom + margin).contains(
                point
            )

        near = [line for line in lines if is_near(line.bounds, line.bounds.height)]
        near.sort(key=lambda line: abs(line.bounds.center.y - point.y))
        digits = [line.bounds for line in lines if line.text.replace(" ", "").isdecimal()]
        if _is_a_keypad(lines) and digits and is_near(Rect.around(digits), digits[0].height):
            self._steps += [_KEYPAD] * (self._steps[-1] is not _KEYPAD)
        elif near and sum(line.text == near[0].text for line in lines) == 1:
            seen = _sighting(near[:1], with_box=True)
            self._steps.append({"do": deed.kind, "on": {"text": near[0].text}, "vision": seen})
        else:
            self._steps.append({"do": deed.kind, "on": {"point": list(point)}})
        self._focusing = deed.box

    def _read(self, deed: Deed) -> list[TextLine]:
        try:
            return self._read_picture(deed.picture, deed.shown.display) if deed.picture else []
        except InputError as error:
            log.warning("OCR could not read this step: %s", error)
            return []

    def _replace_or_add(self, step: Written) -> None:
        """Typing goes on over several deeds, and the last has it all."""
        last = self._steps[-1]
        if (last["do"], last.get("on")) == (step["do"], step["on"]):
            self._steps.pop()
        self._steps.append(step)

    def _add_if_valid(self, step: Written) -> None:
        try:
            step_from(step)
        except ValueError:
            log.warning("A key that a flow cannot press was left out.")
        else:
            self._steps.append(step)


def _node_at(point: Point, shown: Snapshot) -> Node | None:
    """A control that fills much of the screen and says nothing is a canvas, and no answer."""
    said = (n for n in reversed(shown.nodes) if n.wording and n.bounds.contains(point))
    text = next((node for node in said if node.role is not Role.WEB), None)
    node = Surface(shown).control_at(point) or (text and (finder.control_of(text) or text))
    is_canvas = node and not node.label and node.bounds.area * 10 > shown.nodes[0].bounds.area
    return None if is_canvas and node and node.role is not Role.FIELD else node


def _is_a_keypad(lines: list[TextLine]) -> bool:
    return len({c for line in lines if len(line.text) < 8 for c in line.text if c.isdecimal()}) >= 8


def _label_of(node: Node) -> str:
    name = node.wording or layout.caption_of(node) or " ".join(id_words(node.id_name)).capitalize()
    return one_line(name.rstrip(":*… ").replace('"', "")) or "Text"


def _value(node: Node, text: str | None) -> Written:
    return {"label": _label_of(node), "value": text or ""}


def _secret(label: str) -> Written:
    return {"label": label, "env": _CONFIRMATION.sub("", variable_for(label)) or "PASSWORD"}


def _sighting(lines: list[TextLine], *, with_box: bool = False) -> Written:
    confidence = sum(line.confidence for line in lines) / len(lines) if lines else 0
    seen = {"text": "\n".join(line.text for line in lines), "confidence": round(confidence, 1)}
    return seen | ({"box": list(lines[0].bounds)} if with_box else {})
