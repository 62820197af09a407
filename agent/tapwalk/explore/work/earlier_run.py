"""What `--from` learns from an earlier run: which elements did nothing, are traps or are new."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from tapwalk.drive.guard.harms import ADVERT
from tapwalk.drive.guard.matching import harm_in_label
from tapwalk.errors import InputError
from tapwalk.explore.map.graph import LAUNCH, NOWHERE, Graph
from tapwalk.explore.work.checklist import Checklist
from tapwalk.flows.file import step_from
from tapwalk.flows.format import within
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.reasons import EARLIER_TRAP, Reason, kind_of
from tapwalk.store.records import FAULTS, Edge, Item, Login, Rank, Result, Run, Screen, View
from tapwalk.ui.action import Verb

_ASKING_PERMISSION = """
    select asking.screen, asking.key from actions as asking join actions as answer
    on answer.id = asking.id + 1 where answer.purpose = 'recover' and answer.verb = 'tap'
    and answer.note != ''
"""
_SIGNED_OUT = "it signed the user out"


class Turn(IntEnum):
    """When an item is offered. Each turn begins once the earlier ones have no work in reach."""

    FIRST = 0
    DUDS = 1
    TRAPS = 2
    SIGN_OUTS = 3  # nothing may be within reach after one

    @classmethod
    def of(cls, item: Item) -> Turn:
        if item.rank is not Rank.DUD:
            return cls.FIRST
        if Reason.EARLIER_TRAP not in kind_of(item.reason):
            return cls.DUDS
        return cls.SIGN_OUTS if item.reason.endswith(_SIGNED_OUT) else cls.TRAPS


class EarlierRun:
    """The map and the checklist of an earlier run. `Discovery` and `Tour` consult it.

    Screens and views have the same ids in every run, unless the app has changed.
    """

    def __init__(self, store: Store) -> None:
        self.app = store.only(Run).app
        copy = store.copy_of(Screen, View, Edge, Item)  # since the tour changes the map
        self.graph = Graph(copy)
        self.graph.arrivals.clear()  # the pages of its data may be gone
        self._checklist = Checklist(copy)
        self.commits = self._checklist.commits
        self._traps = dict(_Traps(store, self.graph).all())
        for name, key in self._traps:
            for source in self.graph.sources(name).get(key, ()):
                for edge in self.graph.edges(source, key):
                    self.graph.shun(edge.source, key, edge.target)

    def trap(self, screen: Screen, key: str) -> str | None:
        return next(filter(None, (self._traps.get((s, key)) for s in self._earlier(screen))), None)

    def is_dud(self, screen: Screen, key: str) -> bool:
        """Whether the element changed nothing every time that it was tried."""
        results = {item.result for item in self._tries(screen, key)} - {None}
        return results == {Result.NO_CHANGE}

    def is_new(self, screen: Screen, key: str) -> bool:
        """Whether the element has been added to a screen that the earlier run knew."""
        return bool(self._earlier(screen)) and not self._tries(screen, key)

    def like(self, view: View, screen: Screen) -> View | None:
        """Return the earlier run's view that has the most in common with this one."""
        if view.id in self.graph.views:
            return self.graph.views[view.id]
        keys = set(view.keys)

        def likeness(other: View) -> tuple[float, bool]:
            shared = len(keys.intersection(other.keys)) / (len(keys.union(other.keys)) or 1)
            return shared, other.state == view.state

        views = (other for name in self._earlier(screen) for other in self.graph.views_of[name])
        return max(views, key=likeness, default=None)

    def _earlier(self, screen: Screen) -> list[str]:
        """Find a screen in the earlier run.

        One that gains a control has a new id, but its old name.
        """
        if same := [id for id in screen.ids if id in self.graph.screens]:
            return same
        return self.graph.namesakes.get((screen.activity, screen.name, screen.is_popup), [])

    def _tries(self, screen: Screen, key: str) -> list[Item]:
        items = (item for name in self._earlier(screen) for item in self._checklist.on_screen(name))
        return [item for item in items if item.key == key]


def asking_permission(store: Store) -> set[tuple[str, str]]:
    """Return the screen and key of each control that brought up a dialog of the system's."""
    return {(screen, key) for screen, key in store.query(_ASKING_PERMISSION)}


def read_earlier_run(run: str) -> EarlierRun:
    with RunFolder(Path(run)).open() as store, store.frozen():
        store.check_integrity()
        earlier = EarlierRun(store)
    if not earlier.graph.screens:
        raise InputError(f"--from {run}: that run has no map to learn from.")
    return earlier


def _enters_text(login: Login) -> bool:
    """A `--before` flow that only taps closes a popup, and is no sign of being signed out."""
    return any(step.do in ("type", "keypad") for step in within(step_from(login.step)))


class _Traps:
    """Finds the controls that signed the user out, left the app, or led to adverts or a maze.

    A control that crashed is not a trap, because the next run must see whether it still does.
    """

    def __init__(self, store: Store, graph: Graph) -> None:
        self._store = store
        self._graph = graph
        self._asks_permission = asking_permission(store)
        logins = (each for each in store.select(Login) if _enters_text(each))
        self._logins = {screen for login in logins for screen in login.passed_on}
        self._adverts = self._screens_with(Reason.ADVERT)
        self._mazes = {graph.screens[id].family for id in self._screens_with(Reason.BACK_TRAP)}
        # If later launches led to a login and the first did not, the run was signed out.
        first, *later = [graph.screen_of(e.target) for e in graph.edges(NOWHERE, LAUNCH)] or [""]
        self._locked_out_on = self._screens_with(Reason.LOGIN_WALL).intersection(later) - {first}

    def all(self) -> Iterator[tuple[tuple[str, str], str]]:
        for item in self._items():
            if Reason.EARLIER_TRAP in kind_of(item.reason):
                yield (item.screen, item.key), item.reason
            elif item.result and item.result not in FAULTS and (why := self._why(item)):
                yield (item.screen, item.key), EARLIER_TRAP + why

    def _why(self, item: Item) -> str | None:
        own, target = self._graph.screens[item.screen], self._graph.screens.get(item.led_to)
        if target and target != own:
            is_to_login = target.id in self._logins and own.id in self._behind_login
            if is_to_login or (target.id in self._locked_out_on and item.rank is not Rank.LEAVING):
                return _SIGNED_OUT
            if target.id in self._adverts:
                return "it opened an advert"
            if target.family in self._mazes and own.family not in self._mazes:
                return "it led into pages that ignore BACK"
        if item.result is Result.NEW_SCREEN:
            return None
        if (harm := harm_in_label(item.label)) and harm.startswith(("signing out", ADVERT)):
            return harm if harm.startswith(ADVERT) else _SIGNED_OUT  # the guard was off
        ways = {edge.via for edge in self._edges(item) if edge.count}
        if ways and all(ways) and (item.screen, item.key) not in self._asks_permission:
            return None if ways.intersection(FAULTS) else f"it left the app, for {min(ways)}"
        return None

    @cached_property
    def _behind_login(self) -> set[str]:
        """The screens that a login leads on to, unlike a welcome page or "Forgot password"."""
        onward = defaultdict(set)
        for item in self._items():
            onward[item.screen].add(item.led_to)
        reached = fresh = {item.led_to for item in self._items("verb = ?", Verb.FLOW)}
        while fresh := {s for source in fresh - self._logins for s in onward[source]} - reached:
            reached = reached | fresh
        return reached - self._logins

    def _edges(self, item: Item) -> Iterator[Edge]:
        for source in self._graph.sources(item.screen).get(item.key, ()):
            yield from self._graph.edges(source, item.key)

    def _screens_with(self, kind: Reason) -> set[str]:
        return {i.screen for i in self._items("reason != ''") if kind in kind_of(i.reason)}

    def _items(self, where: str = "true", *values: object) -> Iterator[Item]:
        return self._store.select(Item, f"state = '' and {where}", *values)
