"""Reads a run as it stands in run.db, whether it has ended, is going on or was killed."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path
from sys import intern

from tapwalk.report.data import DataReport
from tapwalk.report.model import Clicks, PlayReport, Report, Transition
from tapwalk.report.requirements import requirements_of
from tapwalk.store import records
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Item, Outcome, Run, Verdict
from tapwalk.store.table_copy import TableCopy
from tapwalk.ui.action import Verb

# For each control of each screen: where it has led, how often, and whether it has had any other
# result. A result that is empty means that it stayed on its screen.
_TRANSITIONS = """
    with moves as (
        select edges.rowid as place, here.screen as source, key, count,
            iif(there.screen != here.screen, there.screen, via) as target
        from edges join views as here on here.id = edges.source
        left join views as there on there.id = edges.target where count > 0
    ), results as (
        select source, key, target, sum(count) as count, min(place) as place,
            count(*) over control > 1 as varies,
            min(iif(target != '', min(place), null)) over control as first_place
        from moves group by source, key, target window control as (partition by source, key)
    )
    select source, target, key, count, varies, coalesce(
        (select setup from stages where screen = source and id = results.key),
        (select label from items indexed by items_by_screen
            where screen = source and key = results.key and state = ''),
        ''
    ) from results where target != '' order by first_place, place
"""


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
    items = TableCopy(store, Item, "state = ''")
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
        transitions=_transitions(store),
        findings=[finding for finding in findings if finding.counts],
        actions=store.query("select count(*) from actions")[0][0],
        clicks=Clicks(taps["landed"], taps["fallback"], taps["undelivered"], run.stale),
        permissions=[note for (note,) in answers],
        logins=list(store.select(records.Login)),
        requirements=list(requirements_of(store, run, screens, items)),
        remarks=[*store.select(records.Flaw), *(_remark_of(f) for f in findings if not f.counts)],
        probes=TableCopy(store, records.Probe),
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


def _transitions(store: Store) -> list[Transition]:
    """Each id, verb and label is kept once, since a large map repeats them many times."""
    return [
        Transition(
            intern(source),
            intern(target),
            intern(_action_of(key)),
            intern(label),
            count,
            bool(varies),
        )
        for source, target, key, count, varies, label in store.rows(_TRANSITIONS)
    ]


def _action_of(key: str) -> str:
    return Verb.FLOW.value if key.startswith(records.STAGE) else key.partition(" ")[0]
