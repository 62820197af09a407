"""Converts a run into a state machine: the dumps that it kept, and the moves between them."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tapwalk.explore.map.flow_builder import FlowBuilder
from tapwalk.explore.map.graph import BACK, LAUNCH, NOWHERE, Graph
from tapwalk.explore.work.earlier_run import asking_permission
from tapwalk.flows import finder
from tapwalk.flows.file import step_from
from tapwalk.flows.format import within
from tapwalk.report.model import Report
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import FAULTS, STAGE, Dump, Edge, Login, Result, Screen, Stage
from tapwalk.ui import codec
from tapwalk.ui.action import Verb
from tapwalk.ui.element import elements_of
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Move:
    """What an input does in one `State`.

    - `verb`, `node`: the input, and its control. BACK has no node.
    - `to`: the id of a state, or "home", "crash" or "anr".
    - `error`: for a crash, its first line.
    """

    verb: Verb
    node: Node | None
    to: str
    error: str | None = None


@dataclass
class State:
    """One view of a screen, as the run saw it.

    - `id`, `screen`: the view's id, and its `Screen`.
    - `snapshot`, `picture`: its stored tree, and the path of a screenshot that fits it.
    - `moves`: each `Move` from it, by its verb and node.
    - `is_reachable`: True if the moves lead to it from the first state.
    """

    id: str
    screen: Screen
    snapshot: Snapshot
    picture: Path | None
    moves: dict[tuple[Verb, Node | None], Move] = field(default_factory=dict)
    is_reachable: bool = False


def read_states(report: Report) -> list[State]:
    """Return the states of a run. The first is where the run's first launch led."""
    with RunFolder(report.folder).open() as store, store.frozen():
        return _Machine(report, store).states()


class _Machine:
    """Chooses one move for each control of each state, so that every screen stays reachable."""

    def __init__(self, report: Report, store: Store) -> None:
        self._graph = Graph(store)
        self._flows = {login.id: login.step for login in store.select(Login)}
        self._flows |= {stage.id: stage.step for stage in store.select(Stage)}
        self._asks_permission = asking_permission(store)
        builder = FlowBuilder(store, self._graph)
        self._errors = {
            (sent.view, sent.key): found.error
            for found in report.findings
            for sent in builder.occurrences(found)
            if not sent.needs
        }
        self._states: dict[str, State] = {}
        self._of_screen: defaultdict[str, list[str]] = defaultdict(list)
        for view, dump in store.query("select id, dump from views order by rowid"):
            screen = self._graph.screens[self._graph.screen_of(view)]
            # A run from before views named their dumps has at least one for each screen.
            where = (
                ("id = ?", dump)
                if dump or self._of_screen[screen.id]
                else ("screen = ?", screen.id)
            )
            for kept in list(store.select(Dump, *where))[:1]:
                shown = codec.unpack(kept.packed)
                picture = RunFolder(report.folder).screenshot(screen.id)
                is_drawn = any(node.role is Role.SEEN for node in shown.nodes)
                fits = picture.is_file() and (is_drawn or not self._of_screen[screen.id])
                self._states[view] = State(view, screen, shown, picture if fits else None)
                self._of_screen[screen.id].append(view)
        self._nodes = {
            view: {element.key: element.node for element in elements_of(state.snapshot)}
            for view, state in self._states.items()
        }

    def states(self) -> list[State]:
        launches = (edge.target for edge in self._graph.edges(NOWHERE, LAUNCH))
        start = next(filter(None, map(self._stand_in, launches)), None)
        # A run that began where the app stood may have had no launch.
        start = start or next(filter(None, map(self._stand_in, self._graph.views)), None)
        if start is None:
            return []
        edges = list(self._edges())
        # The first move that is added for a control wins, so the surest edges are added first.
        for edge in self._only_ways_in(edges):
            for view in self._of_screen[self._graph.screen_of(edge.source)]:
                self._add(view, edge)
        for edge in sorted(edges, key=lambda edge: not self._leads_on(edge)):
            self._add(edge.source, edge)
        for edge in filter(self._leads_on, edges):
            for view in self._of_screen[self._graph.screen_of(edge.source)]:
                self._add(view, edge)
        self._connect(start, edges)
        return sorted(self._states.values(), key=lambda state: state.id != start)

    def _edges(self) -> Iterator[Edge]:
        for screen in self._graph.screens:
            for key, sources in self._graph.sources(screen).items():
                edges = [e for source in sources for e in self._graph.edges(source, key) if e.count]
                # Where BACK has varied, the phone's own back stack will know better.
                if key != BACK or len({self._graph.screen_of(e.target) for e in edges}) == 1:
                    yield from edges

    def _only_ways_in(self, edges: list[Edge]) -> Iterator[Edge]:
        """Yield the edges that are the only way to their screen. These must work in every view."""
        screens, screen_of = self._graph.screens, self._graph.screen_of
        doors: defaultdict[str, dict[tuple[str, str], Edge]] = defaultdict(dict)
        for edge in filter(lambda edge: edge.target, edges):
            source, target = screens[screen_of(edge.source)], screens[screen_of(edge.target)]
            if source.found_at < target.found_at:
                doors[target.id][source.id, edge.key] = edge
        sole = [door for found in doors.values() if len(found) == 1 for door in found.items()]
        claims = Counter(control for control, _ in sole)
        claims.update((screen_of(edge.source), edge.key) for edge in edges if edge.via in FAULTS)
        return (edge for control, edge in sole if claims[control] == 1)

    def _leads_on(self, edge: Edge) -> bool:
        screens = map(self._graph.screen_of, (edge.source, edge.target))
        return bool(edge.via) or (bool(edge.target) and len(set(screens)) > 1)

    def _add(self, view: str, edge: Edge) -> None:
        to = edge.via if edge.via in FAULTS else self._stand_in(edge.target)
        source, target = map(self._graph.screen_of, (edge.source, edge.target))
        is_away = edge.via not in ("", *FAULTS) and target in (source, NOWHERE)
        if is_away and (source, edge.key) not in self._asks_permission:
            to = "home"
        if to and view in self._states and (place := self._place(view, edge.key)):
            error = self._errors.get((edge.source, edge.key)) if to == Result.CRASH else None
            self._states[view].moves.setdefault(place, Move(*place, to, error))

    def _connect(self, start: str, edges: list[Edge]) -> None:
        """Add a move to each screen that was reached by Enter, or through a view with no dump."""
        arrivals = defaultdict(list)
        for edge in edges:
            arrivals[edge.target].append(edge)
        self._reach(start)
        for views in self._of_screen.values():
            if views and not any(self._states[view].is_reachable for view in views):
                self._lead_to(views[0], arrivals)

    def _lead_to(self, goal: str, arrivals: defaultdict[str, list[Edge]]) -> None:
        """Redirect the last move on the way to a view that no other screen depends on."""
        queue, seen = deque([goal]), {goal}
        while queue:
            for edge in arrivals[queue.popleft()]:
                state = self._states.get(edge.source)
                place = self._place(edge.source, edge.key) if state and state.is_reachable else None
                if state and place and self._is_spare(state, place):
                    state.moves[place] = Move(*place, goal)
                    self._reach(goal)
                    return
                if edge.source not in seen:
                    seen.add(edge.source)
                    queue.append(edge.source)

    def _is_spare(self, state: State, place: tuple[Verb, Node | None]) -> bool:
        target = self._states.get(state.moves[place].to) if place in state.moves else state
        return target is not None and target.screen.found_at <= state.screen.found_at

    def _reach(self, view: str) -> None:
        ahead = [view]
        while ahead:
            state = self._states.get(ahead.pop())
            if state and not state.is_reachable:
                state.is_reachable = True
                ahead += [move.to for move in state.moves.values()]

    def _place(self, view: str, key: str) -> tuple[Verb, Node | None] | None:
        verb, _, name = key.partition(" ")
        if verb == Verb.FLOW or key.startswith(STAGE):
            return self._last_tap_of(
                name if verb == Verb.FLOW else key, self._states[view].snapshot
            )
        if verb == Verb.BACK:
            return Verb.BACK, None
        node = self._nodes[view].get(key)
        return (Verb(verb), node) if node and verb != Verb.ENTER else None

    def _last_tap_of(self, flow: str, shown: Snapshot) -> tuple[Verb, Node] | None:
        steps = within(step_from(self._flows[flow])) if self._flows.get(flow) else ()
        taps = (step.on for step in steps if step.do == "tap" and step.on)
        nodes = [n for on in taps for n in finder.find(on, shown, finder.Want.CONTROL)[:1]]
        return (Verb.TAP, finder.control_of(nodes[-1]) or nodes[-1]) if nodes else None

    def _stand_in(self, view: str) -> str | None:
        """Return the view or, if its dump was not kept, the most similar view of its screen."""
        if not view or view in self._states:
            return view or None
        keys = set(self._graph.views[view].keys)
        others = self._of_screen[self._graph.screen_of(view)]
        return max(others, key=lambda other: len(keys & self._nodes[other].keys()), default=None)
