"""The first rows of a CSV file, so that a wrong column or encoding shows before a play."""

from __future__ import annotations

import codecs
from itertools import islice
from pathlib import Path

from tapwalk.flows.format import Valued
from tapwalk.flows.job import PlayJob
from tapwalk.flows.text_entry import is_secret_variable, names_a_secret
from tapwalk.flows.variables import declared_in, uses_in
from tapwalk.ui.snapshot import MASK

ROWS_SHOWN = 3
_BYTES_CHECKED = 2**20


def first_cells(plan: PlayJob) -> dict[int, list[str]]:
    """Return the first cells of each column that is taken, by its number. Secrets are masked."""
    rows, secret = list(islice(plan.rows(), ROWS_SHOWN)), _secret_columns(plan)
    return {
        column + 1: [MASK if column in secret else row.cells[column] for row in rows]
        for column in plan.taken
    }


def is_misread(path: Path, encoding: str) -> bool:
    """Whether the file is UTF-8, and this encoding would turn its letters into others.

    Text in another encoding is hardly ever valid UTF-8, unless it is plain ASCII.
    """
    with path.open("rb") as file:
        start = file.read(_BYTES_CHECKED)
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeError:
        return False
    return encoding != "utf-8" and not start.isascii()


def _secret_columns(plan: PlayJob) -> set[int]:
    flow = plan.file.flow

    def takes_a_secret(index: int) -> bool:
        step = flow.steps[index]
        is_marked = step.do == "keypad" or (isinstance(step, Valued) and step.is_secret)
        names = [step.label or "", step.on.name if step.on else "", step.on.id if step.on else ""]
        return is_marked or any(is_secret_variable(name) for name in filter(None, names))

    variables = {
        name
        for name, variable in declared_in(flow)
        if variable.env or is_secret_variable(name) or names_a_secret(variable.label or "")
    }
    uses = uses_in(plan.file)
    variables |= {use.name for use in uses if use.index is not None and takes_a_secret(use.index)}
    of_steps = {column for index, column in plan.columns.items() if takes_a_secret(index)}
    return of_steps | {plan.variable_columns[n] for n in variables & plan.variable_columns.keys()}
