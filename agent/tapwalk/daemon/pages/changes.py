"""Applies a submitted form to the text of a flow.

A form says what it showed, and its change is made to the file as it is now. So a change on disk to
any other part is kept, and a change to the same part is a conflict.
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import AliasChoices

from tapwalk.daemon.jobs import with_full_stop
from tapwalk.daemon.pages.fields import Faults, Field, Typed, beside, read_all
from tapwalk.daemon.pages.folder import Conflict, Draft
from tapwalk.daemon.pages.step_forms import (
    ADDABLE,
    DELAY,
    GLOBAL_DELAY,
    SETTINGS,
    TITLES,
    fields_of,
)
from tapwalk.errors import InputError
from tapwalk.flows.editing import FlowText
from tapwalk.flows.file import STEP_KINDS, FlowError, Source, parse_flow
from tapwalk.flows.format import BaseStep
from tapwalk.flows.target import Part
from tapwalk.ui.text import one_line

_NOT_SAVED = "Nothing was saved, and what you typed is still here."
_NO_TARGET = "Say what to look for: a text, an id, or one of the other options."
_NAMES = {
    "loop-start": "Set the loop start",
    "global-delay": "Set the flow's delay",
    "settings": "Change the settings",
    "text": "Edit as text",
}
# A fault is worded for a person who writes TOML. These have other names in a form.
_IN_A_FORM = {
    "needs a value": "Fill this in, or give a label or a secret to take it from.",
    "needs a target": _NO_TARGET,
    "target needs": _NO_TARGET,
    "it is missing": _NO_TARGET,
    "value or env": "Give a value or a secret, not both.",
    "has no use for": "This step has no use for a value or a secret as it is set up.",
}


def shown(fields: Iterable[Field], part: Part | None) -> dict[str, str]:
    """Return what the fields hold when their form opens."""
    written, texts = part.written() if part else {}, {}
    for field in fields:
        outer, _, key = (field.key or field.name).rpartition(".")
        texts[field.name] = field.show((written.get(outer, {}) if outer else written).get(key))
    return texts


def fingerprint(values: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def step_marks(draft: Draft) -> list[str]:
    """Return a mark for each step, which finds it again after the file has changed around it.

    Identical steps differ only in their place, so their marks hold for this version of the file
    alone.
    """
    prints = [fingerprint(step.written()) for step in draft.flow.steps]
    alike = Counter(prints)
    return [
        each if alike[each] == 1 else f"{draft.version}-{index}"
        for index, each in enumerate(prints)
    ]


def find_step(draft: Draft, typed: Typed) -> int:
    marks = step_marks(draft)
    if typed.get("step") not in marks:
        raise Conflict(f"This step was changed or removed on disk meanwhile. {_NOT_SAVED}")
    return marks.index(typed["step"])


def new_kind(typed: Typed) -> str:
    if typed.get("kind") not in ADDABLE:
        raise InputError("There is no such kind of step.")
    return typed["kind"]


def _add(draft: Draft, typed: Typed) -> str:
    kind = new_kind(typed)
    fields = fields_of(kind, draft.flow)
    # What is required is written out, even if it is the default.
    before = shown((field for field in fields if not field.is_required), None)
    step = _filled({"do": kind}, fields, before, typed)
    return _valid(FlowText(draft.text).inserted(len(draft.flow.steps), step), fields, typed)


def _edit(draft: Draft, typed: Typed, only: Field | None = None) -> str:
    index, text = find_step(draft, typed), FlowText(draft.text)
    step = draft.flow.steps[index]
    fields = (only,) if only else fields_of(step.do, draft.flow)
    written = _filled(text.steps[index], fields, shown(fields, step), typed)
    if only and not written.get(only.name):
        written.pop(only.name, None)
    return _valid(text.with_step(index, written), fields, typed)


def _move(draft: Draft, typed: Typed) -> str:
    index = find_step(draft, typed)
    to = Field("to", "", "whole", limits=(1, len(draft.flow.steps)), is_required=True)
    _require_version(draft, typed)  # a place is a place among the steps that were shown
    return FlowText(draft.text).moved(index, read_all([to], typed)["to"] - 1).text


def _delete(draft: Draft, typed: Typed) -> str:
    return FlowText(draft.text).deleted(find_step(draft, typed)).text


def _set_loop_start(draft: Draft, typed: Typed) -> str:
    _require_version(draft, typed)
    start = Field("loop_start", "", "whole", limits=(1, max(len(draft.flow.steps), 1)))
    return FlowText(draft.text).with_top(**read_all([start], typed)).text


def _set_global_delay(draft: Draft, typed: Typed) -> str:
    if typed.get("shown") != str(now := draft.flow.global_delay_ms):
        raise Conflict(f"It was set to {now} on disk meanwhile. Press Enter to save yours.")
    delay = read_all([GLOBAL_DELAY], typed)[GLOBAL_DELAY.name] or 0
    return draft.text if delay == now else FlowText(draft.text).with_top(global_delay_ms=delay).text


def _set_settings(draft: Draft, typed: Typed) -> str:
    before, text = shown(SETTINGS, draft.flow), FlowText(draft.text)
    if typed.get("shown") != fingerprint(before):
        raise Conflict(f"These settings were changed on disk meanwhile. {_NOT_SAVED}")
    top = _filled(text.values, SETTINGS, before, typed)
    return _valid(text.with_top(**dict.fromkeys(text.values) | top), SETTINGS, typed)


def _set_text(draft: Draft, typed: Typed) -> str:
    if typed.get("version") != draft.version:
        raise Conflict(f"{draft.name} was changed on disk meanwhile. {_NOT_SAVED}")
    # A text area drops the BOM and turns every line end into LF.
    text = typed.get("text", "")
    if text == draft.source.text.replace("\r\n", "\n"):
        text = draft.text
    else:
        text = text.replace("\n", "\r\n") if "\r\n" in draft.text else text
        text = f"\ufeff{text}" if draft.text.startswith("\ufeff") else text
    with beside("text"):
        _ = Draft(draft.name, text.encode()).flow
    return text


CHANGES: dict[str, Callable[[Draft, Typed], str]] = {
    "add": _add,
    "edit": _edit,
    "delay": lambda draft, typed: _edit(draft, typed, DELAY),
    "move": _move,
    "delete": _delete,
    "loop-start": _set_loop_start,
    "global-delay": _set_global_delay,
    "settings": _set_settings,
    "text": _set_text,
}


def name_of(change: str, before: Draft, typed: Typed) -> str:
    """Word one of the `CHANGES`, once it has been made, for the Undo button."""
    if change in _NAMES:
        return _NAMES[change]
    if change == "add":
        return f"Add {TITLES[typed['kind']]}"
    verb = "Set the delay of" if change == "delay" else change.capitalize()
    return f"{verb} {step_name(before.flow.steps[find_step(before, typed)])}"


def step_name(step: BaseStep) -> str:
    return one_line(f"{TITLES[step.do]} {step.label or (step.on.name if step.on else '')}", 40)


def _require_version(draft: Draft, typed: Typed) -> None:
    if typed.get("version") != draft.version:
        raise Conflict(
            f"{draft.name} was changed on disk meanwhile, so nothing was saved. The page now shows"
            " the new file: try again."
        )
    _ = draft.flow


def _filled(
    written: dict[str, Any], fields: tuple[Field, ...], before: Typed, typed: Typed
) -> dict[str, Any]:
    """Apply a form to a table. Only changed fields are read, so the others keep their spelling."""
    typed, result = {**before, **typed}, deepcopy(written)
    showing = [field for field in fields if field.applies(typed)]
    changed = [
        field
        for field in showing
        if typed.get(field.name) != before.get(field.name) or not field.applies(before)
    ]
    values = {field.key or field.name: None for field in fields}
    for field in showing:
        values.pop(field.key or field.name, None)
    read = read_all(changed, typed)
    for place, value in (values | {f.key or f.name: read[f.name] for f in changed}).items():
        outer, _, key = place.rpartition(".")
        if isinstance(result.get(outer), str):  # on = "OK", or to = "OK"
            result[outer] = {"text": result[outer]}
        table = result.setdefault(outer, {}) if outer else result
        key = key if outer else _spelling(key, written)
        table[key] = value
        if value is None:
            del table[key]
    result = {key: value for key, value in result.items() if value != {} or written.get(key) == {}}
    if result.get("value") == "" and (read.get("env") or read.get("label")):
        del result["value"]  # a form cannot tell an empty value from none
    is_clearing = result.get("do") == "type" and "on" in result
    if is_clearing and not result.keys() & {"value", "option", "env", "command", "label"}:
        result["value"] = ""
    return result


def _spelling(key: str, step: Mapping[str, Any]) -> str:
    """Some keys have two names, and a step keeps the one that it has."""
    for model_field in STEP_KINDS[step["do"]].model_fields.values() if "do" in step else ():
        alias = model_field.validation_alias
        if isinstance(alias, AliasChoices) and alias.choices[0] == key:
            return next((str(name) for name in alias.choices if name in step), key)
    return key


def _valid(text: FlowText, fields: tuple[Field, ...], typed: Typed) -> str:
    try:
        parse_flow(Source(Path(), text.text.removeprefix("\ufeff")))
    except FlowError as error:
        cause = f"Not saved: {with_full_stop(error.cause)}"  # it may begin with what was typed
        cause = next((plain for said, plain in _IN_A_FORM.items() if said in cause), cause)
        showing = [field for field in fields if field.applies(typed)]
        raise Faults({_blamed(error, showing): cause}) from error
    return text.text


def _blamed(error: FlowError, fields: list[Field]) -> str:
    """Choose the field beside which to show a fault: the one that would fix it."""
    is_about_target = error.key == "on" or (not error.key and "target" in error.cause)
    if is_about_target:
        return "on.point" if "point stands" in error.cause else "on.text"
    keys = (error.key,) if error.key else ("value", "url")
    return next((field.name for field in fields if (field.key or field.name) in keys), "")
