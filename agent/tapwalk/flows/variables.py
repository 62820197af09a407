"""The variables of a flow: which are in scope, where their values come from, and using them."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import regex

from tapwalk.errors import suggest
from tapwalk.flows.driver import StepFailed
from tapwalk.flows.file import FlowError, FlowFile
from tapwalk.flows.format import VARIABLE_NAME, Block, Copy, Flow, Run, Step, Variable
from tapwalk.flows.target import NAMES, Part
from tapwalk.flows.text_entry import is_secret_variable

P = TypeVar("P", bound=Part)

REFERENCE = re.compile(rf"\$(\${{0,9}})\{{({VARIABLE_NAME})\}}")  # $${x} stands for the text ${x}
_WITH_REFERENCES = (*NAMES, "row", "value", "screen", "name", "file", "terms")


def has_variables(flow: Flow) -> bool:
    """In a flow that has none, `${x}` is plain text."""
    steps = (step for _, step in flow.all_steps())
    return bool(flow.variables) or any(
        isinstance(step, Copy) or (isinstance(step, Run) and (step.given or step.variables))
        for step in steps
    )


def declared_in(flow: Flow) -> Iterator[tuple[str, Variable]]:
    """Yield the variables that a CSV column or `--var` can give, also those of subflows."""
    yield from flow.variables.items()
    for _, step in flow.all_steps():
        yield from step.variables.items() if isinstance(step, Run) else ()


def substituted(part: P, value_of: Callable[[str], str]) -> P:
    """Return a step or a target with each reference replaced. Inner steps are left alone."""

    def replaced(key: str, given: Any) -> Any:
        if isinstance(given, Part):
            return substituted(given, value_of)
        if isinstance(given, tuple) and key != "then":
            return tuple(replaced(key, each) for each in given)
        if isinstance(given, str) and key in _WITH_REFERENCES:
            is_pattern = key.endswith("pattern")
            return filled_in(
                given, (lambda n: regex.escape(value_of(n))) if is_pattern else value_of
            )
        return given

    keys = part.model_fields_set
    return part.model_copy(update={key: replaced(key, getattr(part, key)) for key in keys})


def filled_in(text: str, value_of: Callable[[str], str]) -> str:
    return REFERENCE.sub(lambda found: found[0][1:] if found[1] else value_of(found[2]), text)


def is_named_as_secret(name: str, variable: Variable) -> bool:
    return is_secret_variable(name) or is_secret_variable(variable.label or "")


def escaped(text: str) -> str:
    """Return a text that `filled_in` turns back into this one."""
    return REFERENCE.sub(r"$\g<0>", text)


@dataclass(frozen=True, slots=True)
class Use:
    """A reference to a variable, in the step with this `index` or else in the flow's `app`."""

    index: int | None
    name: str
    variable: Variable


def uses_in(file: FlowFile) -> list[Use]:
    """Return every use of a declared variable. Raises `FlowError` for an unknown name."""
    flow, uses = file.flow, list[Use]()
    copied = {step.into for _, step in flow.all_steps() if isinstance(step, Copy)}

    def note(index: int | None, scope: Mapping[str, Variable], name: str) -> str:
        if name in scope:
            uses.append(Use(index, name, variable := scope[name]))
            # Its own value may refer to those that stand before it.
            others = dict(list(scope.items())[: list(scope).index(name)])
            filled_in(variable.value or "", partial(note, index, others))
        elif name not in copied:
            hint = suggest(name, [*scope, *copied]) if scope or copied else ""
            cause = (
                f"there is no variable called {name}. {hint} For plain text, write $${{{name}}}."
            )
            raise FlowError(file.source, index, "", cause)
        return ""

    def walk(index: int, step: Step, scope: Mapping[str, Variable]) -> None:
        substituted(step, partial(note, index, scope))
        if isinstance(step, Run):
            for name, given in step.given.items():
                filled_in(given.value or "", partial(note, index, scope))
                uses.extend([Use(index, name, given)] if given.value is None else [])
            passed = dict.fromkeys(step.given, Variable(value=""))
            defaults = {name: each for name, each in step.variables.items() if name not in scope}
            scope = {**scope, **passed, **{n: v for n, v in defaults.items() if n not in passed}}
        for inner in step.then if isinstance(step, Block) else ():
            walk(index, inner, scope)

    if has_variables(flow):
        filled_in(flow.app or "", partial(note, None, flow.variables))
        for index, step in enumerate(flow.steps):
            walk(index, step, flow.variables)
    return uses


@dataclass(frozen=True, slots=True)
class Binding:
    """The value of a variable. It is None if nothing gives one."""

    value: str | None
    variable: Variable | None = None
    is_secret: bool = False  # going by its name, or by that of a variable in its value


class Scope:
    """The values of the variables while a flow is played.

    `outside` holds what the CSV row and `--var` give, and `copied` what `copy` steps have read.
    `secret` reads an environment variable.
    """

    def __init__(
        self,
        flow: Flow,
        outside: Mapping[str, str],
        secret: Callable[[str], str],
        copied: Mapping[str, str],
    ) -> None:
        self._is_in_use = has_variables(flow)
        self._outside = outside
        self._secret = secret
        self._copied = copied
        self._bindings = ChainMap[str, Binding]()
        self._declare(flow.variables.items())

    def bound(self, part: P, used: list[Binding]) -> P:
        """Return a step with its variables replaced, and add those to `used`."""
        return substituted(part, partial(self._value_of, used)) if self._is_in_use else part

    def filled_in(self, text: str) -> str:
        return filled_in(text, partial(self._value_of, [])) if self._is_in_use else text

    @contextmanager
    def inside(self, step: Run) -> Iterator[None]:
        passed = {name: self._binding(name, given) for name, given in step.given.items()}
        self._bindings = self._bindings.new_child(passed)
        try:
            self._declare(each for each in step.variables.items() if each[0] not in self._bindings)
            yield
        finally:
            self._bindings = self._bindings.parents

    def _declare(self, variables: Iterable[tuple[str, Variable]]) -> None:
        for name, variable in variables:
            self._bindings[name] = self._binding(name, variable, self._outside.get(name))

    def _binding(self, name: str, variable: Variable, value: str | None = None) -> Binding:
        used: list[Binding] = []
        with suppress(StepFailed):  # which matters only if it is used
            if value is None and variable.env:
                value = self._secret(variable.env)
            elif value is None:
                value = variable.value and filled_in(variable.value, partial(self._value_of, used))
        is_named_so = is_named_as_secret(name, variable)
        return Binding(value, variable, is_named_so or any(each.is_secret for each in used))

    def _value_of(self, used: list[Binding], name: str) -> str:
        binding = Binding(self._copied[name]) if name in self._copied else self._bindings.get(name)
        if binding is None or binding.value is None:
            raise StepFailed(f"the variable {name} has no value yet")
        used.append(binding)
        return binding.value
