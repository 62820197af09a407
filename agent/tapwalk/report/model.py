"""What is known of a run, and the verdict on it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tapwalk.drive.guard.rules import rule_names
from tapwalk.report.commands import command
from tapwalk.report.data import DataReport
from tapwalk.report.known import fingerprints_to_list, known_among
from tapwalk.report.requirements import Requirement, trouble_of, trouble_of_setup
from tapwalk.settings.tables import FindingSettings, GuardSettings
from tapwalk.store import records
from tapwalk.store.folder import RunFolder
from tapwalk.store.reasons import DISABLED, GUARDED, UNREADABLE, Reason, kind_of
from tapwalk.store.records import Finding, Item, Outcome, Result, Screen, Status, Verdict
from tapwalk.store.table_copy import TableCopy
from tapwalk.ui.text import counted

_ENV_KEY = re.compile(r'\benv = "(\w+)"')  # the quotes within a value would be escaped
_NEVER_ENABLED = "the button stayed disabled"


@dataclass(frozen=True)
class Transition:
    """One arrow of the map.

    - `source`: the id of a screen.
    - `target`: the id of a screen, or else "crash", "anr" or the package of another app.
    - `action`, `label`: what was done, and to which control.
    - `count`: how often it led there.
    - `varies`: True if the same control has also led elsewhere.
    """

    source: str
    target: str
    action: str
    label: str
    count: int
    varies: bool


@dataclass(frozen=True)
class Clicks:
    """How the taps of a run were delivered."""

    landed: int  # by the node click
    fallback: int  # by the gesture that stands in for it
    undelivered: int  # or not known to have landed
    stale: int  # held back because the node had moved or gone

    @property
    def attempted(self) -> int:
        return self.landed + self.fallback + self.undelivered + self.stale


@dataclass(frozen=True)
class Report:
    """A run as it stood when it was read. `summary()` returns what `--json` prints.

    - `folder`: the run's folder.
    - `run`: its `app`, `app_version`, `settings`, `outcome`, `why`, `started_at` and `seconds`.
    - `devices`: the `address`, `model` and `system` of each device.
    - `screens`, `items`: each `Screen` and each `Item` by its id, in the order found.
    - `transitions`: the map's arrows, each with a `source`, `target`, `action` and `label`.
    - `findings`: every `Finding`. `new_findings` leaves out those in `findings.known`.
    - `counts`: how many items have each status.
    - `why`, `exit_status`: a phrase that explains the outcome, and the command's exit status.
    - `actions`, `clicks`: how many inputs were sent, and how the taps among them were delivered.
    - `permissions`: how each request for a permission was answered.
    - `logins`: each `--before` flow, with its `id`, its `passes` and its `refusals`.
    - `handlers`, `setups`: each `--handler` flow with its `plays`, and each `--setup` flow.
    - `requirements`: each has a `name`, and a `lack` that is None if it was met.
    - `remarks`: what the screen checks found, and what an oracle saw that no replay confirmed. Each
      has a `screen`, `checker` and `message`.
    - `probes`: each probe by its id, with its `family`, `screen`, `label`, `status` and `reason`.
    - `data`: what the run `made`, what it `changed`, what is `not_put_back`, and a site's `writes`.
    - `suspected`: how many of the remarks may be bugs, but have not been replayed.

    `items` and `probes` are read-only mappings, which keep a long run's records out of memory.
    The report of a play also has `play`, `rows`, `verdicts` and `outcome`, and has no screens.
    """

    folder: Path
    run: records.Run
    devices: list[records.DeviceRecord]
    screens: dict[str, Screen]
    items: TableCopy[Item]
    transitions: list[Transition]
    findings: list[Finding]
    actions: int
    clicks: Clicks
    permissions: list[str]
    logins: list[records.Login]
    requirements: list[Requirement]
    remarks: list[records.Flaw]
    probes: TableCopy[records.Probe] = field(
        default_factory=lambda: TableCopy.of(records.Probe), kw_only=True
    )
    data: DataReport = field(default_factory=DataReport, kw_only=True)
    handlers: list[records.Handler] = field(default_factory=list, kw_only=True)
    setups: list[records.Setup] = field(default_factory=list, kw_only=True)
    suspected: int = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        # A program may make a report of its own with a dict, which is what `items` was released as.
        items: Mapping[str, Item] = self.items
        if not isinstance(items, TableCopy):
            object.__setattr__(self, "items", TableCopy.of(Item, items.values()))

    @cached_property
    def probe_counts(self) -> Counter[Status]:
        return Counter(map(Status, self.probes.column("status")))

    @cached_property
    def counts(self) -> Counter[Status]:
        return Counter(map(Status, self.items.column("status")))

    @cached_property
    def too_deep(self) -> int:
        """How many items were skipped because they lie beyond `--max-depth`."""
        return sum(Reason.TOO_DEEP in kind_of(reason) for reason in self.items.column("reason"))

    @property
    def why(self) -> str:
        """A phrase that explains the outcome to a person."""
        return self.run.why

    @property
    def device_names(self) -> str:
        kinds = Counter(f"{device.model}, {device.system}" for device in self.devices)
        return "; ".join(f"{n} × {kind}" if n > 1 else kind for kind, n in kinds.items())

    @property
    def exit_status(self) -> int:
        is_barred = any(login.is_barred for login in self.logins)
        has_failed = is_barred or any(setup.why for setup in self.setups)
        if self.run.outcome is Outcome.INTERRUPTED and not has_failed:
            return 3
        return 1 if self.new_findings or self.unmet else 0

    @cached_property
    def unmet(self) -> list[str]:
        """A sentence for each requirement that the run did not meet."""
        return [each.lack for each in self.requirements if each.lack]

    @cached_property
    def known(self) -> frozenset[str]:
        """The fingerprints of the findings that do not fail the run."""
        absent = set(self.listed).difference(finding.id for finding in self.findings)
        return frozenset(known_among(self.findings, self.listed).union(absent))

    @cached_property
    def listed(self) -> tuple[str, ...]:
        return FindingSettings.model_validate(self.run.settings.get("findings", {})).known

    def accept_command(self) -> str:
        """Return the command that accepts the new findings, and keeps the known ones."""
        new = (name for finding in self.new_findings for name in fingerprints_to_list(finding))
        names = ",".join(dict.fromkeys([*self.listed, *new]))
        return command("resume", self.folder.absolute(), f"--set=findings.known={names}")

    @cached_property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.id not in self.known]

    @cached_property
    def screen_names(self) -> dict[str, str]:
        """Each screen's name by its id. Screens that have the same name are numbered."""
        names, taken = {}, Counter[str]()
        for screen in self.screens.values():
            taken[screen.name] += 1
            number = taken[screen.name]
            names[screen.id] = f"{screen.name} ({number})" if number > 1 else screen.name
        return names

    @cached_property
    def unseen_activities(self) -> list[str]:
        """The activities that the app declares, and that no screen of the map belongs to."""
        return [name for name in self.run.activities if name not in self._seen_activities]

    @cached_property
    def _seen_activities(self) -> set[str]:
        return {screen.activity for screen in self.screens.values()} - {""}

    @property
    def activity_tally(self) -> str:
        """Such as "7 of 9 declared". It is empty if the app's activities are not known."""
        declared = len(self.run.activities)
        return (
            f"{declared - len(self.unseen_activities)} of {declared} declared" if declared else ""
        )

    def screen_of(self, finding: Finding) -> str | None:
        """Return the name of the screen on which a finding showed, if it showed on one."""
        screen = self.screens.get(finding.screen)
        return finding.shown_on or (screen.name if screen else None)

    def picture_of(self, finding: Finding) -> Path:
        """Return the path of its own picture if it has one, and else of its screen's."""
        own = RunFolder(self.folder).picture_of(finding.id)
        return own if own.exists() else RunFolder(self.folder).screenshot(finding.screen)

    def verdict_on(self, finding: Finding) -> str:
        """Return a phrase that says how its replay went, and on what data."""
        if not finding.reproduced:
            return finding.replay or "not replayed yet"
        if finding.on_fresh_data:
            return f"{finding.replay}, on fresh data"
        only = "" if finding.on_fresh_data is None else "but only "
        return f"{finding.replay}, {only}on the data that the run left"

    def command(self, *arguments: object) -> str:
        """Return a tapwalk command for a shell, which need not have tapwalk on its PATH."""
        return command(*arguments)

    def needed_to_replay(self, finding: Finding) -> str:
        """Return a sentence that names the secrets of a finding's flow, or "" if it has none."""
        names = ", ".join(dict.fromkeys(_ENV_KEY.findall(finding.flow)))
        return (
            names and f"Secrets are not stored, so the replay reads {names} from the environment."
        )

    def replay_command(self, finding: Finding, folder: Path | str | None = None) -> str:
        """Return the command that plays a finding's flow with this run's device and settings."""
        run = Path(folder or self.folder.absolute())
        settings = FindingSettings.model_validate(self.run.settings.get("findings", {}))
        fresh = ["--clear-data"] if finding.on_fresh_data and settings.clear_data else []
        flow, device = run / "findings" / f"{finding.id}.toml", self.devices[0].address
        return command("play", flow, "--device", device, "--settings-of", run, *fresh)

    @cached_property
    def unread_languages(self) -> list[str]:
        """The languages in which the guard was strict, because it has no words for them."""
        start = f"{GUARDED}{UNREADABLE}: "
        reasons = (reason for reason in self.items.column("reason") if reason.startswith(start))
        return sorted({reason.removeprefix(start) for reason in reasons})

    @cached_property
    def refused_forms(self) -> dict[Item, str]:
        """The submit of each form that was never accepted, with what stood in its way."""
        sent = [each for each in self.items.where("commits") if each.result and each.is_submit]
        accepted = [
            each for each in sent if not each.refusal and each.result is not Result.NO_CHANGE
        ]
        known = {*((i.screen, i.form) for i in accepted), *(i.part for i in accepted if i.part)}
        made_on = {each.screen for each in self.data.made} - {each.screen for each in accepted}
        refused: dict[object, tuple[Item, str]] = {}
        for item in self.items.where("commits or refusal != ''"):
            is_disabled = item.is_submit and item.reason == DISABLED
            why = item.refusal or (_NEVER_ENABLED if is_disabled else "")
            is_accepted = known & {(item.screen, item.form), item.part} or item.screen in made_on
            if why and not is_accepted:
                refused.setdefault((item.screen, item.form), (item, why))
        return dict(refused.values())

    @cached_property
    def unmatched_values(self) -> list[str]:
        """The keys of `inputs.values` that named no control."""
        given = self.run.settings.get("inputs", {}).get("values", {})
        return [key for key in given if key not in self.run.matched_values]

    @cached_property
    def form_troubles(self) -> list[str]:
        """A sentence for each of `refused_forms` and `unmatched_values`."""
        return [
            *(
                f'"{item.label}" on {self.screen_names[item.screen]} was never accepted: {why}'
                for item, why in self.refused_forms.items()
            ),
            *(f'inputs.values: "{key}" matched no control' for key in self.unmatched_values),
        ]

    @cached_property
    def rule_matches(self) -> dict[str, int]:
        """How many items each of the user's rules matched, so that a zero stands out."""
        matches = Counter(rule for item in self.items.where("rules != '[]'") for rule in item.rules)
        guard = GuardSettings.model_validate(self.run.settings.get("guard", {}))
        return {rule: matches[rule] for rule in rule_names(guard)}

    def reason(self, item: Item | records.Probe) -> str:
        if item.status is Status.PENDING:
            is_live = self.run.outcome is Outcome.RUNNING
            return "not tried yet" if is_live else f"the run stopped first: {self.run.why}"
        return item.reason

    def summary(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return self._shared_summary() | {
            "screens": len(self.screens),
            "transitions": len(self.transitions),
            "elements": {"total": len(self.items)} | {s.value: self.counts[s] for s in Status},
            "probes": {"total": len(self.probes)} | {s.value: self.probe_counts[s] for s in Status},
            "activities": {
                "declared": len(self.run.activities) or None,
                "seen": sorted(self._seen_activities),
                "not_seen": self.unseen_activities,
            },
            "clicks": vars(self.clicks),
            "rules": self.rule_matches,
            "permissions": self.permissions,
            "before": [
                {"flow": login.id, "passed": login.passes, "trouble": trouble_of(login)}
                for login in self.logins
            ],
            "handlers": [
                {"flow": handler.id, "played": handler.plays, "trouble": handler.why or None}
                for handler in self.handlers
            ],
            "setup": [
                {"flow": each.id, "passed": bool(each.passed_on), "trouble": trouble_of_setup(each)}
                for each in self.setups
            ],
            "unmet": self.unmet,
            "unread_languages": self.unread_languages,
            "refused_forms": [
                {"screen": item.screen, "label": item.label, "why": why}
                for item, why in self.refused_forms.items()
            ],
            "unmatched_values": self.unmatched_values,
            "data": self.data.summary(),
            "suspected": self.suspected,
            "too_deep": self.too_deep,
            "remarks": [
                {
                    "check": r.checker,
                    "screen": r.screen,
                    "message": r.message,
                    "bounds": r.bounds or None,
                }
                for r in self.remarks
            ],
        }

    def _shared_summary(self) -> dict[str, Any]:
        return {
            "app": self.run.app,
            "app_version": self.run.app_version,
            "devices": [
                {"address": device.address, "model": device.model, "system": device.system}
                for device in self.devices
            ],
            "run": str(self.folder),
            "outcome": self.run.outcome,
            "why": self.run.why,
            "actions": self.actions,
            "seconds": round(self.run.seconds, 2),
            "outages": self.run.outages,
            "findings": [
                {
                    "kind": finding.kind,
                    "error": finding.error,
                    "screen": self.screen_of(finding),
                    "fingerprint": finding.id,
                    "known": finding.id in self.known,
                    "variants": [
                        {"fingerprint": v.fingerprint, "error": v.error, "trigger": v.trigger}
                        for v in finding.variants
                    ],
                    "count": len(finding.actions),
                    "flow": f"findings/{finding.id}.toml" if finding.flow else None,
                    "reproduced": finding.reproduced,
                    "replay": finding.replay or "not replayed yet",
                    "on_fresh_data": finding.on_fresh_data,
                    "details": f"findings/{finding.id}.md",
                    "steps": finding.steps,
                }
                for finding in self.findings
            ],
        }


@dataclass(frozen=True)
class PlayReport(Report):
    """The report of `tapwalk play`.

    - `play`: the paths of the `flow` and the `csv`, and the `total` number of rows.
    - `rows`: each row that has begun, with its `verdict`, and a `step` and `message` if it failed.
    - `conditionals`: the result of each conditional click.
    """

    TROUBLES = (Verdict.FAILED, Verdict.UNCERTAIN)

    play: records.Play
    rows: list[records.Row]
    conditionals: list[records.PlayedStep]

    @property
    def pending(self) -> range:
        return range(len(self.rows) + 1, self.play.total + 1)

    @property
    def unit(self) -> str:
        """What each row stands for."""
        return "flow" if self.play.is_of_folder else "row"

    def name_of(self, row: records.Row) -> str:
        return row.cells[0] if self.play.is_of_folder else f"row {row.id}"

    def place_of(self, row: records.Row) -> str:
        """Name a row, and say where to find it, such as "row 3 (line 5 of people.csv)"."""
        line = f" (line {row.line} of {Path(self.play.csv).name})" if self.play.csv else ""
        return self.name_of(row) + line

    def rows_of(self, finding: Finding) -> list[records.Row]:
        """Return the rows that set a finding off. A flow that is played once has none to name."""
        numbers = set(finding.actions) if self.play.columns or self.play.csv else set()
        return [row for row in self.rows if row.id in numbers]

    @cached_property
    def troubled_rows(self) -> list[records.Row]:
        return [row for row in self.rows if row.verdict in self.TROUBLES]

    @cached_property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(row.verdict for row in self.rows)

    @property
    def outcome(self) -> str:
        if self.run.outcome is not Outcome.COMPLETE and not self.play.is_barred:
            return self.run.outcome
        has_passed = self.verdicts[Verdict.PASSED] == self.play.total and not self.new_findings
        return "passed" if has_passed else "failed"

    @property
    def why(self) -> str:
        total, passed = self.play.total, self.verdicts[Verdict.PASSED]
        if self.run.outcome is not Outcome.COMPLETE:
            return self.run.why
        if passed < total:
            rows = f"{total - passed:,} of {counted(total, self.unit)}"
            return f"{rows if self.play.columns else 'a step'} did not pass"
        whole = f"every {self.unit if self.play.columns else 'step'} was played to its end"
        return f"{whole}, but there is a new finding" if self.new_findings else whole

    @property
    def exit_status(self) -> int:
        return {"failed": 1, "interrupted": 3}.get(self.outcome, 0)

    def summary(self) -> dict[str, Any]:
        rows = {each.value: self.verdicts[each] for each in (Verdict.PASSED, *self.TROUBLES)}
        return self._shared_summary() | {
            "outcome": self.outcome,
            "flow": self.play.flow,
            "rows": {
                "total": self.play.total,
                **rows,
                "pending": self.play.total - sum(rows.values()),
            },
            "results": [
                {"row": row.id, "result": row.verdict}
                | ({"line": row.line} if self.play.csv and row.message else {})
                | ({"flow": self.name_of(row)} if self.play.is_of_folder else {})
                | ({"step": row.step, "message": row.message} if row.message else {})
                | ({"screenshot": row.picture} if row.picture else {})
                for row in self.rows
            ],
            "conditional_clicks": [
                {"row": s.row, "step": s.number, "clicks": s.clicks, "timed_out": s.timed_out}
                for s in self.conditionals
            ],
        }
