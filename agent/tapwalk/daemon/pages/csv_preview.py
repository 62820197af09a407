"""The first rows of a CSV file, so that a wrong column or encoding shows before a play."""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from tapwalk.flows.format import Flow, Run, Step, Valued
from tapwalk.flows.job import PlayJob
from tapwalk.flows.text_entry import is_secret_variable
from tapwalk.flows.variables import REFERENCE, declared_in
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
    flow, secret = plan.file.flow, _secret_variables(plan.file.flow)
    of_steps = {column for at, column in plan.columns.items() if _takes_a_secret(flow.steps[at])}
    return of_steps | {column for name, column in plan.variable_columns.items() if name in secret}


def _takes_a_secret(step: Step) -> bool:
    is_marked = step.do == "keypad" or (isinstance(step, Valued) and step.is_secret)
    names = [step.label, *((step.on.name, step.on.id) if step.on else ())]
    return is_marked or any(map(is_secret_variable, filter(None, names)))


def _secret_variables(flow: Flow) -> set[str]:
    """Return those that are secrets, or that become a part of one in any block or subflow."""
    steps = [step for _, step in flow.all_steps()]
    passed = [each for step in steps if isinstance(step, Run) for each in step.given.items()]
    variables = [*declared_in(flow), *passed]
    found = _used_in(s.value for s in steps if isinstance(s, Valued) and _takes_a_secret(s))
    found |= {
        name
        for name, variable in variables
        if variable.env or is_secret_variable(name) or is_secret_variable(variable.label or "")
    }
    while more := _used_in(each.value for name, each in variables if name in found) - found:
        found |= more
    return found


def _used_in(texts: Iterable[str | None]) -> set[str]:
    return {found[2] for text in texts for found in REFERENCE.finditer(text or "")}
