"""Where a step's value comes from, and keeping the secret ones out of what is stored."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator

from tapwalk.drive.veil import Veil
from tapwalk.flows.file import FlowError, FlowFile
from tapwalk.flows.format import BaseStep, If, Valued
from tapwalk.flows.stage import StepFailed
from tapwalk.ui.text import words


class Secrets:
    def __init__(self, veil: Veil) -> None:
        self.veil = veil

    def require(self, file: FlowFile, has_column: Container[int] = ()) -> None:
        """Check that every step has its value, and mask the secret ones from now on."""
        for index, step in _in_need(file, has_column):
            if not step.has_value:
                cause = f'no CSV column is left for "{step.label}", and the step has no value'
                raise FlowError(file.source, index, "label", cause)
            if step.env:
                # CI services hand over a secret that was never defined as an empty one.
                if not (secret := self._look_up(step.env)):
                    cause = f"the environment variable {step.env} is not set, or is empty"
                    raise FlowError(file.source, index, "env", cause)
                self.veil.keep_secret(secret, for_good=True)

    def value_of(self, step: Valued) -> str:
        value = self._look_up(step.env) if step.env else step.value
        if value is None:
            raise StepFailed(f"the environment variable {step.env} is not set")
        return value

    def _look_up(self, name: str) -> str | None:
        return os.environ.get(name)


def _in_need(file: FlowFile, has_column: Container[int]) -> Iterator[tuple[int, Valued]]:
    for index, step in file.flow.all_steps():
        if isinstance(step, Valued) and step.takes_value and index not in has_column:
            yield index, step


def fit_to_store(step: BaseStep, public: Container[int], cell: str | None = None) -> BaseStep:
    """The step with its value written in or, unless that is known to be no secret, asked for."""
    if isinstance(step, If):
        return step.model_copy(update={"then": tuple(fit_to_store(s, public) for s in step.then)})
    if not (isinstance(step, Valued) and step.takes_value) or (step.is_secret and cell is None):
        return step
    if id(step) in public:
        return step if cell is None else step.model_copy(update={"value": cell, "env": None})
    name = step.label or (step.on.name if step.on else "")
    return step.model_copy(update={"value": None, "env": step.env or variable_for(name)})


def variable_for(name: str) -> str:
    """The environment variable that a secret with this name is taken from."""
    return re.sub(r"\W+", "_", words(name), flags=re.ASCII).strip("_0123456789").upper() or "SECRET"
