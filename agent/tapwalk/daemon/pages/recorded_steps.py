"""Keeps the steps of a recording in a flow's file, which a person may be editing meanwhile."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from tapwalk.flows.editing import FlowText
from tapwalk.flows.format import BaseStep
from tapwalk.flows.revisions import places
from tapwalk.flows.variables import escaped

Written = dict[str, Any]

_SOURCES = ("value", "option", "env", "command")
_WITH_REFERENCES = ("value", "option", "url", "on", "id", "text", "desc", "row")


@dataclass(frozen=True)
class RecordedSteps:
    """The steps as the recorder last gave them, and where each stands in `text`, if it does."""

    text: FlowText
    steps: tuple[Written, ...] = ()
    indexes: tuple[int | None, ...] = ()

    def updated(self, text: FlowText, steps: list[Written]) -> RecordedSteps:
        """Add the new steps to `text`, and revise in place those that the recorder has revised."""
        moved = places(self.text, text)
        indexes = [None if index is None else moved.get(index) for index in self.indexes]
        for number, (old, new) in enumerate(zip_longest(self.steps, steps)):
            if old is None:
                indexes.append(None)
            index = indexes[number]
            if old == new or (new is None and index is None):
                continue
            if index is None:
                indexes[number] = len(text.steps)
                text = text.inserted(len(text.steps), new)
            elif new is None:
                text = text.deleted(index)
                indexes = [at if at is None else at - (at > index) for at in indexes]
            else:
                text = text.with_step(index, _revised(old, new, text.steps[index]))
        return RecordedSteps(text, tuple(steps), tuple(indexes[: len(steps)]))


def literal(step: Written) -> Written:
    """Return a recorded step for a flow with variables, where `${x}` would be taken for one."""

    def plain(value: Any) -> Any:
        return literal(value) if isinstance(value, dict) else escaped(value)

    return {key: plain(value) if key in _WITH_REFERENCES else value for key, value in step.items()}


def _revised(old: Written, new: Written, present: Written) -> Written:
    """Return the new step, with what the person has changed in the old one."""
    edited = [key for key in {**old, **present} if old.get(key) != present.get(key)]
    if old["do"] != new["do"]:
        edited = [key for key in edited if key in BaseStep.model_fields.keys() - {"do", "on"}]
    elif any(key in _SOURCES for key in edited):
        edited += _SOURCES  # a step has only one of them
    revised = new | {key: present.get(key) for key in edited}
    return {key: value for key, value in revised.items() if value is not None}
