"""Types text into a field of the tree or, where the tree has none, into whatever has the focus."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from tapwalk.drive import inputs
from tapwalk.drive.guard import harms
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Target
from tapwalk.flows.target_waiter import Missing, TargetWaiter
from tapwalk.ui import layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.node import Node, Role
from tapwalk.ui.text import folded, one_line


def names_a_secret(name: str) -> bool:
    """A bare "code" is more often a product's than a login's."""
    return harms.SECRETS.find(name) not in (None, "code", "codigo", "codice", "kod", "kode", "код")


class TextEntry:
    """Types the text of a step, and checks that the field kept it. `StepActions` owns one."""

    def __init__(self, driver: FlowDriver, waiter: TargetWaiter) -> None:
        self._driver = driver
        self._waiter = waiter
        self._last: tuple[Target, int] | None = None  # a field, and the input that filled it

    def type(self, target: Target | None, text: str, timeout: float) -> None:
        """Replace what the target holds. Text for a password field is a secret from here on."""
        driver = self._driver
        while True:
            field = self._field(target, timeout)
            if field and (field.password or names_a_secret(f"{field.wording} {field.id_name}")):
                driver.masker.keep_secret(text)
            if field is None:
                self._by_sight(text)
                return
            before = self._all_but_fields()
            try:
                checked = driver.check(Action(Verb.TYPE, field, text))
                if driver.send(checked, target.name if target else ""):
                    break
            except inputs.Refusal as refusal:
                raise StepFailed(driver.masker.mask_quotes(str(refusal))) from None
        self._last = (target, driver.inputs) if target else None
        self._check(field, text, before)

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

    def _by_sight(self, text: str) -> None:
        driver = self._driver
        driver.masker.note_typed_by_sight(text)
        for key in ("control+a", "delete"):
            driver.command(Verb.KEY, key, key)
        try:
            if text:
                driver.command(Verb.TYPE, text)
        except StepFailed:
            raise StepFailed(
                f"{self._quoted(text)} could not be typed: the tree shows no field here, and "
                "without one this device types only plain ASCII"
            ) from None

    def _check(self, field: Node, text: str, before: Sequence[object]) -> None:
        """Fail if the field dropped characters. It may add its own, such as a date's slashes."""
        same = (
            node
            for node in self._driver.screen.nodes
            if (node.role, node.resource_id, node.index)
            == (field.role, field.resource_id, field.index)
        )
        now = next(same, None)
        if now is None or now.password:
            return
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
            raise StepFailed(f'{self._quoted(text)} could not be typed: "{name}" kept {kept}')

    def _all_but_fields(self) -> list[object]:
        return [node.words for node in self._driver.screen.nodes if node.role is not Role.FIELD]

    def _is_secret(self, text: str) -> bool:
        return self._driver.masker.mask_text(text) != text

    def _quoted(self, text: str) -> str:
        return "the secret" if self._is_secret(text) else f'"{one_line(text)}"'


def _runs_through(letters: Iterable[str], text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


def _is_part_of(letters: str, text: str) -> bool:
    return len(letters) < len(text) and _runs_through(letters, text)
