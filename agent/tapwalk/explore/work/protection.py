"""Holds back the controls that would cost the app's owner data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tapwalk.drive.analysis import Restraint, ScreenAnalysis
from tapwalk.drive.guard import harms
from tapwalk.explore.work.atlas import kind_of_row
from tapwalk.explore.work.data_log import DataLog, Reading, can_retype, is_owed
from tapwalk.explore.work.input_values import OWN_MARK
from tapwalk.store.reasons import EXISTING_DATA, GUARDED
from tapwalk.store.records import Change
from tapwalk.ui import forms, layout
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element

_IDENTIFIES = Restraint(f"{GUARDED}changing credentials: it identifies an account")
_NOT_RETYPABLE = f"{EXISTING_DATA}: what it holds could not be typed back"
_UNSAVED = f"{EXISTING_DATA}: it would save a change to it"
_MEANWHILE = f"{EXISTING_DATA}: it was seen only while that was changed"
_VANISHING = f"{EXISTING_DATA}: another row left this list when it was ticked"
_MOVING = f"{EXISTING_DATA}: it would move a thing from its place"
_REPLACING = f"{EXISTING_DATA}: a file could replace the one that it has"
_NOT_A_SAVE = f"{EXISTING_DATA}: it would do more to it than save it"
_SAVED_SEARCH = f"{EXISTING_DATA}: it could replace the terms of a saved search"
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_PLACEHOLDER = f"{EXISTING_DATA}: it would put a placeholder in place of a choice"


@dataclass(frozen=True)
class Protection:
    """Decides what one device must leave alone, given what the run has changed there.

    Mapping never saves a change to existing data, and puts typed text back at once. A probe may
    save one that can be put back, and so `Restraint.binds_probes` is False for those.
    """

    data: DataLog
    device: int

    def __call__(self, analysis: ScreenAnalysis) -> dict[str, Restraint]:
        restraints: dict[str, Restraint] = {}
        readings = self.data.readings(self.device, analysis)
        if self.data.is_protecting:
            if due := self.text_to_put_back(analysis):
                others = (each.key for each in analysis.elements if each.key != due.key)
                restraints |= dict.fromkeys(others, Restraint(_MEANWHILE, binds_probes=False))
            blanks = (each.key for each in analysis.elements if forms.is_placeholder(each))
            restraints |= dict.fromkeys(blanks, Restraint(_PLACEHOLDER, binds_probes=False))
            placed = (each.key for each in analysis.elements if _moves_existing(each))
            restraints |= dict.fromkeys(placed, Restraint(_MOVING))
            restraints |= dict.fromkeys(self._rows_that_may_vanish(analysis), Restraint(_VANISHING))
        for reading in readings if analysis.guard.is_enabled else ():
            restraints.update(self._on_form(reading))
        return restraints

    def text_to_put_back(self, analysis: ScreenAnalysis) -> Change | None:
        """Return a change to a field of this screen, if one is to be typed back."""
        for reading in self.data.readings(self.device, analysis):
            for change in reading.differing:
                if change.key in reading.form.fields and is_owed(change):
                    return change
        return None

    def may_probe(self, reading: Reading, key: str) -> bool:
        """Whether a probe may save another value in a control, to put the old one back later.

        It may not if the run can make such a thing itself. One of a list's things is found by its
        name, and may keep what is added to it, so there a probe changes only its other texts.
        A text of several lines may stand for many records, which typing it back does not restore.
        """
        if self.data.can_be_reset or not reading.is_existing:
            return True
        change, form = reading.changes.get(key), reading.form
        before = change.before if change else form.values[key]
        if self.data.has_made_one_like(form) or "\n" in before.strip():
            return False
        if not self.data.is_listed(reading.thing, is_named=reading.is_named):
            return True
        is_name = change.is_of_name if change else key == form.name_field
        is_text = key in form.fields and bool(before)
        return is_text and not (is_name and reading.is_named)

    def _rows_that_may_vanish(self, analysis: ScreenAnalysis) -> Iterator[str]:
        """If a row has left its list on being ticked, as a task does, leave the others unticked."""
        showing, activity = {each.key for each in analysis.elements}, analysis.snapshot.activity
        changed = {c.key for c in self.data.not_put_back(self.device) if c.activity == activity}
        has_gone = any(map(kind_of_row, changed - showing))
        is_whole = has_gone and not any(map(layout.overflows, analysis.snapshot.nodes))
        for each in analysis.elements if is_whole else ():
            is_existing = OWN_MARK not in each.key and each.key not in changed
            if is_existing and kind_of_row(each.key) and forms.flips(each.node):
                yield each.key

    def _on_form(self, reading: Reading) -> Iterator[tuple[str, Restraint]]:
        form, held = reading.form, dict(self._on_fields(reading))
        yield from held.items()
        for key, control in form.controls.items() if reading.is_existing else ():
            if forms.is_upload(control.node.short_class):
                yield key, Restraint(_REPLACING)
        if reading.is_existing:
            yield from ((each.key, Restraint(_NOT_A_SAVE)) for each in form.other_commands)
        if form.fields and all(held.get(key) is _IDENTIFIES for key in form.controls):
            yield from ((each.key, _IDENTIFIES) for each in form.submits if form.saves)
        elif reading.is_existing and form.adds and form.searches:
            yield from ((each.key, Restraint(_SAVED_SEARCH)) for each in form.submits)
        elif reading.is_existing and (differing := reading.differing):
            may_save = all(c.is_reversible and self.may_probe(reading, c.key) for c in differing)
            saves = (each for each in form.submits if each not in form.other_commands)
            yield from ((each.key, Restraint(_UNSAVED, not may_save)) for each in saves)

    def _on_fields(self, reading: Reading) -> Iterator[tuple[str, Restraint]]:
        for key in reading.form.fields:
            field = reading.form.controls[key]
            is_foreign = self.data.is_foreign(self.device, field)
            if (is_foreign or reading.is_existing) and _identifies_account(field):
                yield key, _IDENTIFIES
            elif is_foreign and self.data.is_protecting and not can_retype(field.node):
                yield key, Restraint(_NOT_RETYPABLE)


def _moves_existing(element: Element) -> bool:
    drop = element.node.drop if element.verb is Verb.DRAG else None
    return drop is not None and drop.moves and OWN_MARK not in element.label


def _identifies_account(field: Element) -> bool:
    node = field.node
    name = node.wording or layout.caption_of(node)
    is_email = node.class_name == "input.email" or _EMAIL.fullmatch(node.content)
    return bool(is_email or harms.USER_NAME.find(f"{name} {node.id_name}"))
