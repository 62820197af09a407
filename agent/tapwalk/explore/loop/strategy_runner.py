"""Calls a plugin's strategy safely."""

from __future__ import annotations

import json
import reprlib
from collections.abc import Callable
from typing import Any, TypeVar

from tapwalk.errors import PluginError
from tapwalk.explore.loop.run_survey import RunSurvey
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.strategy import (
    Choice,
    Finish,
    GoBack,
    Goto,
    LookAgain,
    Repeat,
    Strategy,
    Survey,
    Try,
    TypeText,
)
from tapwalk.explore.work.checklist import Checklist
from tapwalk.hooks.loader import Offered
from tapwalk.hooks.watchdog import watched
from tapwalk.store.records import Item, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.text import one_line

T = TypeVar("T")

LARGEST_MEMORY = 1_000_000
LONGEST_TEXT = 1000


class StrategyRunner:
    """Calls one device's strategy under the watchdog, and validates its choices and its memory.

    `Planner` calls `choose`, and saves `memory` afterwards.
    """

    def __init__(
        self,
        offer: Offered,
        timeout: float,
        checklist: Checklist,
        graph: Graph,
        memory: dict[str, Any],
    ) -> None:
        self._who = str(offer)
        self._timeout = timeout
        self._checklist = checklist
        self._graph = graph
        self.memory = memory  # as it was after the strategy's last answer
        self._strategy: Strategy = self._call(offer.thing, json.loads(json.dumps(memory)))

    def choose(self, survey: RunSurvey) -> Choice:
        return self._checked(self._ask(self._strategy.choose, survey), survey)

    def choose_when_stuck(self, survey: RunSurvey) -> Choice | None:
        choice = self._ask(self._strategy.choose_when_stuck, survey)
        return None if choice is None else self._checked(choice, survey)

    def _ask(self, method: Callable[[Survey], object], survey: RunSurvey) -> object:
        try:
            choice = self._call(method, survey)
        finally:
            survey.close()
        try:
            written = json.dumps(self._strategy.memory)
        except (AttributeError, TypeError, ValueError, RecursionError) as error:
            raise self.fault(f"keeps a memory that is not JSON: {error}") from None
        if len(written) > LARGEST_MEMORY or not written.startswith("{"):
            raise self.fault(f"must keep as its memory a dict of up to {LARGEST_MEMORY:,} bytes")
        self.memory = json.loads(written)
        return choice

    def fault(self, what: str) -> PluginError:
        return _with_way_out(f"{self._who} {what}")

    def _checked(self, choice: object, survey: Survey) -> Choice:
        """Look an item up by its id, so that a forged copy cannot get past the guard or a limit."""
        match choice:
            case Try(Item(id=str(name))) if item := self._checklist.with_id(name):
                if item.status is not Status.PENDING:
                    standing = ": ".join(filter(None, [item.status, item.reason]))
                    raise self.fault(f'chose "{item.label}", which is {standing}')
                return Try(item)
            case Repeat(Item(id=str(name))) if item := self._checklist.with_id(name):
                return Repeat(self._control(item, survey))
            case TypeText(Item(id=str(name)), str(text)) if item := self._checklist.with_id(name):
                field = self._control(item, survey)
                if field.verb is not Verb.TYPE:
                    raise self.fault(f'chose a text for "{field.label}", whose verb is not type')
                if not text.isprintable() or len(text) > LONGEST_TEXT:
                    raise self.fault(f"must type one line of up to {LONGEST_TEXT:,} characters")
                return TypeText(field, text)
            case Goto(str(screen)) if screen in self._graph.screens:
                return choice
            case Finish(str(reason)):
                return Finish(one_line(reason, 200))
            case GoBack() | LookAgain():
                return choice
        said = reprlib.repr(choice)
        raise self.fault(f"gave {said}, which is no choice or names nothing in this run")

    def _control(self, item: Item, survey: Survey) -> Item:
        if item not in survey.controls:
            reason = item.reason and f": {item.reason}"
            raise self.fault(f'chose "{item.label}", which is not in survey.controls{reason}')
        return item

    def _call(self, call: Callable[..., T], argument: object) -> T:
        try:
            return watched(self._who, self._timeout, call, argument)
        except PluginError as error:
            raise _with_way_out(str(error)) from error


def _with_way_out(fault: str) -> PluginError:
    return PluginError(f"{fault}. Fix it, or resume with another --strategy")
