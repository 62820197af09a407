"""Takes a device to a screen of a run's map, or writes the flow that would."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tapwalk.device.protocol import DeviceRequest
from tapwalk.errors import InputError, closest
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.map.ways import Ways
from tapwalk.flows.driver import FlowDriver, FlowListener
from tapwalk.flows.file import FlowFile, Source, parse_flow
from tapwalk.flows.format import Expect, If
from tapwalk.flows.format import Run as Subflow
from tapwalk.flows.player import Player
from tapwalk.flows.secrets import Secrets
from tapwalk.runs import registry
from tapwalk.runs.lifecycle import manage_device
from tapwalk.settings.loader import Settings
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import DeviceRecord, Run, Screen, Verdict
from tapwalk.ui.text import folded

_SHORTEST_ID = 4
_MOST_LISTED = 12


@dataclass(frozen=True)
class Trip:
    """The flows that may lead to a screen, shortest first, with the run and its device."""

    run: Run
    address: str
    screen: Screen
    flows: list[FlowFile]


def plan_trip(run: Path | str, screen: str) -> Trip:
    folder = RunFolder(Path(run))
    with folder.open() as store, store.frozen():
        store.check_integrity()
        graph = Graph(store)
        goal, ways = _screen_called(screen, graph.screens), Ways(store, graph)
        arrival = Expect(do="expect", screen=goal.id, note=goal.name)
        name, heading = Path(f"The way to {goal.name}"), f"Goes to {goal.name}"
        texts = (ways.builder.text(draft, heading, arrival) for draft in ways.to(goal.id))
        sources = (Source(name, text) for text in dict.fromkeys(texts))
        flows = [FlowFile(source, parse_flow(source)) for source in sources]
        if not flows:
            raise InputError(f"{folder.path} knows no way from a launch to {goal.name}.")
        return Trip(store.only(Run), store.only(DeviceRecord).address, goal, flows)


def travel(trip: Trip, address: str, settings: Settings) -> tuple[FlowFile, str | None]:
    """Play the flows until one arrives, and return it. If none does, also return why."""
    secrets = Secrets(settings)
    for file in trip.flows:
        secrets.require(file)
    failures = []
    with registry.open_device(DeviceRequest(address, trip.run.app, settings)) as device:
        managed = manage_device(device, settings, secrets.masker)
        driver = FlowDriver(managed, settings, FlowListener())
        for file in trip.flows:
            player = Player(driver, file.flow, secrets)
            failure = next(_failures(file, player), None)
            if failure is None:
                return file, None
            failures.append(failure)
            if player.has_submitted_secret:
                break  # it may have been the login that failed
    return trip.flows[0], failures[0]


def _failures(file: FlowFile, player: Player) -> Iterator[str]:
    for number, step in enumerate(file.flow.steps, start=1):
        is_users = isinstance(step, If | Subflow)  # a login, a handler or a part of a set-up
        played = player.play(step, guarded=not is_users)
        if played.verdict is Verdict.FAILED:
            yield f"step {number}, {step}: {played.note}"


def _screen_called(name: str, screens: Mapping[str, Screen]) -> Screen:
    wanted = folded(name).removesuffix("...")
    candidates = screens.values() if len(wanted) >= _SHORTEST_ID else ()
    by_id = [screen for screen in candidates if any(id.startswith(wanted) for id in screen.ids)]
    by_name = [screen for screen in screens.values() if folded(screen.name) == wanted]
    by_part = [screen for screen in screens.values() if wanted in folded(screen.name)]
    found = by_name or by_id or by_part
    if len(found) == 1:
        return found[0]
    listed = list(found or screens.values())
    choices = "".join(f"\n  {screen.id}  {screen.name}" for screen in listed[:_MOST_LISTED])
    choices += "\n  …and more in checklist.md" if len(listed) > _MOST_LISTED else ""
    if found:
        raise InputError(f'{len(found)} screens are called "{name}". Give the id of one:{choices}')
    meant = closest(name, (screen.name for screen in screens.values()))
    hint = f'Did you mean "{meant}"?' if meant else f"It has:{choices or ' none'}"
    raise InputError(f'The map has no screen called "{name}". {hint}')
