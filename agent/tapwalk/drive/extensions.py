"""Calls the plugins' guard rules, input values, checks, oracles and listeners during a run."""

from __future__ import annotations

import reprlib
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from tapwalk.device.protocol import Problem
from tapwalk.drive.events import Event
from tapwalk.drive.oracles.observation import Observation
from tapwalk.errors import PluginError
from tapwalk.hooks.watchdog import watched
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import PluginSettings
from tapwalk.ui.action import Verb
from tapwalk.ui.identity import Identity
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import one_line

_MOST_ANSWERS = 100  # of one check or oracle at one time


@dataclass(frozen=True, slots=True)
class Sight:
    """What a plugin is shown of one moment.

    - `snapshot`: the settled screen.
    - `screen`: its identity, with an `id`, a `family` and a `name`.
    - `settings`: the run's settings.
    """

    snapshot: Snapshot
    screen: Identity
    settings: Settings


@dataclass(frozen=True, slots=True)
class Remark:
    """A flaw that is not a finding: a `message`, and the `node` that it is about, if any.

    Equal messages on one screen count once.
    """

    message: str
    node: Node | None = None


@dataclass(frozen=True, slots=True)
class Extension:
    """One function that a plugin has offered."""

    kind: str
    name: str
    who: str  # names it and its plugin in a message
    call: Any
    is_built_in: bool = False


class Extensions:
    """Calls the plugins' functions under the watchdog, and validates what they return.

    One instance serves a whole run. Each method raises `PluginError` if a plugin fails.
    """

    KINDS = ("guard_rules", "input_values", "screen_checks", "oracles", "flow_rules", "listeners")

    def __init__(self, settings: Settings, extensions: Sequence[Extension] = ()) -> None:
        self._settings = settings
        self._of = {kind: [e for e in extensions if e.kind == kind] for kind in self.KINDS}
        self._unheard: deque[Event] = deque()

    def objection(self, sight: Sight, verb: Verb, node: Node) -> str | None:
        for rule in self._of["guard_rules"]:
            if reason := self._text_from(rule, sight, verb, node):
                return f"{rule.name}: {one_line(reason, 200)}"
        return None

    def value_for(self, sight: Sight, field: Node) -> str | None:
        values = (self._text_from(source, sight, field) for source in self._of["input_values"])
        return next((value for value in values if value is not None), None)

    def remarks(self, sight: Sight) -> Iterator[tuple[str, Remark]]:
        """Yield the remarks of every screen check, each with the name of its check."""
        for check in self._of["screen_checks"]:
            for remark in self._call(check, _first_answers, check.call, sight):
                if not _is_remark(remark):
                    raise _nonsense(check, remark, "a Remark")
                yield check.name, remark

    def named(self, kind: str) -> dict[str, Extension]:
        return {extension.name: extension for extension in self._of[kind]}

    def new_oracles(self, names: Collection[str] | None) -> list[Extension]:
        """Return the oracles with these names, or all. One that is a class gets a new instance."""
        return [
            replace(each, call=self._call(each, each.call)) if isinstance(each.call, type) else each
            for each in self._of["oracles"]
            if names is None or each.name in names
        ]

    def verdicts(
        self, oracles: Sequence[Extension], step: Observation
    ) -> Iterator[tuple[str, Problem | Remark]]:
        """Yield what these oracles report of a step, each with the name of its oracle."""
        for oracle in oracles:
            for found in self._call(oracle, _first_answers, oracle.call, step):
                if not (_is_remark(found) or _is_problem(found)):
                    raise _nonsense(oracle, found, "a Problem or a Remark")
                yield oracle.name, found

    def note(self, event: Event) -> None:
        """Queue an event. Call `tell` once the change that it announces is committed."""
        if self._of["listeners"]:
            self._unheard.append(event)

    def tell(self) -> None:
        """Send the queued events to every listener."""
        while self._unheard:
            event = self._unheard.popleft()
            for listener in self._of["listeners"]:
                try:
                    self._call(listener, listener.call, event, self._settings)
                except PluginError:
                    self._of["listeners"].remove(listener)  # so that the run can still end
                    raise

    def _text_from(self, extension: Extension, *arguments: object) -> str | None:
        answer = self._call(extension, extension.call, *arguments)
        if not isinstance(answer, str | None):
            raise _nonsense(extension, answer, "a text or None")
        if answer and answer != answer.encode(errors="replace").decode():
            raise _nonsense(extension, answer, "whole characters")
        return answer

    def _call(self, extension: Extension, call: Callable[..., Any], *arguments: object) -> Any:
        try:
            return watched(
                extension.who, self._settings[PluginSettings].timeout_s, call, *arguments
            )
        except PluginError as error:
            raise PluginError(f"{error}. {_way_out(extension)}") from error


def _first_answers(check: Callable[[Any], Iterable[object] | None], given: object) -> list[object]:
    return list(islice(check(given) or (), _MOST_ANSWERS))


def _is_remark(answer: object) -> bool:
    is_whole = isinstance(answer, Remark) and isinstance(answer.node, Node | None)
    return is_whole and isinstance(getattr(answer, "message", None), str)


def _is_problem(answer: object) -> bool:
    texts = (answer.kind, answer.error, answer.trace) if isinstance(answer, Problem) else (None,)
    return all(isinstance(text, str) for text in texts)


def _nonsense(extension: Extension, answer: object, wanted: str) -> PluginError:
    said = f"{extension.who} gave {reprlib.repr(answer)}, and must give {wanted}"
    return PluginError(f"{said}. {_way_out(extension)}")


def _way_out(extension: Extension) -> str:
    return f"To go on without it, resume with --set plugins.disabled={extension.name}"
