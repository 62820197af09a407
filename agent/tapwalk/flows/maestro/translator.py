"""Translates a list of commands, with those that hold others: runFlow, retry and repeat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from tapwalk.flows.file import step_from
from tapwalk.flows.format import DEEPEST
from tapwalk.flows.maestro.commands import RULES, UNSUPPORTED
from tapwalk.flows.maestro.context import OPTIONAL_TIMEOUT_S, Command, Context
from tapwalk.flows.maestro.document import Node, unknown
from tapwalk.flows.maestro.draft import NOT_IMPORTED, Draft, stand_in, step
from tapwalk.flows.maestro.env import JAVASCRIPT
from tapwalk.flows.maestro.remarks import Invalid, NotImported, Unsupported
from tapwalk.flows.maestro.selectors import Keys, options_of
from tapwalk.ui.text import one_line

# Imports the subflow that a line names, at some depth. It returns the path for a `run` step.
ImportSubflow = Callable[[Path, int, int], tuple[str, Context]]

_BLOCKS = {
    "runFlow": ("file", "commands", "env", "when", "label", "optional"),
    "retry": ("file", "commands", "env", "maxRetries", "label", "optional"),
    "repeat": ("commands", "times", "while", "label", "optional"),
}
_OF_A_CONDITION = ("platform", "visible", "notVisible", "true", "label", "optional")
_ACTIONS = ("back", "hideKeyboard", "scroll", "clearKeychain", "pasteText")
_MOST_RETRIES = 3


class Translator:
    """Turns the commands of one file into steps. One that has no translation gets a stand-in."""

    def __init__(self, flow: Context, import_subflow: ImportSubflow, depth: int) -> None:
        self._flow = flow
        self._import_subflow = import_subflow
        self._depth = depth

    def steps(self, commands: Sequence[Node]) -> list[Draft]:
        return [draft for node in commands for draft in self._steps_of(node)]

    def _steps_of(self, node: Node) -> list[Draft]:
        remarks = self._flow.remarks
        outer, remarks.command = remarks.command, ""
        try:
            drafts = self._translated(node)
        except NotImported as error:
            drafts = [stand_in(remarks.gap(error))]
        remarks.command = outer
        if drafts:
            is_flat = len(drafts) == 1 and not drafts[0].then
            drafts[0].last_line = node.last_line if is_flat else node.line
        return drafts

    def _translated(self, node: Node) -> list[Draft]:
        name, given = _name_and_options(node)
        if name in _BLOCKS:
            self._flow.remarks.command = name
            command = Command(name, node.line, given.options(_BLOCKS[name], bare="file"))
            drafts = self._block(command)
        elif rule := RULES.get(name):
            self._flow.remarks.command = name
            command = Command(name, node.line, given.options(rule.options, rule.bare))
            drafts = rule.translate(command, self._flow)
        else:
            self._flow.remarks.command = one_line(name)
            if name in UNSUPPORTED:
                raise Unsupported(node.line, UNSUPPORTED[name])
            raise Invalid(node.line, unknown("command", name, [*RULES, *_BLOCKS, *UNSUPPORTED]))
        return _finished(drafts, command)

    def _block(self, command: Command) -> list[Draft]:
        node = command.options.get("when") or command.options.get("while")
        condition = node.options(_OF_A_CONDITION) if node else {}
        if not self._is_for_this_platform(condition):
            return []
        if self._depth >= DEEPEST:
            raise Unsupported(command.line, f"steps can be nested {DEEPEST} deep at most")
        inner = self._inner(command)
        try:
            if "true" in condition:
                raise Unsupported(condition["true"].line, JAVASCRIPT)
            if command.name == "repeat":
                return self._repeated(inner, command, condition)
            return self._conditional(inner, condition)
        except NotImported as error:  # the inner steps are kept for whoever edits the flow
            return [stand_in(self._flow.remarks.gap(error), inner)]

    def _is_for_this_platform(self, condition: dict[str, Node]) -> bool:
        if not (node := condition.get("platform")):
            return True
        if (platform := node.text.lower()) not in ("android", "ios", "web"):
            raise Invalid(node.line, "a platform is Android, iOS or Web")
        if platform != self._flow.platform:
            self._flow.remarks.differs(node.line, f"it is left out, as it is only for {node.text}")
        return platform == self._flow.platform

    def _inner(self, command: Command) -> list[Draft]:
        if ("file" in command) == ("commands" in command):
            raise Invalid(command.line, "it needs either file or commands")
        env = self._flow.env
        given = env.given(command.options.get("env"))
        keys: Keys = {"with": given or None}
        if command.name == "retry":
            retries = int(env.number(command["maxRetries"])) if "maxRetries" in command else 1
            keys["retries"] = min(retries, _MOST_RETRIES)
        if "file" in command:
            return [self._run_of(command["file"], keys)]
        with env.passing(given):
            deeper = Translator(self._flow, self._import_subflow, self._depth + 1)
            inner = deeper.steps(command["commands"].items)
        return [step("run", inner, **keys)] if inner and any(keys.values()) else inner

    def _run_of(self, file: Node, keys: Keys) -> Draft:
        flow = self._flow
        if "${" in file.text:
            raise Unsupported(file.line, "the path of a subflow cannot come from a variable")
        path, inner = self._import_subflow(flow.path.parent / file.text, file.line, self._depth + 1)
        flow.env.note_subflow(inner.env)
        flow.grants |= inner.grants
        if inner.uses_app:
            flow.use_app(inner.env.resolved(inner.app), file.line)
        return replace(step("run", flow=path, **keys), subflow=inner.extent)

    def _conditional(self, inner: list[Draft], condition: dict[str, Node]) -> list[Draft]:
        if inner and "notVisible" in condition:
            on = self._target(condition["notVisible"])
            inner = [_wait_until_gone(on), step("if", inner, on=on, absent=True)]
        if inner and "visible" in condition:
            on = self._target(condition["visible"])
            inner = [step("if", inner, on=on, timeout_seconds=OPTIONAL_TIMEOUT_S)]
        return inner

    def _repeated(
        self, inner: list[Draft], command: Command, condition: dict[str, Node]
    ) -> list[Draft]:
        times = int(self._flow.env.number(command["times"])) if "times" in command else None
        if not inner or times == 0:
            return []
        if "visible" in condition and "notVisible" in condition:
            raise Unsupported(command["while"].line, "a repeat can watch only one target")
        if "notVisible" in condition:
            on = self._target(condition["notVisible"])
            each_round = [*inner, _wait_until_gone(on)]
            return [
                _wait_until_gone(on),
                step("repeat", each_round, times=times, on=on, absent=True),
            ]
        if "visible" in condition:
            on = self._target(condition["visible"])
            return [step("repeat", inner, times=times, on=on, timeout_seconds=OPTIONAL_TIMEOUT_S)]
        return [step("repeat", inner, times=times)]

    def _target(self, selector: Node) -> Keys:
        target = self._flow.selectors.seen(options_of(selector))
        if target.get("enabled") is False:
            raise Unsupported(selector.line, "a condition cannot look for what is disabled")
        return target


def _name_and_options(node: Node) -> tuple[str, Node]:
    nothing = Node(None, node.line, node.line)
    if isinstance(node.value, str):
        return node.value.replace("hide keyboard", "hideKeyboard"), nothing
    if not (isinstance(node.value, dict) and len(node.value) == 1):
        raise Invalid(node.line, "each item is one command, whose options are indented below it")
    ((name, given),) = node.value.items()
    return (given.text, nothing) if name == "action" and given.value in _ACTIONS else (name, given)


def _wait_until_gone(on: Keys) -> Draft:
    """Maestro gives an element time to go, and a flow's condition does not."""
    return step("expect", on=on, absent=True, optional=True, timeout_seconds=OPTIONAL_TIMEOUT_S)


def _finished(drafts: list[Draft], command: Command) -> list[Draft]:
    """Add the options that every command has, and check the steps against the flow's schema."""
    if drafts and command.flag("optional"):
        if len(drafts) > 1:  # the first failure must skip the rest
            drafts = [step("run", drafts)]
        drafts[0].keys["optional"] = True
    if drafts and "label" in command:  # a flow's own `label` names a CSV column
        drafts[0].keys.setdefault("note", command["label"].text)
    for draft in drafts:
        _check(draft, command.line)
    return drafts


def _check(draft: Draft, line: int) -> None:
    if draft.keys["do"] == NOT_IMPORTED:
        return
    try:
        step_from(draft.keys | ({"then": [{"do": "wait"}]} if draft.then else {}))
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"][1:])) or "it"
        cause = fault["msg"].removeprefix("Value error, ")
        raise Unsupported(line, f"the step {draft.keys['do']} refuses {key}: {cause}") from None
    for inner in draft.then:
        _check(inner, line)
