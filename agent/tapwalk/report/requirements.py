"""Checks what the user required of a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import mode

from tapwalk.errors import closest
from tapwalk.explore.map.graph import NOWHERE, OPEN
from tapwalk.settings.tables import ExploreSettings, FindingSettings, RequireSettings
from tapwalk.store.database import Store
from tapwalk.store.reasons import BEGUN_ON
from tapwalk.store.records import (
    FAULTS,
    Dump,
    Edge,
    Finding,
    Item,
    Login,
    Outcome,
    Result,
    Run,
    Screen,
    Setup,
    Status,
)
from tapwalk.store.table_copy import TableCopy
from tapwalk.ui import codec, layout
from tapwalk.ui.text import counted, folded, mentions

_WORDS_OF_A_PHRASE = 3


@dataclass(frozen=True, slots=True)
class Requirement:
    """One thing that the run had to do."""

    name: str
    lack: str | None  # a whole sentence, if it is not met


def requirements_of(
    store: Store, run: Run, screens: Mapping[str, Screen], items: TableCopy[Item]
) -> Iterator[Requirement]:
    required = RequireSettings.model_validate(run.settings.get("require", {}))
    if least := required.min_screens:
        lack = f"require.min_screens is {least}, and the run reached {len(screens)}"
        yield Requirement(f"at least {least} screens", lack if len(screens) < least else None)
    elif not screens and run.outcome in (Outcome.COMPLETE, Outcome.BUDGET):
        yield Requirement("a first screen", "the run reached no screen of the app")
    if len(screens) >= max(least, 1) and run.outcome in (Outcome.COMPLETE, Outcome.BUDGET):
        yield Requirement("controls that could be tried", _lack_of_work(run, screens, items))
    missing = _unreached(required.screens, store, screens)
    for name in required.screens:
        near = closest(name, (screen.name for screen in screens.values()))
        lack = f'require.screens: no screen has the name or the text "{name}"'
        lack += f'. The nearest is "{near}"' if near else ""
        yield Requirement(f'the screen "{name}"', lack if name in missing else None)
    for check in required.checks:
        ((remarks,),) = store.query("select count(*) from flaws where checker = ?", check)
        lack = f"require.checks: the check {check} has {counted(remarks, 'remark')}"
        yield Requirement(f"the check {check}", lack if remarks else None)
    for login in store.select(Login):
        yield Requirement(f"the flow {login.id}", trouble_of(login))
    for setup in store.select(Setup):
        yield Requirement(f"the set-up {setup.id}", trouble_of_setup(setup))
    known = FindingSettings.model_validate(run.settings.get("findings", {})).known
    for finding in store.select(Finding):
        has_no_route = any(step.startswith(BEGUN_ON) for step in finding.steps)
        if has_no_route and not finding.counts and finding.id not in known:
            yield Requirement(f"a replay of {finding.id}", _lack_of_route(finding))
    for uri in ExploreSettings.model_validate(run.settings.get("explore", {})).start:
        edges = list(store.select(Edge, "source = ? and key = ?", NOWHERE, OPEN + uri))
        yield Requirement(f"the link {uri}", _lack_of_link(uri, edges))


def trouble_of(login: Login) -> str | None:
    if login.is_barred or (login.why and not login.passes):
        return f"{login.id} kept failing: {login.why or 'it was cut off'}"
    if not (login.passes or login.in_doubt):
        return (
            f"{login.id} never ran: its first target was on no screen. If it closes a popup that "
            "need not show, give it with --handler"
        )
    if not login.passes:
        return f"{login.id} was never seen to get past its screen"
    has_lapsed = any(login.failed_on.count(screen) > 1 for screen in login.passed_on)
    return f"{login.id} stopped working: {login.why}" if has_lapsed else None


def trouble_of_setup(setup: Setup) -> str | None:
    if setup.why:
        return f"the set-up {setup.id} failed at {setup.why}"
    return None if setup.passed_on else f"the set-up {setup.id} was not played to its end"


def _lack_of_route(finding: Finding) -> str:
    return (
        f'"{finding.error}" may be a bug, but no replay could tell, as no way is known from a '
        "launch to where the run began. Give that way with --setup in place of --from-here, or "
        f"add {finding.id} to findings.known"
    )


def _lack_of_work(run: Run, screens: Mapping[str, Screen], items: TableCopy[Item]) -> str | None:
    counts = Counter(items.column("status"))
    tried = counts[Status.FAILED] + counts[Status.DONE]
    if counts[Status.FAILED] > counts[Status.DONE]:
        why = _commonest_reason(items, Status.FAILED)
        return f"{counts[Status.FAILED]} of the {tried} controls that were tried failed: {why}"
    # Whoever allows only a few actions may spend them all on getting there.
    is_cut_short = counts[Status.PENDING] and "minutes" not in run.why
    if is_cut_short or _has_worked(items.where("status = ?", Status.DONE)):
        return None
    if counts[Status.PENDING]:
        cause = "its time ran out first"
    elif counts[Status.SKIPPED]:
        cause = f"its controls were skipped ({_commonest_reason(items, Status.SKIPPED)})"
    else:
        cause = "it has no control. If that is a splash screen, raise settle.launch_ms"
    return (
        f'the run did nothing: it got no further than "{[*screens.values()][-1].name}", and {cause}'
    )


def _has_worked(done: Iterable[Item]) -> bool:
    """A splash screen can be swiped, and its logo can be tapped, to no effect."""
    controls = 0
    for item in done:
        is_control = not (item.is_by_sight or item.verb.is_scroll)
        controls += is_control
        is_button = is_control and "button" in item.kind.lower()
        if controls > 1 or is_button or item.result is not Result.NO_CHANGE:
            return True
    return False


def _commonest_reason(items: TableCopy[Item], status: Status) -> str:
    return str(mode(items.column("reason", "status = ?", status)))


def _unreached(names: tuple[str, ...], store: Store, screens: Mapping[str, Screen]) -> set[str]:
    """Return the names that match no screen. A button called "Transfers" is not that screen."""
    known = {
        folded(name)
        for screen in screens.values()
        for name in (*screen.ids, screen.name, *screen.name.removeprefix("Dialog: ").split(" › "))
    }
    missing = {name for name in names if folded(name) not in known}
    for dump in store.select(Dump) if missing else ():
        if front := codec.unpack(dump.packed).front:
            said = [node.wording for node in layout.outside_controls(front)]
            missing = {name for name in missing if not any(_tells_of(text, name) for text in said)}
    return missing


def _tells_of(text: str, name: str) -> bool:
    """Whether a text names a screen. "Sign in to see your accounts" does not name Accounts."""
    is_telling = len(name.split()) >= _WORDS_OF_A_PHRASE or folded(text).startswith(folded(name))
    return is_telling and mentions(text, name)


def _lack_of_link(uri: str, edges: list[Edge]) -> str | None:
    if any(edge.target or edge.via in FAULTS for edge in edges):
        return None  # a crash is a finding, which may be known
    why = edges[-1].via.rstrip(".") or "nothing came up" if edges else "it was never opened"
    return f"--start {uri} reached no screen of the app: {why}"
