"""Turns what a person does on a device into the steps of a flow."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tapwalk.device.protocol import Deed
from tapwalk.drive.guard.builtin import BuiltinRules, digit_on
from tapwalk.errors import InputError
from tapwalk.flows import finder
from tapwalk.flows.file import step_from
from tapwalk.flows.finder import Want, target_for
from tapwalk.flows.format import Step
from tapwalk.flows.secrets import variable_for
from tapwalk.flows.text_entry import names_a_secret
from tapwalk.flows.transcript import transcribe
from tapwalk.ui import layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.forms import is_dropdown
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import id_words, mentions, one_line, words
from tapwalk.ui.touch import Surface
from tapwalk.vision.engine import TextLine

log = logging.getLogger(__name__)

Written = dict[str, Any]
ReadPicture = Callable[[bytes, Rect | None], list[TextLine]]

_KEYPAD: Written = {"do": "keypad", "env": "PIN"}
_KEY = re.compile(r"\d(?: ?\d){0,2}|\d ?[A-Za-z]{3,4}|ABC|DEF|GHI|JKL|MNO|PQRS|TUV|WXYZ")
_PIN = re.compile(r"\bPIN\b|(?i:passcode)")
_ONLY_DOTS = re.compile(r"[•●·*.\s]{3,}")
_CONFIRMATION = re.compile(r"_?(CONFIRM(ATION)?|REPEAT|AGAIN|RETYPE)_?")


class _Focusing(NamedTuple):
    """The last step, if it is a tap that may have done no more than give the focus."""

    area: Rect
    shown: Snapshot
    node: Node | None
    had_keyboard: bool  # whether the flow would have had it up before the tap

    def led_to(self, area: Rect, deed: Deed) -> bool:
        """A tap that opened a page with a field in the same place is still needed."""
        if deed.node is None:
            return self.area.overlaps(area)
        kinds = {(node.class_name, node.resource_id) for node in self.shown.nodes}
        was_there = (deed.node.class_name, deed.node.resource_id) in kinds
        # A field moves when the keyboard rises.
        is_same = self.node is not None and _name_of(self.node) == _name_of(deed.node)
        is_in_place = is_same or self.area.overlaps(area)
        return was_there and is_in_place and self.shown.activity == deed.shown.activity


class _Opened(NamedTuple):
    """A dropdown that the step at `place` has tapped. Only scrolls have followed that step."""

    place: int
    node: Node
    shown: Snapshot

    def offers(self, node: Node, shown: Snapshot) -> bool:
        """Whether a node is one of its options: a part of a menu or a list that it has opened."""
        is_listed = layout.is_in_list(node) or (shown.is_popup and node.role is not Role.BUTTON)
        was_there = any(_is_same(node, each) for each in self.shown.nodes if each.takes_touch)
        return bool(node.label) and is_listed and not was_there and not _is_dropdown(node)


class Recording:
    """Builds the steps of a flow from deeds. Call `add` for each deed, in order.

    A later deed can replace earlier steps, as when typing goes on or a tap only focused a field.
    """

    def __init__(self, read_picture: ReadPicture) -> None:
        self._read_picture = read_picture
        self._steps: list[Written] = [{"do": "launch"}]
        self._focusing: _Focusing | None = None
        self._opened: _Opened | None = None
        # A flow types without raising the keyboard, and then needs no BACK to close it.
        self._is_keyboard_spared = False
        self._keypad_words: set[str] = set()  # what the screen said at the last digit of a PIN

    @property
    def steps(self) -> list[Step]:
        return list(map(step_from, self._steps))

    def add(self, deed: Deed) -> None:
        focusing, self._focusing = self._focusing, None
        opened, self._opened = self._opened, None
        self._is_keyboard_spared &= deed.shown.has_keyboard or deed.kind == "type"
        match deed.kind:
            case "tap" | "long_tap":
                self._touch(deed, opened)
            case "type":
                self._type(deed, focusing)
            case "choose" if deed.node:
                self._replace_or_add(_dropdown(deed.node, deed.shown, deed.text or ""))
            case "scroll":
                self._scroll(deed)
                self._opened = opened
            case "key":
                self._add_if_valid({"do": "key", "key": deed.text})
                self._is_keyboard_spared = False  # the player taps the field to give it the key
            case "open":
                self._steps.append({"do": "open", "url": deed.text})
            case "back" if self._is_keyboard_spared:
                self._is_keyboard_spared = False
            case "back":
                self._steps.append({"do": "back"})

    def _touch(self, deed: Deed, opened: _Opened | None) -> None:
        shown, point = deed.shown, deed.box.center if deed.box else None
        node = deed.node or (node_at(point, shown) if point else None)
        is_on_keypad = _has_keypad(shown)
        if is_on_keypad and not (node and (node.takes_touch or digit_on(node))):
            return  # even a miss would reveal roughly where a key is
        if node is None:
            if point:
                self._touch_by_sight(deed, point)
            return
        if is_on_keypad and self._press_keypad(node, shown):
            return
        if opened and deed.kind == "tap" and opened.offers(node, shown):
            del self._steps[opened.place :]
            self._replace_or_add(_dropdown(opened.node, opened.shown, node.label))
            return
        # A label that repeats what was typed would be another for each row of data.
        is_echo = any(mentions(node.label, s["value"]) for s in self._steps if s.get("value"))
        on = _target(node, shown, Want.CONTROL, by_label=not is_echo)
        if step := transcribe(Action(Verb(deed.kind), node), shown):
            step["on"] = on
        else:  # a permission, which may have been granted by the time the flow is played
            step = {"do": "tap", "on": {"id": node.id_name} if node.id_name else on}
            step["optional"] = True
        if node.label and "text" not in step["on"] and "desc" not in step["on"]:
            step["note"] = one_line(node.label)
        if any(part.scrollable and part.role is Role.LIST for part in node.ancestors()):
            self._scroll_to(step["on"], is_needed=deed.node is not None)
        self._steps.append(step)
        if _is_dropdown(node) and deed.kind == "tap":
            self._opened = _Opened(len(self._steps) - 1, node, shown)
        if node.role in (Role.FIELD, Role.TEXT) and deed.kind == "tap":
            self._note_focusing(node.bounds, shown, node)
            self._is_keyboard_spared &= node.role is not Role.FIELD

    def _note_focusing(self, area: Rect, shown: Snapshot, node: Node | None = None) -> None:
        had_keyboard = shown.has_keyboard and not self._is_keyboard_spared
        self._focusing = _Focusing(area, shown, node, had_keyboard)

    def _press_keypad(self, node: Node, shown: Snapshot) -> bool:
        """Merge the digits of a PIN into one step, which holds none of them."""
        is_under_way = self._steps[-1]["do"] == "keypad"
        if digit_on(node):
            self._add_digit(part.text for part in shown.nodes if part.role is not Role.FIELD)
        is_erasing = {"delete", "backspace", "erase"} & {
            *words(f"{node.label} {node.id_name}").split()
        }
        return bool(digit_on(node) or (is_under_way and is_erasing))

    def _add_digit(self, texts: Iterable[str]) -> None:
        """Start a new keypad step if the prompt changes, as "Choose a PIN" does to "Repeat it"."""
        said = {word for text in texts for word in words(text).split() if word.isalpha()}
        is_asked_anew = said - self._keypad_words and self._keypad_words - said
        if self._steps[-1] is not _KEYPAD or is_asked_anew:
            self._steps.append(_KEYPAD)
        self._keypad_words = said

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

    def _type(self, deed: Deed, focusing: _Focusing | None) -> None:
        area = deed.node.bounds if deed.node else deed.box
        if area is None:
            return
        if self._steps[-1] is _KEYPAD and _has_keypad(deed.shown) and not deed.shown.has_keyboard:
            return  # the field only echoes the keypad
        if focusing and focusing.led_to(area, deed):
            self._steps.pop()
            self._is_keyboard_spared = not focusing.had_keyboard
        if deed.node:
            on = _target(deed.node, deed.shown, Want.FIELD)
            is_secret = deed.is_secret or is_secret_field(deed.node)
            source = _secret(label_of(deed.node)) if is_secret else _value(deed.node, deed.text)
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
        is_on_a_word = near and sum(map(str.isalpha, near[0].text)) > 1
        if _is_a_keypad(lines) and not (is_on_a_word and not _KEY.fullmatch(near[0].text)):
            self._add_digit([])  # OCR's words vary from one reading to the next
            return
        if near and sum(line.text == near[0].text for line in lines) == 1:
            seen = _sighting(near[:1], with_box=True)
            self._steps.append({"do": deed.kind, "on": {"text": near[0].text}, "vision": seen})
        else:
            log.warning("A touch is kept by its place. If it was on a PIN pad, delete that step.")
            self._steps.append({"do": deed.kind, "on": {"point": list(point)}})
        if deed.box:
            self._note_focusing(deed.box, deed.shown)

    def _read(self, deed: Deed) -> list[TextLine]:
        try:
            return self._read_picture(deed.picture, deed.shown.display) if deed.picture else []
        except InputError as error:
            log.warning("OCR could not read this step: %s", error)
            return []

    def _replace_or_add(self, step: Written) -> None:
        """Replace the last step if it has the same target, since typing spans several deeds."""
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


def node_at(point: Point, shown: Snapshot) -> Node | None:
    """Find the control under a touch. A large control with no label is a canvas, and is ignored."""
    said = (n for n in reversed(shown.nodes) if n.wording and n.bounds.contains(point))
    text = next((node for node in said if node.role is not Role.WEB), None)
    node = Surface(shown).control_at(point) or (text and (finder.control_of(text) or text))
    is_canvas = node and not node.label and node.bounds.area * 10 > shown.nodes[0].bounds.area
    return None if is_canvas and node and node.role is not Role.FIELD else node


def is_secret_field(field: Node) -> bool:
    return field.password or names_a_secret(f"{field.wording} {field.id_name}")


def _target(node: Node, shown: Snapshot, want: Want, *, by_label: bool = True) -> Written:
    # A dropdown's text is its present choice, and so no name for it.
    is_named = not _is_dropdown(node) or node.label == node.description
    return target_for(node, shown, want, by_label=by_label and is_named).written()


def _is_dropdown(node: Node) -> bool:
    is_custom = "combobox" in node.markup.split() and node.role is not Role.FIELD
    return is_custom or any(is_dropdown(part.short_class) for part in node.parts())


def _dropdown(node: Node, shown: Snapshot, option: str) -> Written:
    on = _target(node, shown, Want.CONTROL)
    return {"do": "dropdown", "on": on, "label": label_of(node), "value": option}


def _is_same(node: Node, other: Node) -> bool:
    return (_name_of(node), node.label, node.bounds) == (_name_of(other), other.label, other.bounds)


def _is_a_keypad(lines: list[TextLine]) -> bool:
    """OCR misses lone digits, so a word such as "PIN" is enough to show that this is a keypad."""
    keys = [line.text for line in lines if _KEY.fullmatch(line.text)]
    digits = set(filter(str.isdecimal, "".join(keys)))
    if any(_PIN.search(line.text) for line in lines):
        return True
    return len(digits) >= (1 if any(names_a_secret(line.text) for line in lines) else 6)


def _has_keypad(shown: Snapshot) -> bool:
    return shown.front is not None and BuiltinRules(shown).has_secret_keypad


def _name_of(node: Node) -> tuple[str, str, str]:
    return node.class_name, node.resource_id, node.wording


def label_of(node: Node) -> str:
    own = node.description if _is_dropdown(node) else node.wording
    name = own or layout.caption_of(node) or " ".join(id_words(node.id_name)).capitalize()
    return one_line(name.rstrip(":*… ").replace('"', "")) or "Text"


def _value(node: Node, text: str | None) -> Written:
    return {"label": label_of(node), "value": text or ""}


def _secret(label: str) -> Written:
    return {"label": label, "env": _CONFIRMATION.sub("", variable_for(label)) or "PASSWORD"}


def _sighting(lines: list[TextLine], *, with_box: bool = False) -> Written:
    confidence = sum(line.confidence for line in lines) / len(lines) if lines else 0
    seen = {"text": "\n".join(line.text for line in lines), "confidence": round(confidence, 1)}
    return seen | ({"box": list(lines[0].bounds)} if with_box else {})
