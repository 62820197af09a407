"""What one run saw, arranged for comparing: each screen's controls, and where they led."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tapwalk.errors import InputError
from tapwalk.explore.map.flow_builder import FlowBuilder
from tapwalk.explore.map.graph import NOWHERE, Graph
from tapwalk.report.model import PlayReport, Report
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.reasons import Reason, kind_of
from tapwalk.store.records import FAULTS, Dump, Item, Rank, Result, Screen, Status
from tapwalk.ui import codec
from tapwalk.ui.element import elements_of
from tapwalk.ui.geometry import Rect
from tapwalk.ui.identity import identify
from tapwalk.ui.text import without_numbers

STAYS, DOES_NOTHING, LEAVES = "stays", "does nothing", "leaves"


@dataclass
class Control:
    """One way to operate one control. All the rows of a list of data count as one control."""

    item: Item
    is_rows: bool
    box: Rect | None = None  # in the screen's picture
    labels: set[str] = field(default_factory=set)
    enabled: set[bool] = field(default_factory=set)
    outcomes: set[str] = field(default_factory=set)  # screens, or one of the three words above
    tried_in: set[str] = field(default_factory=set)  # states of its screen
    led_to: set[tuple[str, str]] = field(default_factory=set)  # from such a state, to a screen
    shown_by: set[str] = field(default_factory=set)  # the controls that made it appear
    is_open: bool = False  # it has not been tried, or not all of its rows have

    @property
    def name(self) -> str:
        return f"{self.item.verb} {self.item.series}" if self.is_rows else self.item.key

    @property
    def label(self) -> str:
        return f"rows such as {self.item.label}" if self.is_rows else self.item.label


@dataclass
class Sighting:
    """What one run saw of one screen."""

    screen: Screen
    name: str
    names: set[str] = field(default_factory=set)
    controls: dict[str, Control] = field(default_factory=dict)
    states: set[str] = field(default_factory=set)
    is_finished: bool = True
    is_root: bool = False
    is_detail: bool = False  # a row leads to it, so its title may be data


class Sightings:
    """What one run saw of all its screens, read from its checklist, dumps and edges."""

    def __init__(self, report: Report, data_lists: set[tuple[str, str]]) -> None:
        if isinstance(report, PlayReport):
            raise InputError(f"{report.folder} is the run of a flow, and has no map to compare.")
        self.report = report
        self._data_lists = data_lists
        self.screens = {
            id: Sighting(s, report.screen_names[id]) for id, s in report.screens.items()
        }
        self._controls: dict[tuple[str, str], Control] = {}  # by screen and key
        for item in report.items.values():
            self._add(item)
        with RunFolder(report.folder).open() as store, store.frozen():
            self._read_dumps(store)
            graph = Graph(store)
            self._read_edges(graph)
            builder = FlowBuilder(store, graph)
            self.causes = {found.id: builder.occurrences(found) for found in report.findings}

    def control_name(self, screen: str, key: str) -> str:
        control = self._controls.get((screen, key))
        return control.name if control else key

    def _add(self, item: Item) -> None:
        sighting = self.screens[item.screen]
        sighting.is_finished &= item.status is not Status.PENDING or not item.verb.is_scroll
        control = Control(item, is_rows=_list_of(item, self.report) in self._data_lists)
        control = sighting.controls.setdefault(control.name, control)
        control.is_open |= item.result is None
        if item.result in (Result.NO_CHANGE, Result.CHANGED):
            control.outcomes.add(DOES_NOTHING if item.result is Result.NO_CHANGE else STAYS)
        control.labels.add(without_numbers(item.label))
        if item.result or Reason.DISABLED in kind_of(item.reason):
            control.enabled.add(item.result is not None)
        self._controls[item.screen, item.key] = control

    def _read_dumps(self, store: Store) -> None:
        for dump in store.select(Dump):
            if sighting := self.screens.get(dump.screen):
                shown, is_first = codec.unpack(dump.packed), not sighting.names
                sighting.names.add(without_numbers(identify(shown).name))
                for element in elements_of(shown):
                    if control := self._controls.get((dump.screen, element.key)):
                        control.labels.add(without_numbers(element.label))
                        control.enabled.add(element.node.enabled)
                        control.box = control.box or (element.node.bounds if is_first else None)

    def _read_edges(self, graph: Graph) -> None:
        for id, sighting in self.screens.items():
            sighting.states = {view.state for view in graph.views_of[id]}
        for key in graph.sources(NOWHERE):
            for edge in graph.edges(NOWHERE, key):
                if root := self.screens.get(graph.screen_of(edge.target)):
                    root.is_root = True
        for (screen, key), control in self._controls.items():
            sources = graph.sources(screen).get(key, ())
            for edge in (e for source in sources for e in graph.edges(source, key) if e.count):
                target = graph.screen_of(edge.target)
                state = graph.views[edge.source].state
                control.tried_in.add(state)
                if edge.via in FAULTS:
                    continue  # a crash is reported as a finding instead
                if target in self.screens and target != screen:
                    control.outcomes.add(target)
                    control.led_to.add((state, target))
                    self.screens[target].is_detail |= control.is_rows
                elif edge.via:
                    control.outcomes.add(LEAVES)
                elif edge.target not in (NOWHERE, edge.source):
                    control.outcomes.add(STAYS)
                    before, after = (graph.views[view].keys for view in (edge.source, edge.target))
                    for shown in set(after).difference(before):
                        if other := self._controls.get((screen, shown)):
                            other.shown_by.add(control.name)


def data_lists_of(report: Report) -> set[tuple[str, str]]:
    """Return the lists whose rows are data. The rows of any other list are menu entries."""
    columns = defaultdict(list)
    for item in report.items.values():
        if item.series:
            columns[_list_of(item, report), item.series, item.verb, item.screen].append(item)
    has_controls = {i.screen for i in report.items.values() if i.rank is not Rank.LEAVING}

    def layout_of(screen: Screen) -> str:
        """Pages that are named for their rows are still built alike."""
        return screen.family if screen.id in has_controls else screen.id

    def is_data(rows: list[Item]) -> bool:
        tried = [row for row in rows if row.result]
        led_to = (report.screens.get(row.led_to) for row in tried if row.led_to != row.screen)
        alike = max(Counter(map(layout_of, filter(None, led_to))).values(), default=0)
        has_twins = len({row.label for row in rows}) < len({row.key for row in rows})
        is_capped = any(Reason.LIMIT in kind_of(row.reason) for row in rows)
        return is_capped or has_twins or (alike > 1 and 2 * alike > len(tried))

    return {name for (name, *_), rows in columns.items() if is_data(rows)}


def _list_of(item: Item, report: Report) -> tuple[str, str]:
    """Name a row's list by its screen's family, which is the same in both runs."""
    return report.screens[item.screen].family, item.series.partition("/")[0]
