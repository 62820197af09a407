"""Types text into a field of the tree or, where the tree has none, into whatever has the focus."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from tapwalk.drive import inputs
from tapwalk.drive.guard import harms
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.target import Target
from tapwalk.flows.target_waiter import Missing, TargetWaiter
from tapwalk.ui import layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.node import Node, Role
from tapwalk.ui.text import Phrases, folded, one_line

_SECRET_VARIABLES = Phrases("pass, pw, pwd, passwd, secret*, token*, api key, apikey, credential*")


def names_a_secret(name: str) -> bool:
    """A bare "code" is more often a product's than a login's."""
    return harms.SECRETS.find(name) not in (None, "code", "codigo", "codice", "kod", "kode", "код")


def is_secret_variable(name: str) -> bool:
    """Whoever names a variable uses words that a screen would not."""
    return names_a_secret(name) or _SECRET_VARIABLES.find(name) is not None


class TextEntry:
    """Types the text of a step, and checks that the field kept it. `StepActions` owns one."""

    def __init__(self, driver: FlowDriver, waiter: TargetWaiter) -> None:
        self._driver = driver
        self._waiter = waiter
        self._last: tuple[Target, int] | None = None  # a field, and the input that filled it

    def type(self, target: Target | None, text: str, timeout: float) -> None:
        """Replace what the target holds. Text for a password field is a secret from here on."""
        if field := self._field_for(target, text, timeout):
            self._fill(field, text, target)
        else:
            self._by_sight(text, ("control+a", "delete"))

    def append(self, target: Target | None, text: str, timeout: float) -> None:
        field = self._field_for(target, text, timeout)
        self._require_focus(field or target)
        if field and (held := self._text_of(field)) is not None:
            self._fill(field, held + text, target)
        else:
            self._focus(field, target)
            self._by_sight(text, ())

    def erase(self, target: Target | None, characters: int | None, timeout: float) -> None:
        field = self._field(target, timeout)
        self._require_focus(field or target)
        if field and (characters is None or characters >= len(field.content)):
            self._fill(field, "", target)
        elif field and characters and (held := self._text_of(field)) is not None:
            self._fill(field, held[:-characters], target)
        else:
            self._focus(field, target)
            self._by_sight(
                "", ["backspace"] * characters if characters else ("control+a", "delete")
            )

    def _text_of(self, field: Node) -> str | None:
        """Return what a field holds, unless its dump would not give that back if it were typed."""
        is_in_doubt = field.password or self._driver.device.info.shows_hints_as_text
        return None if field.content and (is_in_doubt or ".." in field.content) else field.content

    def _require_focus(self, place: Node | Target | None) -> None:
        if place is None and any(node.role is Role.FIELD for node in self._driver.screen.nodes):
            raise StepFailed("no field has the focus. Tap one first, or name it with on")

    def _focus(self, field: Node | None, target: Target | None) -> None:
        if field and target and not field.focused:
            self._waiter.touch(Verb.TAP, target, 0, Want.FIELD)

    def _field_for(self, target: Target | None, text: str, timeout: float) -> Node | None:
        field = self._field(target, timeout)
        if field and (field.password or names_a_secret(f"{field.wording} {field.id_name}")):
            self._driver.masker.keep_secret(text)
        return field

    def _fill(self, field: Node, text: str, target: Target | None) -> None:
        before = self._all_but_fields()
        self._send(field, text, target.name if target else "")
        self._last = (target, self._driver.inputs) if target else None
        now = self._again(field)
        if (
            now
            and len(now.content) == 1 < len(text)
            and (boxes := _boxes_after(now, len(text) - 1))
        ):
            for box, character in zip(boxes, text[1:], strict=True):
                self._fill_box(box, character)
            return
        if now and not now.content and self._lack(field, text, before):
            self._by_keys(now, text)
        if lack := self._lack(field, text, before):
            raise StepFailed(f"{self._quoted(text)} could not be typed: {lack}")

    def _fill_box(self, box: Node, character: str) -> None:
        """Fill one box of a code, unless the app has spread the code over its boxes by itself."""
        now = self._again(box)
        if now is None:
            raise StepFailed("the boxes for the code went away before they were all filled")
        if now.content != character:
            self._send(now, character, "the next box")

    def _by_keys(self, field: Node, text: str) -> None:
        """A phone's field that listens only to keys takes no text that is set."""
        if not self._driver.device.is_web:
            with suppress(StepFailed, inputs.Refusal):
                self._driver.send(self._driver.check(Action(Verb.TAP, field)))
                self._driver.command(Verb.TYPE, text)

    def _send(self, field: Node, text: str, label: str) -> None:
        driver = self._driver
        now: Node | None = field
        try:
            while now:
                checked = driver.check(Action(Verb.TYPE, now, text))
                if driver.send(replace(checked, by_keys=not driver.is_guarded), label):
                    return
                now = self._again(field)
        except inputs.Refusal as refusal:
            raise StepFailed(driver.masker.mask_quotes(str(refusal))) from None
        raise StepFailed("the field went away before it took the text")

    def _again(self, field: Node) -> Node | None:
        """Find a field on the screen as it is now."""
        marks = (field.role, field.resource_id, field.index)
        same = (n for n in self._driver.screen.nodes if (n.role, n.resource_id, n.index) == marks)
        return next(same, None)

    def keep_focus(self) -> None:
        """Tap the field that was just filled, since setting its text did not focus it."""
        if self._last and self._last[1] == self._driver.inputs:
            found = self._waiter.now(self._last[0], Want.FIELD, by_sight=False)
            if found and found.node.role is Role.FIELD and not found.node.focused:
                with suppress(Missing):
                    self._waiter.touch(Verb.TAP, self._last[0], 0, Want.FIELD)

    def _field(self, target: Target | None, timeout: float) -> Node | None:
        if target is not None:
            node = self._waiter.wait_for(target, Want.FIELD, timeout).node
            fields = [part for part in node.walk() if part.role in (Role.FIELD, Role.SLIDER)]
            if len(fields) == 1:  # itself, or the frame round it that bears the name
                return fields[0]
            self._waiter.touch(Verb.TAP, target, timeout, Want.FIELD)
        focused = (n for n in self._driver.screen.nodes if n.role is Role.FIELD and n.focused)
        return next(focused, None)

    def _by_sight(self, text: str, keys: Iterable[str]) -> None:
        driver = self._driver
        driver.masker.note_typed_by_sight(text)
        for key in keys:
            driver.command(Verb.KEY, key, key)
        try:
            if text:
                driver.command(Verb.TYPE, text)
        except StepFailed:
            raise StepFailed(
                f"{self._quoted(text)} could not be typed: the tree shows no field here, and "
                "without one this device types only plain ASCII"
            ) from None

    def _lack(self, field: Node, text: str, before: Sequence[object]) -> str | None:
        """Say so if the field dropped characters. It may add its own, such as a date's slashes."""
        now = self._again(field)
        if now is None or now.password:
            return None
        value = now.content
        held, wanted = (folded(each).replace(" ", "") for each in (value, text))
        if not value or now.text == field.text:
            # A field may empty itself once it has taken the text, but then something else changes.
            is_idle = before == self._all_but_fields()
            has_dropped = is_idle and not _runs_through(filter(str.isalnum, wanted), held)
        else:
            # The brackets that it puts into a phone number do not make up for a lost digit.
            bare = ["".join(filter(str.isalnum, each)) for each in (held, wanted)]
            has_dropped = _is_part_of(held, wanted) or _is_part_of(*bare)
        if has_dropped:
            name = one_line(now.wording or layout.caption_of(now) or now.id_name)
            is_private = self._is_secret(text) or self._driver.shown.is_masked(now)
            kept = "only a part" if is_private else f'only "{one_line(value)}"'
            return f'"{name}" kept {kept}'
        return None

    def _all_but_fields(self) -> list[object]:
        return [node.words for node in self._driver.screen.nodes if node.role is not Role.FIELD]

    def _is_secret(self, text: str) -> bool:
        return self._driver.masker.mask_text(text) != text

    def _quoted(self, text: str) -> str:
        return "the secret" if self._is_secret(text) else f'"{one_line(text)}"'


def _boxes_after(first: Node, count: int) -> list[Node]:
    """Return the fields that follow one in its line, if they are as many and of its size."""
    box, root = first.bounds, [first, *first.ancestors()][-1]
    line = [
        node
        for node in root.walk()
        if node.role is Role.FIELD and node.bounds.top == box.top and node.bounds.left > box.left
        if abs(node.bounds.width - box.width) * 5 <= box.width
    ]
    return line if len(line) == count else []


def _runs_through(letters: Iterable[str], text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


def _is_part_of(letters: str, text: str) -> bool:
    return len(letters) < len(text) and _runs_through(letters, text)
