"""Reads a run as it stands in run.db, whether it has ended, is going on or was killed."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from tapwalk.report.data import DataReport
from tapwalk.report.model import Clicks, PlayReport, Report, Transition
from tapwalk.report.requirements import requirements_of
from tapwalk.store import records
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Item, Outcome, Run, Verdict
from tapwalk.ui.action import Verb


def read_report(path: Path | str) -> Report:
    """Read the run in this folder. It needs no device."""
    folder = RunFolder(Path(path))
    with folder.open() as store:
        is_live = folder.is_owned()
        with store.frozen():
            store.check_integrity()
            report = report_of(store, folder)
    if report.run.outcome is Outcome.RUNNING and not is_live:
        killed = replace(report.run, outcome=Outcome.INTERRUPTED, why="its process was killed")
        report = replace(report, run=killed)
        if isinstance(report, PlayReport) and report.verdicts[Verdict.IN_FLIGHT]:
            return replace(report, rows=[*report.rows[:-1], report.rows[-1].cut_off()])
    return report


def report_of(store: Store, folder: RunFolder, ended: Run | None = None) -> Report:
    """Build the report from an open store. `ended` replaces the stored run with a newer one."""
    run = ended or store.only(Run)
    items = {item.id: item for item in store.select(Item, "state = ''")}
    taps = Counter(
        dict(
            store.query(
                "select iif(result in ('not delivered', 'interrupted'), 'undelivered', "
                "iif(is_fallback, 'fallback', 'landed')), count(*) "
                "from actions where verb = 'tap' group by 1"
            )
        )
    )
    answers = store.query(
        "select note from actions where purpose = 'recover' and verb = 'tap' and note != ''"
    )
    screens = {screen.id: screen for screen in store.select(records.Screen)}
    findings = list(store.select(records.Finding))
    report = Report(
        folder=folder.path,
        run=run,
        devices=list(store.select(records.DeviceRecord)),
        screens=screens,
        items=items,
        transitions=_transitions(store, items),
        findings=[finding for finding in findings if finding.counts],
        actions=store.query("select count(*) from actions")[0][0],
        clicks=Clicks(taps["landed"], taps["fallback"], taps["undelivered"], run.stale),
        permissions=[note for (note,) in answers],
        logins=list(store.select(records.Login)),
        requirements=list(requirements_of(store, run, screens, items.values())),
        remarks=[*store.select(records.Flaw), *(_remark_of(f) for f in findings if not f.counts)],
        probes={probe.id: probe for probe in store.select(records.Probe)},
        data=DataReport.read(store),
        handlers=list(store.select(records.Handler)),
        setups=list(store.select(records.Setup)),
        suspected=sum(not each.counts and each.reproduced is None for each in findings),
    )
    for play in store.select(records.Play):
        inputs = store.query("select coalesce(sum(inputs), 0) from steps")[0][0]
        return PlayReport(
            **vars(replace(report, actions=inputs, requirements=[])),
            play=play,
            rows=list(store.select(records.Row)),
            conditionals=list(store.select(records.PlayedStep, "clicks is not null")),
        )
    return report


def _remark_of(finding: records.Finding) -> records.Flaw:
    message = f"{finding.error} ({finding.replay or 'not replayed yet'})"
    return records.Flaw(finding.id, finding.screen, finding.oracle, message, ())


def _transitions(store: Store, items: dict[str, Item]) -> list[Transition]:
    screen_of = dict(store.query("select id, screen from views"))
    outcomes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    stays = set()  # kept apart, as most controls lead nowhere and need no more than this
    for edge in store.select(records.Edge, "count > 0 and source != ''"):
        source, target = screen_of[edge.source], screen_of.get(edge.target, "")
        if target not in ("", source):
            outcomes[source, edge.key][target] += edge.count
        elif edge.via:
            outcomes[source, edge.key][edge.via] += edge.count
        else:
            stays.add((source, edge.key))
    labels = {name: i.label for i in items.values() if (name := (i.screen, i.key)) in outcomes}
    labels |= {(stage.screen, stage.id): stage.setup for stage in store.select(records.Stage)}
    return [
        Transition(
            source,
            target,
            Verb.FLOW.value if key.startswith(records.STAGE) else key.partition(" ")[0],
            labels.get((source, key), ""),
            count,
            len(led) > 1 or (source, key) in stays,
        )
        for (source, key), led in outcomes.items()
        for target, count in led.items()
    ]
