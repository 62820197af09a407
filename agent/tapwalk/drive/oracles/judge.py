"""Puts each step of one device before the oracles."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from tapwalk.device.protocol import Problem
from tapwalk.drive.extensions import Extensions, Remark
from tapwalk.drive.oracles.observation import Observation, submits
from tapwalk.ui import forms, layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.node import Node
from tapwalk.ui.slips import EMPTY, slip_in
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import one_line


class Judge:
    """Keeps what the oracles need from one step to the next, and collects what they report.

    `ManagedDevice` calls `note_landed` after each input, and `judge` after each settled look.
    """

    def __init__(self, extensions: Extensions) -> None:
        self._extensions = extensions
        self._remarks: list[tuple[str, Remark]] = []
        self.start_afresh(names=())  # until its owner chooses some

    def start_afresh(self, names: Collection[str] | None = None) -> None:
        """Make new oracles that remember nothing: those with these names, or else all of them."""
        self._names = names
        self._oracles = self._extensions.new_oracles(names)
        self._before = Snapshot(None)
        self._action: Action | None = None
        self._typed: dict[str, str] = {}  # by the name of the field, since the last submit
        self._odd_input = ""
        self._lasting: set[str] = set()  # what was reported at the last look

    def note_landed(self, action: Action, shown: Snapshot) -> None:
        if action.verb is Verb.CLEAR:
            self.start_afresh(self._names)
        self._action, self._odd_input = action, ""
        if action.verb is Verb.TYPE and action.node and not action.node.password:
            self._typed[_name_of(action.node)] = action.text
        elif action.verb is Verb.DOUBLE_TAP:
            self._odd_input = "it is tapped twice"
        elif submits(action, shown):
            self._odd_input = next(self._slips(forms.fields_of(shown)), "")
        elif action.verb.starts_app:
            self._typed.clear()

    def observation(self, after: Snapshot) -> Callable[..., Observation] | None:
        """Begin the step that ends with this snapshot, unless the oracles have seen it already."""
        if after is self._before and self._action is None:
            return None
        before, action, self._before, self._action = self._before, self._action, after, None
        return partial(Observation, before, action, after, odd_input=self._odd_input)

    def judge(self, step: Observation) -> list[Problem]:
        """Return the oracles' problems. One that lasts is returned only when it first shows."""
        problems = []
        for name, found in self._extensions.verdicts(self._oracles, step):
            if isinstance(found, Remark):
                self._remarks.append((name, found))
            else:
                problems.append(replace(found, is_fault=False, oracle=name))
        if self._oracles:  # what no oracle has asked for must not pass for news at a later step
            step.toasts()
            step.failed_requests()
        earlier, self._lasting = self._lasting, {problem.fingerprint for problem in problems}
        return [problem for problem in problems if problem.fingerprint not in earlier]

    def with_input(self, problem: Problem) -> Problem:
        """Name the odd input in a vague problem, since nothing else tells its bug from another."""
        if not (problem.is_vague and self._odd_input):
            return problem
        error = f"{problem.error}, when {self._odd_input}"
        return replace(problem, error=error, odd_input=self._odd_input)

    def take_remarks(self) -> list[tuple[str, Remark]]:
        """Return the remarks since the last call, each with the name of its oracle."""
        taken, self._remarks = self._remarks, []
        return taken

    def _slips(self, fields: list[Node]) -> Iterator[str]:
        for field in fields:
            typed = self._typed.get(name := _name_of(field))
            # A field that has been emptied since was sent with no such text.
            is_held = typed is not None and bool(typed.strip()) == bool(field.content.strip())
            if is_held and (slip := slip_in(typed or "")):
                yield f"{name} {slip.phrase}"
        if fields and not any(field.content for field in fields):
            yield f"{_name_of(fields[0])} {EMPTY.phrase}"


def _name_of(field: Node) -> str:
    return one_line(field.wording or layout.caption_of(field) or field.id_name or "a field", 40)
