"""Plays a flow over its rows, and saves each row before its first input and after its last."""

from __future__ import annotations

import hashlib
import logging
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Problem
from tapwalk.drive.findings import FindingLog, fault_among
from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.outage import Outage
from tapwalk.drive.progress import Progress, Watcher
from tapwalk.drive.variants import Trigger, trigger_of
from tapwalk.errors import TapwalkError
from tapwalk.flows.csv_file import DataRow
from tapwalk.flows.driver import FlowDriver, FlowListener, StepFailed
from tapwalk.flows.file import flow_text
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Block, Flow, Keypad, Launch, Step, Valued
from tapwalk.flows.format import Run as Subflow
from tapwalk.flows.job import PlayJob, oracles_of
from tapwalk.flows.ledger import catch_up
from tapwalk.flows.lockout import Lockout
from tapwalk.flows.player import Played, Player
from tapwalk.flows.secrets import Secrets, fit_to_store, variables_to_store
from tapwalk.flows.variables import declared_in
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import ExploreSettings, FlowSettings, RecoverySettings
from tapwalk.store.database import Store, StoreError
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import (
    DeviceRecord,
    Dump,
    Finding,
    Frame,
    Outcome,
    PlayedStep,
    Row,
    Run,
    Verdict,
)
from tapwalk.ui import codec
from tapwalk.ui.action import Verb
from tapwalk.ui.identity import identify
from tapwalk.ui.layout import row_of
from tapwalk.ui.snapshot import MASK, Snapshot
from tapwalk.ui.text import one_line

log = logging.getLogger(__name__)

_LONGEST_NAME = 60
_FINDING_LOST = "it was played to its end, and set off a finding that was lost with its host"


@dataclass
class _Taken:
    """A step that a row has played, with its cell, and where it last touched the app."""

    step: Step
    cell: str | None = None
    shown: Snapshot | None = None
    box: tuple[int, ...] = ()


class _Stopped(TapwalkError):
    """The play was asked to stop."""


class RowRunner(FlowListener):
    """Plays a flow over the rows that have no result yet, and never sends a row twice.

    `runs.play` calls `run`. A row is committed as in flight before its first input, so after a kill
    it is marked uncertain and is not played again.
    """

    def __init__(
        self,
        job: PlayJob,
        device: ManagedDevice,
        store: Store,
        folder: RunFolder,
        settings: Settings,
        secrets: Secrets,
        watcher: Watcher,
    ) -> None:
        self._job, self._flow = job, job.file.flow
        self._device = device
        self._store = store
        self._folder = folder
        self._explore = settings[ExploreSettings]
        self._watcher = watcher
        self._driver = FlowDriver(device, settings, self)
        self._player = Player(self._driver, self._flow, secrets)
        self._outage = Outage(settings[RecoverySettings], self._driver.clock)
        self._run = replace(store.only(Run), outcome=Outcome.RUNNING, settings=settings.given())
        self._device_record = store.only(DeviceRecord)
        self._findings = FindingLog(store, device.extensions)
        self._clock_zero = time.monotonic() - self._run.seconds
        if watcher.ledger:
            catch_up(store, watcher.ledger)
        self._unclaimed: dict[int, Row] = {}  # the results that the ledger has yet to hear of
        self._with_findings: set[int] = set()
        self._done = store.query("select coalesce(max(id), 0) from rows")[0][0]
        self._driver.inputs = store.query("select coalesce(sum(inputs), 0) from steps")[0][0]
        most_failures = settings[FlowSettings].failed_logins
        self._lockout = Lockout(store, most_failures, self._driver, self._player)
        self._row: Row | None = None
        self._is_in_flight = False
        self._doing = ""
        self._trigger = Trigger()
        self._screen = Snapshot(None)  # the last that was the app's
        self._begin_flow(self._flow)
        # For a finding's flow: what this row has played, after the steps that lead up to the loop.
        self._trail: deque[_Taken] = deque()

    def run(self) -> tuple[Outcome, str]:
        if unused := self._job.mapping()["unused"]:
            log.warning("No step takes these columns: %s", ", ".join(map(one_line, unused)))
        for row in list(self._store.select(Row, "verdict = ?", Verdict.IN_FLIGHT)):
            log.warning("Row %d is uncertain: %s.", row.id, self._store.put(row.cut_off()).message)
        self._commit()
        try:
            return self._play_rows()
        except StoreError:
            raise
        except TapwalkError as error:
            if self._row and self._is_in_flight:
                self._store.put(self._row.cut_off())
            return Outcome.INTERRUPTED, str(error)
        finally:
            with suppress(StoreError):
                self._commit()

    def _play_rows(self) -> tuple[Outcome, str]:
        is_afresh = True
        for data in islice(self._job.rows(), self._done, None):
            self._lockout.raise_if_stopped()
            if self._job.suite:
                self._begin_flow(self._job.flow_for(data))
            row = self._play_row(data, is_afresh=is_afresh)
            is_afresh = row.verdict is not Verdict.PASSED or self._job.suite is not None
        return Outcome.COMPLETE, "every row has a result"

    def _begin_flow(self, flow: Flow) -> None:
        """Leave nothing of an earlier flow of the folder in force."""
        self._flow = flow
        self._device.judge.start_afresh(oracles_of(flow, self._device.extensions))
        for verb in reversed(list(self._device.conditions)):
            self._driver.retrying(partial(self._device.undo, verb))
            self._driver.forget()

    def _play_row(self, data: DataRow, *, is_afresh: bool) -> Row:
        began = time.monotonic()
        first = 0 if is_afresh else self._flow.loop_start - 1
        is_after_trouble = is_afresh and self._done > 0
        last_row, last_trail = self._row, self._trail.copy()
        self._row = row = Row(data.number, data.line, cells=self._cells(data))
        self._lockout.begin_row()
        columns = self._job.variable_columns
        cells = {name: data.cells[n] for name, n in columns.items()}
        self._player.begin(self._flow, None if self._job.suite else cells)
        while len(self._trail) > first:
            self._trail.pop()
        results = []
        for number, played in self._steps(data, first, is_afresh, is_after_trouble):
            results.append(played)
            if played.verdict in (Verdict.FAILED, Verdict.UNCERTAIN):
                message = f"{played.what}: {played.note}"
                row = replace(row, verdict=played.verdict, step=number, message=message)
                break
        else:
            row = replace(row, verdict=Verdict.PASSED)
        fault = fault_among(self._driver.problems)
        if fault and last_row and not (is_afresh or self._is_in_flight):
            # This row has sent nothing yet, so that is the late effect of the one before.
            message = f"just after it, the app failed: {fault.error}"
            self._note_problems(last_row, last_trail)
            self._put_result(replace(last_row, verdict=Verdict.FAILED, message=message))
            return self._play_row(data, is_afresh=True)
        self._lockout.end_row(has_passed=row.verdict is Verdict.PASSED)
        if row.verdict is not Verdict.PASSED:
            row = replace(row, picture=self._picture_of_failure())
            place = f"Row {row.id}, step" if self._job.csv_file else "Step"
            place = f"{data.cells[0]}, step" if self._job.suite else place
            log.warning("%s %d %s. %s", place, row.step, row.verdict, row.message)
        self._note_problems(row, self._trail)
        for played in results:
            self._store.put(played)
        row = replace(row, seconds=time.monotonic() - began, cells=self._cells(data))
        self._row = self._put_result(row)
        self._done, self._is_in_flight = row.id, False
        self._commit()
        self._device.extensions.tell()
        self._report_progress()
        return row

    def _put_result(self, row: Row) -> Row:
        if self._watcher.ledger:
            # A ledger has no place for a picture or a finding, and must not pass for want of one.
            is_in_doubt = row.verdict is Verdict.PASSED and row.id in self._with_findings
            doubted = replace(row, verdict=Verdict.UNCERTAIN, message=_FINDING_LOST)
            self._unclaimed[row.id] = replace(doubted if is_in_doubt else row, picture="")
        return self._store.put(row)

    def _steps(
        self, data: DataRow, first: int, is_afresh: bool, is_after_trouble: bool
    ) -> Iterator[tuple[int, PlayedStep]]:
        steps = self._flow.steps
        for index in range(first, len(steps)):
            step, column = steps[index], self._job.columns.get(index)
            cell = None if column is None else data.cells[column]
            began, inputs = time.monotonic(), self._driver.inputs
            self._doing = f"row {data.number}, step {index + 1}"
            self._trail.append(_Taken(step, cell))
            try:
                if index == first:
                    self._driver.rest()
                if index == 0 and is_afresh:
                    self._prepare(step, is_after_trouble)
                played = self._lockout.play(step, cell)
                if index + 1 == len(steps) and played.verdict is not Verdict.FAILED:
                    self._driver.look_for_late_crash()  # or the next row would be blamed
            except StepFailed as failure:
                played = Played(Verdict.FAILED, str(failure))
            except DeviceError as error:
                played = Played(Verdict.UNCERTAIN, f"its input may or may not have landed. {error}")
            log.info("%s, %s: %s %s", self._doing, step, played.verdict, played.note)
            clicks = played.clicks
            yield (
                index + 1,
                PlayedStep(
                    row=data.number,
                    number=index + 1,
                    what=str(step),
                    verdict=played.verdict,
                    note=played.note,
                    seconds=time.monotonic() - began,
                    inputs=self._driver.inputs - inputs,
                    clicks=clicks.clicks if clicks else None,
                    timed_out=clicks.timed_out if clicks else None,
                ),
            )

    def _prepare(self, first: Step, is_after_trouble: bool) -> None:
        """Bring the app up for a flow that has no launch step, unless its first target shows."""
        if self._explore.clear_data and not self._done:
            self._driver.command(Verb.CLEAR)
        with suppress(StepFailed):
            self._driver.look()
        if self._done:  # any problem so far was caused by the row before
            self._note_problems(Row(self._done, 0), list(map(_Taken, self._flow.steps)))
        while isinstance(first, Subflow):
            first = first.then[0]
        if isinstance(first, Launch) or first.do == "clear_data" or not self._device.info.app:
            return
        actions = self._player.actions
        is_ready = first.on and actions.waiter.now(first.on, Want.CONTROL, by_sight=False)
        if is_after_trouble and not is_ready:
            actions.launch(restart=True)
        elif not (self._driver.screen.in_app or is_ready):
            actions.launch(restart=False)

    def _cells(self, data: DataRow) -> tuple[str, ...]:
        """Return a row's cells, masked unless their step has been seen to type no secret."""
        if self._job.suite:
            return tuple(data.cells)
        steps, public, mask = self._flow.steps, self._player.public, self._device.masker.mask_text
        proven = {name for name, variable in declared_in(self._flow) if id(variable) in public}
        are_public = [id(steps[index]) in public for index in self._job.columns]
        are_public += [name in proven for name in self._job.variable_columns]
        cells = (data.cells[column] for column in self._job.taken)
        return tuple(
            mask(cell) if is_public else cell and MASK
            for cell, is_public in zip(cells, are_public, strict=True)
        )

    def keep_picture(self, name: str) -> None:
        assert self._row is not None
        if not self._explore.screenshots:
            return
        self._driver.look()
        if not (picture := self._driver.retrying(self._device.screenshot)):
            raise StepFailed("the device gave no screenshot, as happens on a secure screen")
        plain = re.sub(r"[^\w-]+", "-", self._device.masker.mask_text(name))[:_LONGEST_NAME]
        stem = f"{plain}-{self._row.id}" if self._job.total > 1 else plain
        self._folder.write(self._folder.screenshot(stem), picture)

    def _picture_of_failure(self) -> str:
        shown = self._driver.last_seen
        if fault_among(self._driver.problems) and not (shown and shown.in_app):
            return ""  # the app has gone, and its finding has the screens before that
        with suppress(DeviceError):
            if self._explore.screenshots and (picture := self._device.screenshot()):
                path = self._folder.screenshot(hashlib.sha256(picture).hexdigest()[:12])
                self._folder.write(path, picture)
                return str(path.relative_to(self._folder.path))
        return ""

    def _note_problems(self, row: Row, played: Iterable[_Taken]) -> None:
        """Record the app's problems against a row. `played` holds its steps and their cells."""
        for problem in self._driver.take_problems():
            self._with_findings.add(row.id)
            with_flow = partial(self._with_flow, row, played)
            # A play is its own replay, so what its oracles report counts at once.
            counting = replace(problem, oracle="")
            self._findings.add(counting, row.id, self._trigger, self._screen_name, with_flow)

    def _with_flow(self, row: Row, played: Iterable[_Taken], finding: Finding) -> Finding:
        if finding.flow:
            return finding
        taken = list(played)
        if not isinstance(taken[0].step, Launch):
            taken.insert(0, _Taken(Launch(do="launch")))
        steps = [fit_to_store(each.step, self._player.public, each.cell) for each in taken]
        variables = variables_to_store(self._flow.variables, self._player.public)
        stored = self._flow.model_copy(update={"variables": variables or None}).written()
        top = {k: v for k, v in stored.items() if k not in ("step", "loop_start", "tags")}
        return replace(
            finding,
            screen=row.picture.rpartition("/")[2].removesuffix(".jpg"),
            steps=tuple(str(step)[:1].upper() + str(step)[1:] for step in steps),
            flow=flow_text(top | {"app": self._run.app}, steps, f"Reproduces: {finding.error}"),
            replay="not replayed: that would send its row again",
            frames=tuple(self._frame(f"{finding.id}-{n}", each) for n, each in enumerate(taken)),
        )

    def _frame(self, name: str, taken: _Taken) -> Frame:
        """Keep the step's tree. A screenshot before each step would slow every row."""
        if taken.shown is None or not self._explore.screenshots:
            return Frame()
        masked = self._device.masker.mask_snapshot(taken.shown)  # of what is a secret by now, too
        self._store.put(Dump(name, name, codec.pack(masked)))
        # Where a step taps can give away a secret: a digit of a keypad, or an option that it chose.
        step = taken.step
        chooses = isinstance(step, Valued) and step.takes_value and step.do != "type"
        is_telling = isinstance(step, Block | Keypad) or (
            chooses and id(step) not in self._player.public
        )
        return Frame(name, box=() if is_telling else taken.box)

    def _commit(self) -> None:
        self._run = self._store.put(replace(self._run, seconds=time.monotonic() - self._clock_zero))
        self._store.put(replace(self._device_record, bookmark=self._device.bookmark()))
        self._store.commit()

    def _report_progress(self) -> None:
        self._watcher.on_progress(
            Progress(
                app=self._run.app,
                screen=self._doing,
                actions=self._driver.inputs,
                screens=0,
                settled=self._done,
                total=self._job.total,
                findings=len(self._findings.by_id),
                seconds=time.monotonic() - self._clock_zero,
                unit="rows",
            )
        )

    def before(self, checked: CheckedInput, label: str) -> None:
        self.on_tick()
        verb, node = checked.action.verb, checked.action.node
        stable_id, is_row = (node.stable_id, bool(row_of(node))) if node else ("", False)
        label = self._device.masker.mask_text(label)
        self._trigger = trigger_of(verb, label, stable_id, self._screen_name, is_row=is_row)
        shown, taken = self._driver.last_seen, self._trail[-1]
        if shown and shown.in_app and node:
            taken.shown, taken.box = shown, tuple(node.bounds)
        if self._is_in_flight or checked.action.verb.is_repeatable:
            return
        assert self._row is not None
        if self._watcher.ledger:
            self._watcher.ledger.claim(self._row, list(self._unclaimed.values()))
            self._unclaimed.clear()
        self._is_in_flight = True
        self._store.put(self._row)
        self._commit()

    def after(self, snapshot: Snapshot) -> None:
        self._outage.end()
        self._device.judge.take_remarks()  # a play has no place for them
        if snapshot.in_app:
            self._screen = snapshot

    @property
    def _has_rows(self) -> bool:
        return bool(self._job.csv_file or self._job.suite)

    @property
    def _screen_name(self) -> str:
        return identify(self._screen).name if self._screen.in_app else ""

    def on_tick(self) -> None:
        # A row that has begun is played to its end, since it cannot be resumed. So is a lone flow
        # on a worker, which is also stopped when its host is only being restarted.
        must_end = self._is_in_flight and (self._has_rows or self._watcher.ledger)
        if self._watcher.stop.is_set() and not must_end:
            raise _Stopped("it was asked to stop")
        self._report_progress()

    def wait_out(self, error: DeviceError) -> list[Problem]:
        if not self._outage.is_on:
            self._run = replace(self._run, outages=self._run.outages + 1)
        self.on_tick()
        return self._outage.wait_out(error, self._device)
