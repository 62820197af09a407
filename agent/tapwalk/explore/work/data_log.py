"""Tells the app's existing data from the run's own, and records what the run made and changed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.explore.work.checklist import Checklist
from tapwalk.explore.work.input_values import OWN_MARK
from tapwalk.explore.work.refusals import said_against
from tapwalk.explore.work.shown_forms import OFF, ON, ShownForm, forms_among, has_words, is_radio
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import FindingSettings, GuardSettings
from tapwalk.store.database import Store
from tapwalk.store.records import Change, Creation
from tapwalk.ui import forms, layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import MASK, Snapshot
from tapwalk.ui.text import digest, one_line

_MOST_TRIES = 3  # to put back one change
_TYPED = "select distinct key, text from actions where verb = 'type' and purpose != 'restore'"
_LABEL_STARTS_WITH = "label between ?1 and ?1 || char(0x10ffff)"
_LONGEST_RETYPED = 9000  # a browser reports no more than 10,000 characters
_WORD = re.compile(r"[^\W\d_]{3,}")
_REOPENING = (Verb.LAUNCH, Verb.OPEN, Verb.RELOAD, Verb.FORWARD)


@dataclass(frozen=True)
class Reading:
    """One form of one look, with whose data it shows.

    - `thing`: the name of what it shows, as that was before the run changed anything.
    - `is_named`: True if that name is from one of its fields, and not the title.
    - `is_existing`: True if it edits something that the run did not make.
    - `is_own`: True if it shows something that the run made.
    - `changes`: by key, the changes to its controls that have not been put back.
    """

    form: ShownForm
    thing: str
    is_named: bool
    is_existing: bool
    is_own: bool
    changes: dict[str, Change]

    @property
    def differing(self) -> list[Change]:
        return [each for key, each in self.changes.items() if self.form.values[key] != each.before]


@dataclass
class _Look:
    """The last look at a page or a dialog on one device, and the last input that it was sent."""

    analysis: ScreenAnalysis
    readings: list[Reading]
    element: Element | None = None
    number: int = 0
    screen: str = ""
    is_restoring: bool = False
    was_tapped_twice: bool = False
    submitted: list[Reading] = field(default_factory=list)

    def has_operated(self, control: Element) -> bool:
        return self.element is not None and self.element.node is control.node


class DataLog:
    """Compares each look at a form with the one before, and keeps what differs until it is back.

    Whoever sends inputs calls `note_input` before each of them, and `note_look` after each settled
    look. Each device has changes of its own, since each phone has its own data.
    """

    def __init__(self, store: Store, checklist: Checklist, settings: Settings) -> None:
        guard = settings[GuardSettings]
        self.can_be_reset = bool(settings[FindingSettings].reset_command)
        self.is_protecting = guard.enabled and guard.mode != "disposable"
        self.without_hints: set[int] = set()  # devices that show a field's hint as its text
        self._store = store
        self._checklist = checklist
        self._changes = {change.id: change for change in store.select(Change, "not is_put_back")}
        self._making = {each.key for each in store.select(Creation)}
        self._typed = set(store.query(_TYPED))
        self._looks: dict[tuple[int, bool], _Look] = {}  # by device, and whether it is a popup
        self._beneath: dict[int, _Look] = {}  # by device, the last look at the page before

    def owed(self, device: int) -> list[Change]:
        """Return the changes that have not been put back, and are still worth trying to."""
        return list(filter(is_owed, self.not_put_back(device)))

    def not_put_back(self, device: int) -> list[Change]:
        return [change for change in self._changes.values() if change.device == device]

    def readings(self, device: int, analysis: ScreenAnalysis) -> list[Reading]:
        look = self._looks.get((device, analysis.snapshot.is_popup))
        if look and look.analysis is analysis:
            return look.readings
        return [self._read(device, analysis, form) for form in forms_among(analysis.elements)]

    def is_foreign(self, device: int, field: Element) -> bool:
        """Whether a field holds something that the run did not type."""
        text = field.node.content
        may_be_hint = device in self.without_hints and has_words(text) and "@" not in text
        is_own = (field.key, text) in self._typed or self._is_of_own_words(text.lower())
        return bool(text.strip()) and not (is_own or may_be_hint)

    def _is_of_own_words(self, text: str) -> bool:
        """An app may recast what was typed. A document that only mentions it is not the run's."""
        if OWN_MARK.lower() not in text:
            return False
        typed = " ".join({OWN_MARK, *(each for _, each in self._typed)}).lower()
        return all(word[0] in typed for word in _WORD.finditer(text))

    def is_listed(self, thing: str, *, is_named: bool) -> bool:
        """Whether a form's thing is one of a list, so that the way to it is by its name.

        A short list of names looks like a menu, but a menu's entry is often a page's title too.
        """
        return has_words(thing) and any(
            item.link or item.series or (is_named and item.led_to not in ("", item.screen))
            for item in self._checklist.select(_LABEL_STARTS_WITH, thing[:40])
        )

    def has_made_one_like(self, form: ShownForm) -> bool:
        return not self._making.isdisjoint(form.fields)

    def update(self, change: Change, **changes: Any) -> Change:
        changed = self._store.put(replace(self._changes.get(change.id, change), **changes))
        self._changes[change.id] = changed
        if changed.is_put_back:
            del self._changes[change.id]
        return changed

    def forget_changes(self, device: int) -> None:
        """Note that the app's data has been reset, which has undone every change."""
        for change in self.not_put_back(device):
            self.update(change, is_put_back=True)

    def forget_look(self, device: int) -> None:
        """Compare nothing with the last look. What the user's own flows change is theirs."""
        for is_popup in (False, True):
            self._looks.pop((device, is_popup), None)

    def note_input(
        self, device: int, action: Action, number: int, screen: str, *, is_restoring: bool
    ) -> None:
        if action.verb is Verb.CLEAR:
            self.forget_changes(device)
        if action.verb in _REOPENING:
            self.forget_look(device)
        look = self._looks.get((device, True)) or self._looks.get((device, False))
        if look and action.verb is Verb.HOME:  # a form with no Save may save itself now
            for change in (
                c for each in look.readings for c in each.differing if not each.form.saves
            ):
                self.update(change, is_saved=True)
        if look is None or action.node is None:
            return
        verb = Verb.TAP if action.verb.inputs > 1 else action.verb
        elements = look.analysis.elements
        element = next(
            (e for e in elements if e.node.index == action.node.index and e.verb is verb), None
        )
        look.element, look.number, look.screen = element, number, screen
        look.is_restoring, look.was_tapped_twice = is_restoring, action.verb is Verb.DOUBLE_TAP
        look.submitted = [each for each in look.readings if element in each.form.submits]
        if element and not is_restoring:
            self._expect(device, look, element, action.text)
        for change in (change for reading in look.submitted for change in reading.differing):
            self.update(change, is_saved=True)

    def _expect(self, device: int, look: _Look, control: Element, typed: str) -> None:
        """Record a change before it is sent. A kill may follow, or a ticked row may vanish."""
        if control.verb is Verb.TYPE:
            self._typed.add((control.key, typed))
        for reading in (each for each in look.readings if control.key in each.form.values):
            if control.verb is Verb.TYPE:
                self._note_difference(device, look, reading, control.key, typed)
            elif forms.flips(control.node) and not is_radio(control.node):
                flipped = ON if reading.form.values[control.key] == OFF else OFF
                self._note_difference(device, look, reading, control.key, flipped)

    def note_look(self, device: int, analysis: ScreenAnalysis) -> None:
        shown = analysis.snapshot
        if not shown.in_app:
            return
        showing = forms_among(analysis.elements)
        values = {key: value for form in showing for key, value in form.values.items()}
        dialog = self._looks.pop((device, True), None)
        page = self._looks.get((device, False))
        beneath = self._beneath.get(device) if page and page.was_tapped_twice else None
        last = dialog if shown.is_popup else page
        is_same = last is not None and _is_same_page(last.analysis.snapshot, shown)
        if last and is_same:
            self._compare(device, last, values)
        elif beneath and _is_same_page(beneath.analysis.snapshot, shown):
            self._compare(device, beneath, values)  # the second tap has landed there
        if sender := dialog or page:
            self._note_creations(sender, values, analysis)
        readings = [self._read(device, analysis, form) for form in showing]
        for reading in readings:
            for key, change in list(reading.changes.items()):
                # What was saved is known to be back only once its form has been opened afresh.
                is_back = reading.form.values[key] == change.before
                if is_back and not (change.is_saved and is_same):
                    self.update(change, is_put_back=True)
                    del reading.changes[key]
                elif (
                    not (is_back or is_same) and key in reading.form.fields and change.is_reversible
                ):
                    reading.changes[key] = self.update(change, is_saved=True)
        self._looks[device, shown.is_popup] = _Look(analysis, readings)
        if page and not (shown.is_popup or is_same):
            self._beneath[device] = page

    def _read(self, device: int, analysis: ScreenAnalysis, form: ShownForm) -> Reading:
        shown, name = analysis.snapshot, form.name_field
        assert shown.front is not None
        title = layout.title_of(shown.front)
        candidates = [
            change
            for change in self._changes.values()
            if change.key in form.values
            and (change.device, change.activity) == (device, shown.activity)
            and _may_be_same(change.address, shown.address)
        ]
        is_foreign = name is not None and self.is_foreign(device, form.controls[name])
        is_named = name is not None and is_foreign and has_words(form.values[name])
        thing = one_line(form.values[name] if name and is_named else title)
        thing = next((c.thing for c in candidates if self._has_renamed(c, form)), thing)
        changes = {change.key: change for change in candidates if change.thing == thing}
        is_changed = any(change.is_of_form for change in changes.values())
        # Searching again stores the new terms under the name of a saved search.
        is_named_search = is_named and form.adds and form.searches
        is_saved_search = is_named_search and self.is_listed(thing, is_named=True)
        adds = (form.adds and not is_saved_search) or form.is_titled_new(title)
        holds_data = is_foreign or (form.saves and not form.fields)
        is_existing = self.is_protecting and (is_changed or (holds_data and not adds))
        is_own = name is not None and not (is_foreign or changes)
        is_named = thing != one_line(title) or is_named
        return Reading(form, thing, is_named, is_existing, is_own, changes)

    def _has_renamed(self, change: Change, form: ShownForm) -> bool:
        """Whether the form shows a thing under the name that the run gave it, or a part of that."""
        if change.key not in form.fields or not (
            change.is_of_name or change.key == form.name_field
        ):
            return False
        is_own = change.is_saved and not self.is_foreign(change.device, form.controls[change.key])
        return is_own or form.values[change.key] == change.after

    def _compare(self, device: int, last: _Look, values: dict[str, str]) -> None:
        for reading in last.readings:
            held, name = reading.form.values, reading.form.name_field
            changed = [key for key, old in held.items() if values.get(key, old) != old]
            if last.element and last.element.verb.is_scroll:  # other fields have come into sight
                changed = [key for key in changed if key not in reading.form.fields]
            # If its name changes by itself, the form may now show another thing.
            may_be_other = name in changed and not last.has_operated(reading.form.controls[name])
            # The radio button that was on stands for all. If none was, there is no way back.
            radios = [key for key in changed if is_radio(reading.form.controls[key].node)]
            were_on = [key for key in radios if held[key] == ON]
            for key in (key for key in changed if key not in radios or key in (were_on or radios)):
                is_final = may_be_other or (key in radios and not were_on)
                self._note_difference(device, last, reading, key, values[key], is_final)

    def _note_difference(
        self,
        device: int,
        look: _Look,
        reading: Reading,
        key: str,
        new: str,
        is_final: bool = False,
    ) -> None:
        shown, form = look.analysis.snapshot, reading.form
        name = digest(device, shown.activity, reading.thing, key)
        element, old = form.controls[key], form.values[key]
        if name in self._changes:
            if new != self._changes[name].before:
                self.update(self._changes[name], after=new)
            return
        is_direct = look.has_operated(element)
        if (
            old == new
            or not look.screen
            or not self._is_existing_value(device, look, reading, element, is_direct)
        ):
            return
        change = Change(
            *(name, device, look.screen, shown.activity, shown.address, reading.thing),
            *(key, element.label, old, new, look.number),
            is_of_form=reading.is_existing,
            is_of_name=key == form.name_field,
            is_reversible=can_retype(element.node) and not is_final,
        )
        self.update(change)

    def _is_existing_value(
        self, device: int, look: _Look, reading: Reading, element: Element, is_direct: bool
    ) -> bool:
        form = reading.form
        if not self.is_protecting or look.is_restoring or OWN_MARK in element.key:
            return False
        if element.verb is Verb.TYPE:
            is_worded = has_words(element.node.content) and self.is_foreign(device, element)
            if is_direct:
                return reading.is_existing or (is_worded and not reading.is_own)
            # An editor's toolbar changes its field, but so do a calculator's keys.
            is_editor = reading.is_existing and (is_worded or bool(form.submits))
            return is_editor and not look.submitted
        is_in_row = bool(element.series) and not element.node.form
        return reading.is_existing or is_in_row or not (form.submits or reading.is_own)

    def _note_creations(self, look: _Look, values: dict[str, str], now: ScreenAnalysis) -> None:
        """A form that is gone after its submit, or is empty with no complaint, has made a thing."""
        for reading in look.submitted:
            name = reading.form.name_field
            if name and reading.is_own and not values.get(name):
                label = one_line(reading.form.values[name])
                is_shown = any(label in node.wording for node in now.snapshot.nodes)
                if name in values and not is_shown and said_against(look.analysis, now):
                    continue
                made = Creation(digest(look.screen, label), look.screen, name, label or "(blank)")
                self._store.put(made)
                self._making.add(name)
        look.submitted = []


def is_owed(change: Change) -> bool:
    return change.is_reversible and change.tries < _MOST_TRIES


def can_retype(node: Node) -> bool:
    """Whether typing what a field shows would give it back all that it holds."""
    if node.read_only or forms.is_upload(node.short_class):
        return False
    if node.role is not Role.FIELD:
        return True
    is_on_page = layout.is_in_browser(node)
    is_rich = is_on_page and not node.class_name.startswith(("input", "textarea"))
    has_emoji = not is_on_page and ".." in node.content.replace("...", "")  # as a dump has them
    is_whole = len(node.content) <= _LONGEST_RETYPED and MASK not in node.content
    return is_whole and not (is_rich or has_emoji)


def _is_same_page(one: Snapshot, other: Snapshot) -> bool:
    assert one.front is not None and other.front is not None
    if one.address and other.address:
        return _may_be_same(one.address, other.address)
    titles = {layout.title_of(each) for each in (one.front, other.front)}
    return one.activity == other.activity and len(titles) == 1


def _may_be_same(one: str, other: str) -> bool:
    """Compare addresses. A phone has none, and neither has the page that answers a form."""
    return not (one and other) or one.partition("?")[0] == other.partition("?")[0]
