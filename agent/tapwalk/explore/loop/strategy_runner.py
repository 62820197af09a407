"""Calls a plugin's strategy safely."""

from __future__ import annotations

import json
import reprlib
from collections.abc import Callable
from typing import Any, TypeVar

from tapwalk.errors import PluginError
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.strategy import Choice, Finish, GoBack, Goto, LookAgain, Strategy, Survey, Try
from tapwalk.explore.work.checklist import Checklist
from tapwalk.hooks.loader import Offered
from tapwalk.hooks.watchdog import watched
from tapwalk.store.records import Item, Status
from tapwalk.ui.text import one_line

T = TypeVar("T")

LARGEST_MEMORY = 1_000_000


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
        self.memory = memory  # as it was after the strategy's last valid choice
        self._strategy: Strategy = self._call(offer.thing, json.loads(json.dumps(memory)))

    def choose(self, survey: Survey) -> Choice:
        choice = self._checked(self._call(self._strategy.choose, survey))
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

    def _checked(self, choice: object) -> Choice:
        """Look an item up by its id, so that a forged copy cannot get past the guard or a limit."""
        match choice:
            case Try(Item(id=str(name))) if item := self._checklist.items.get(name):
                if item.status is not Status.PENDING:
                    standing = ": ".join(filter(None, [item.status, item.reason]))
                    raise self.fault(f'chose "{item.label}", which is {standing}')
                return Try(item)
            case Goto(str(screen)) if screen in self._graph.screens:
                return choice
            case Finish(str(reason)):
                return Finish(one_line(reason, 200))
            case GoBack() | LookAgain():
                return choice
        said = reprlib.repr(choice)
        raise self.fault(f"gave {said}, which is no choice or names nothing in this run")

    def _call(self, call: Callable[..., T], argument: object) -> T:
        try:
            return watched(self._who, self._timeout, call, argument)
        except PluginError as error:
            raise _with_way_out(str(error)) from error


def _with_way_out(fault: str) -> PluginError:
    return PluginError(f"{fault}. Fix it, or resume with another --strategy")
