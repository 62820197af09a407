"""A flow with its rows of data, checked from end to end before any device is touched."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tapwalk.drive.extensions import Extensions
from tapwalk.errors import InputError, closest
from tapwalk.flows.csv_file import CsvFile, DataRow, labels_of, open_csv
from tapwalk.flows.file import FlowError, FlowFile, load_flow
from tapwalk.flows.format import Flow, Valued
from tapwalk.flows.secrets import Secrets
from tapwalk.store.records import Play


@dataclass(frozen=True)
class PlayJob:
    """A flow and its CSV file, with the column that each step takes. `plan_play` makes one."""

    file: FlowFile
    csv_file: CsvFile | None = None
    columns: dict[int, int] = field(default_factory=dict)  # by the index of the step
    total: int = 1

    def rows(self) -> Iterator[DataRow]:
        return self.csv_file.rows() if self.csv_file else iter([DataRow(1, 0, ())])

    def record(self) -> Play:
        flow, csv_file = str(self.file.path.resolve()), self.csv_file
        if csv_file is None:
            return Play(flow, "", "", "", (), self.total)
        names = tuple(csv_file.header[column] for column in self.columns.values())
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
        unused = [name for n, name in enumerate(header) if n not in self.columns.values()]
        return {"rows": self.total, "loop_start": flow.loop_start, "steps": steps, "unused": unused}


def plan_play(flow: Path, csv: Path | None, encoding: str, secrets: Secrets) -> PlayJob:
    job = with_rows(load_flow(flow), csv, encoding)
    secrets.require(job.file, job.columns)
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
    csv_file = open_csv(csv, labels_of(file.flow.steps).values(), encoding)
    for index, step in file.flow.all_steps():
        if step is not file.flow.steps[index] and csv_file.columns_for([step]):
            cause = f'a step inside an if takes no CSV column, and {csv} has one for "{step.label}"'
            raise FlowError(file.source, index, "then", cause)
    total = sum(1 for _ in csv_file.rows())
    if not total:
        raise InputError(f"{csv}: there is no row below the header on line {csv_file.header_line}.")
    return PlayJob(file, csv_file, csv_file.columns_for(file.flow.steps), total)
