"""A flow with its rows of data, checked from end to end before any device is touched."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tapwalk.drive.extensions import Extensions
from tapwalk.errors import InputError, closest, suggest
from tapwalk.flows.csv_file import CsvFile, DataRow, labels_of, open_csv
from tapwalk.flows.file import FlowError, FlowFile, load_flow
from tapwalk.flows.format import Flow, Upload, Valued
from tapwalk.flows.secrets import Secrets
from tapwalk.flows.suite import Suite, load_suite
from tapwalk.flows.text_entry import is_secret_variable
from tapwalk.flows.variables import REFERENCE, Scope, declared_in, uses_in
from tapwalk.settings.tables import FlowSettings
from tapwalk.store.records import Play
from tapwalk.ui.text import digest


@dataclass(frozen=True)
class PlayJob:
    """A flow and its CSV file, with the column that each step takes. `plan_play` makes one."""

    file: FlowFile
    csv_file: CsvFile | None = None
    columns: dict[int, int] = field(default_factory=dict)  # by the index of the step
    total: int = 1
    variable_columns: dict[str, int] = field(default_factory=dict)
    suite: Suite | None = None  # a folder of flows, each of which is one row. `file` is the first.

    @property
    def files(self) -> list[FlowFile]:
        return list(self.suite.files.values()) if self.suite else [self.file]

    @property
    def taken(self) -> list[int]:
        """The columns that are used: first by steps, and then by variables."""
        return [*self.columns.values(), *self.variable_columns.values()]

    def rows(self) -> Iterator[DataRow]:
        if self.suite:
            return (DataRow(n, 0, [name]) for n, name in enumerate(self.suite.files, start=1))
        return self.csv_file.rows() if self.csv_file else iter([DataRow(1, 0, ())])

    def flow_for(self, row: DataRow) -> Flow:
        return (self.suite.files[row.cells[0]] if self.suite else self.file).flow

    def app(self, secrets: Secrets) -> str | None:
        """Return the app that the flows name. Raises `InputError` if they name several."""
        for file in self.files:
            for use in (use for use in uses_in(file) if use.index is None and use.variable.env):
                if is_secret_variable(use.name) or is_secret_variable(use.variable.env or ""):
                    cause = (
                        f"the app is stored with the run, so it cannot hold the secret {use.name}"
                    )
                    raise FlowError(file.source, None, "app", f"{cause}. Use it in an `open` step")
        named = {
            Scope(file.flow, secrets.given, secrets.of, {}).filled_in(file.flow.app): file.path
            for file in reversed(self.files)
            if file.flow.app
        }
        if len(named) > 1:
            apps = ", ".join(f"{app} in {path.name}" for app, path in named.items())
            raise InputError(f"One play is of one app, and there are {apps}. Give --app or --tag.")
        return next(iter(named), None)

    def record(self) -> Play:
        flow, csv_file = str(self.file.path.resolve()), self.csv_file
        if self.suite:
            folder = str(self.suite.folder.resolve())
            return Play(folder, "", "", digest(*self.suite.files), ("flow",), self.total)
        if csv_file is None:
            return Play(flow, "", "", "", (), self.total)
        names = tuple(csv_file.header[column] for column in self.taken)
        csv = str(csv_file.path.resolve())
        return Play(flow, csv, csv_file.encoding, csv_file.fingerprint(), names, self.total)

    def mapping(self) -> dict[str, Any]:
        """Say where each step's value comes from. No value is shown, as any may be a password."""
        flow, header = self.file.flow, self.csv_file.header if self.csv_file else ()
        steps = []
        for index, step in enumerate(flow.steps):
            column = self.columns.get(index)
            source = None
            if column is not None:
                source = f'column {column + 1}, "{header[column]}"'
            elif isinstance(step, Valued) and step.takes_value:
                source = step.source
            steps.append(
                {
                    "step": index + 1,
                    "what": str(step),
                    "label": step.label,
                    "column": None if column is None else column + 1,
                    "source": source,
                    "in_loop": index + 1 >= flow.loop_start,
                }
            )
        unused = [name for n, name in enumerate(header) if n not in self.taken]
        return {
            "rows": self.total,
            "loop_start": flow.loop_start,
            "steps": [] if self.suite else steps,
            "unused": unused,
            "variables": {name: column + 1 for name, column in self.variable_columns.items()},
            "flows": list(self.suite.files) if self.suite else [],
        }


def plan_play(flow: Path, csv: Path | None, encoding: str, secrets: Secrets) -> PlayJob:
    """Load a flow or a folder of flows, and check that nothing is lacking to play it."""
    job = load_job(flow, csv, encoding, secrets)
    for file in job.files:
        secrets.require(file, {*job.columns, *job.variable_columns})
    return job


def read_job(flow: Path, csv: Path | None, encoding: str, settings: FlowSettings) -> PlayJob:
    """Load a flow or a folder of flows, and check all that needs no secret."""
    if not flow.is_dir():
        job = with_rows(load_flow(flow), csv, encoding)
    elif csv:
        raise InputError(f"{flow}: --csv goes with one flow, and this is a folder.")
    else:
        suite = load_suite(flow, settings)
        job = PlayJob(next(iter(suite.files.values())), total=len(suite.files), suite=suite)
    declared = {name for file in job.files for name, _ in declared_in(file.flow)}
    for name in sorted(set(settings.variables) - declared) if declared else ():
        raise InputError(f"--var {name}: {flow} has no such variable. {suggest(name, declared)}")
    return job


def load_job(flow: Path, csv: Path | None, encoding: str, secrets: Secrets) -> PlayJob:
    """Like `plan_play`, but a variable may still lack its value."""
    job = read_job(flow, csv, encoding, secrets.settings)
    for file in job.files:
        secrets.require_of_steps(file, job.columns)
        for index, step in file.flow.all_steps():
            path = step.file if isinstance(step, Upload) else ""
            if path and not (REFERENCE.search(path) or Path(path).is_file()):
                raise FlowError(file.source, index, "file", f"there is no file {path}")
    return job


def oracles_of(flow: Flow, extensions: Extensions) -> set[str]:
    """Return the oracles that judge a play: the user's own, and the built-in ones that it names."""
    offered = extensions.named("oracles")
    for name in set(flow.oracles).difference(offered):
        hint = (
            f"Did you mean {near}?"
            if (near := closest(name, offered))
            else "Give its file with --plugin."
        )
        raise InputError(f"The flow needs the oracle {name}, and no plugin offers it. {hint}")
    return {name for name, each in offered.items() if not each.is_built_in}.union(flow.oracles)


def with_rows(file: FlowFile, csv: Path | None, encoding: str) -> PlayJob:
    if csv is None:
        return PlayJob(file)
    labels: dict[str, str] = {}
    for name, variable in declared_in(file.flow):
        labels.setdefault(name, variable.label or name)
    csv_file = open_csv(csv, [*labels_of(file.flow.steps).values(), *labels.values()], encoding)
    for index, step in file.flow.all_steps():
        if step is not file.flow.steps[index] and csv_file.columns_for([step]):
            outer = "an if" if file.flow.steps[index].do == "if" else "another"
            cause = (
                f'a step inside {outer} takes no CSV column, and {csv} has one for "{step.label}"'
            )
            raise FlowError(file.source, index, "then", f"{cause}. Use a variable")
    total = sum(1 for _ in csv_file.rows())
    if not total:
        raise InputError(f"{csv}: there is no row below the header on line {csv_file.header_line}.")
    found = {name: csv_file.column_called(label) for name, label in labels.items()}
    of_variables = {name: column for name, column in found.items() if column is not None}
    return PlayJob(file, csv_file, csv_file.columns_for(file.flow.steps), total, of_variables)
