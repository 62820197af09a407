"""Fetches the values of steps, and keeps the secret ones out of what is stored."""

from __future__ import annotations

import os
import re
import signal
import subprocess
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from io import StringIO
from pathlib import Path

from dotenv.parser import parse_stream

from tapwalk.drive.masking import Masker
from tapwalk.errors import InputError
from tapwalk.flows.driver import StepFailed
from tapwalk.flows.file import FlowError, FlowFile, load_flow
from tapwalk.flows.format import BaseStep, Block, Run, Valued, Variable, Variables
from tapwalk.flows.variables import REFERENCE, Use, escaped, is_named_as_secret, uses_in
from tapwalk.settings.loader import Settings, read_text_file
from tapwalk.settings.tables import ExploreSettings, FlowSettings, PrivacySettings
from tapwalk.ui.text import words

_DOUBTFUL_COMMENT = re.compile(r"""\s*(?![\s'"])[^#]*\s#\S""")


class Secrets:
    """Reads secrets from the environment, the `--secrets` file or a command, and owns the `Masker`.

    Call `require` for each flow before a device is opened, so that a missing secret fails early.
    """

    def __init__(self, settings: Settings) -> None:
        self.masker = Masker(settings[PrivacySettings])
        self.settings = settings[FlowSettings]
        chosen = settings[ExploreSettings]
        self._logins = (*chosen.before, *chosen.handlers, *chosen.setup)

    @property
    def given(self) -> Mapping[str, str]:
        """The values that `--var` gives to the variables of flows."""
        return self.settings.variables

    def require(self, file: FlowFile, has_column: Container[int | str] = ()) -> None:
        """Check that every step and variable has its value, and mask the secret ones from now on.

        `has_column` holds the index of each step and the name of each variable that a CSV gives.
        """
        for use in self.lacking(file, has_column):
            how = f"Give it with --var {use.name}=VALUE, or in a CSV column"
            lack = self._lack(use.variable.env) if use.variable.env else how
            raise FlowError(file.source, use.index, "", f"{use.name} has no value: {lack}")
        self.require_of_steps(file, has_column)

    def lacking(self, file: FlowFile, has_column: Container[int | str]) -> list[Use]:
        """Return the uses of variables that nothing gives a value."""
        lacking = []
        for use in uses_in(file):
            is_named_so = is_named_as_secret(use.name, use.variable)
            if use.name in self.given and (use.variable.env or is_named_so):
                cause = f"--var is stored with the run, so it cannot give the secret {use.name}"
                raise FlowError(file.source, use.index, "", f'{cause}. Use env = "NAME"')
            is_given = use.name in has_column or use.name in self.given
            if not (is_given or use.variable.value is not None or self._has(use.variable.env)):
                lacking.append(use)
        return lacking

    def of(self, env: str) -> str:
        """Return the secret in an environment variable, and mask it from now on."""
        secret = self.value_of(Valued(do="type", env=env))
        self.masker.keep_secret(secret, for_good=True)
        return secret

    def _has(self, env: str | None) -> bool:
        return bool(env and self._variables().get(env) and self.of(env))

    def require_of_steps(self, file: FlowFile, has_column: Container[int | str]) -> None:
        variables = cache(self._variables)
        for index, step in _in_need(file, has_column):
            if not step.has_value:
                cause = f'no CSV column is left for "{step.label}", and the step has no value'
                raise FlowError(file.source, index, "label", cause)
            if self.with_source(step).env:
                # CI services hand over a secret that was never defined as an empty one.
                if not (secret := variables().get(step.env or "")):
                    raise FlowError(file.source, index, "env", self._lack(step.env))
                self.masker.keep_secret(secret, for_good=True)

    def with_source(self, step: Valued) -> Valued:
        """Use a login's command for a variable that is not set.

        A finding's flow names a variable where the login had a command, since a command can hold a
        key.
        """
        command = step.env and self._commands.get(step.env)
        with suppress(InputError):
            if command and not self._variables().get(step.env or ""):
                return step.model_copy(update={"env": None, "command": command})
        return step

    @cached_property
    def _commands(self) -> dict[str, str | Sequence[str]]:
        commands: dict[str, str | Sequence[str]] = {}
        for path in self._logins:
            with suppress(InputError):  # as on another machine, where the variable must do
                for _, step in _in_need(load_flow(Path(path)), ()):
                    if step.command:
                        commands[_variable_of(step)] = step.command
        return commands

    def value_of(self, step: Valued) -> str:
        """Return a step's value. A secret is fetched each time, as it may be good only once."""
        if not step.is_secret:
            return step.value or ""
        try:
            variables = self._variables()
        except InputError as error:
            raise StepFailed(str(error)) from None
        if step.command:
            return _output_of(step.command, variables, self.settings.command_timeout_s)
        if not (secret := variables.get(step.env or "")):
            raise StepFailed(self._lack(step.env))
        return secret

    def named(self, name: str) -> str:
        if not (secret := self._variables().get(name)):
            raise InputError(self._lack(name))
        return secret

    def _variables(self) -> dict[str, str]:
        file = self.settings.secrets
        return {**os.environ, **(_read_secrets(Path(file)) if file else {})}

    def _lack(self, name: str | None) -> str:
        lack = f"the environment variable {name} is not set, or is empty"
        return (
            f"{lack}, and {file} has no value for it" if (file := self.settings.secrets) else lack
        )


def read_secret(settings: Settings, name: str) -> str:
    """Return a variable of the `--secrets` file or the environment. Raises `InputError`."""
    return Secrets(settings).named(name)


def _read_secrets(path: Path) -> dict[str, str]:
    secrets = {}
    for line in parse_stream(StringIO(read_text_file(path))):
        written = line.original.string.lstrip()
        number = line.original.line + line.original.string.count("\n", 0, -len(written))
        if line.error or (line.key and line.value is None):
            raise InputError(f"{path}: line {number}: write it as NAME=value")
        if line.key and _DOUBTFUL_COMMENT.match(written.partition("=")[2]):
            raise InputError(
                f"{path}: line {number}: its # may be part of the value, or begin a comment. "
                "Put the value in single quotes, or a space after the #"
            )
        if line.key:
            secrets[line.key] = line.value or ""
    return secrets


def run_command(
    command: str | Sequence[str], variables: Mapping[str, str], timeout: float
) -> bytes:
    """Run a user's command. No message quotes it or its output, as either can hold a secret."""
    try:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "it holds a NUL character")
        raise StepFailed(f"its command could not be started: {cause}") from None
    with process:
        try:
            printed, _ = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise StepFailed(
                f"its command gave no answer in {timeout:g} s (flows.command_timeout_s)"
            ) from None
    if process.returncode:
        raise StepFailed(f"its command failed with status {process.returncode}")
    return printed


def _output_of(command: str | Sequence[str], variables: Mapping[str, str], timeout: float) -> str:
    lines = run_command(command, variables, timeout).decode(errors="replace").strip().splitlines()
    if len(lines) != 1:
        raise StepFailed(f"its command printed {len(lines)} lines, and must print the secret alone")
    return lines[0]


def _in_need(file: FlowFile, has_column: Container[int | str]) -> Iterator[tuple[int, Valued]]:
    for index, step in file.flow.all_steps():
        if isinstance(step, Valued) and step.takes_value and index not in has_column:
            yield index, step


def fit_to_store(step: BaseStep, public: Mapping[int, str], cell: str | None = None) -> BaseStep:
    """Return a step that is safe to store, and that needs no other flow.

    Its value is written in if it is known to be no secret, and is otherwise read from a variable.
    `public` holds the values that are known to be so, by the id() of their step or variable.
    """
    if isinstance(step, Block):
        changes: dict[str, object] = {"then": tuple(fit_to_store(s, public) for s in step.then)}
        if isinstance(step, Run):
            tables = {"given": step.given, "variables": step.variables}
            changes |= {key: variables_to_store(v, public) for key, v in tables.items() if v}
            changes["flow"] = None
        return step.model_copy(update=changes)
    if isinstance(step, Valued) and cell is None and REFERENCE.fullmatch(step.value or ""):
        return step
    if not (isinstance(step, Valued) and step.takes_value) or (step.env and cell is None):
        return step
    bare = {"value": None, "env": None, "command": None}  # a command can hold a key
    if id(step) in public or (step.value if cell is None else cell) == "":
        return step if cell is None else step.model_copy(update=bare | {"value": cell})
    return step.model_copy(update=bare | {"env": _variable_of(step)})


def variables_to_store(variables: Variables, public: Mapping[int, str]) -> Variables:
    def stored(name: str, variable: Variable) -> Variable:
        if REFERENCE.fullmatch(variable.value or ""):
            return variable
        if id(variable) in public:
            return Variable(value=escaped(public[id(variable)]))
        return Variable(env=variable.env or variable_for(name))

    return {name: stored(name, variable) for name, variable in variables.items()}


def _variable_of(step: Valued) -> str:
    return step.env or variable_for(step.label or (step.on.name if step.on else ""))


def variable_for(name: str) -> str:
    """Return the environment variable that a secret with this name is taken from."""
    return re.sub(r"\W+", "_", words(name), flags=re.ASCII).strip("_0123456789").upper() or "SECRET"
