"""Reads flows from TOML with errors that name the line, and writes them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args

import tomli
import tomlkit
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from tapwalk.errors import InputError, closest, suggest
from tapwalk.flows.format import (
    DEEPEST,
    MOST_STEPS,
    AnyStep,
    BaseStep,
    Block,
    ConditionalDefaults,
    Flow,
    Run,
    Step,
    Upload,
    Variable,
)
from tapwalk.flows.target import SIDES, Part, Target
from tapwalk.settings.loader import read_text_file
from tapwalk.ui.text import one_line

STEP_KINDS: dict[str, type[BaseStep]] = {
    name: kind
    for kind in get_args(AnyStep)
    for name in get_args(kind.model_fields["do"].annotation)
}
MOST_STEPS_IN_ALL = 10 * MOST_STEPS
_STEP_HEADER = re.compile(r"\s*\[\[\s*step\s*\]\]")
_A_STEP: TypeAdapter[Step] = TypeAdapter(Step)


class FlowError(InputError):
    """A fault in a flow. `step` counts from 0, and `key` is dotted."""

    def __init__(self, source: Source, step: int | None, key: str, cause: str) -> None:
        line = source.line_of(step, key.partition(".")[0])
        place = [f"line {line}" if line else "", "" if step is None else f"step {step + 1}", key]
        super().__init__(
            ": ".join(filter(None, [str(source.path), ", ".join(filter(None, place)), cause]))
        )
        self.step, self.key, self.cause = step, key, cause


_Fault = Callable[[str, str], FlowError]


@dataclass(frozen=True)
class Source:
    """The text of a flow, and the path to name in its errors."""

    path: Path
    text: str

    def line_of(self, step: int | None, key: str) -> int | None:
        """Find the line of a key or, failing that, of its step. tomli keeps no positions."""
        lines = self.text.split("\n")
        starts = [number for number, line in enumerate(lines) if _STEP_HEADER.match(line)]
        if step is not None and step >= len(starts):
            return None
        bounds = [0, *starts, len(lines)]
        start, end = bounds[0 if step is None else step + 1 :][:2]
        has_key = re.compile(rf"\s*\[*\s*{re.escape(key)}\s*[=.\]]")
        found = (n for n in range(start, end) if key and has_key.match(lines[n]))
        number = next(found, None if step is None else start)
        return None if number is None else number + 1


@dataclass(frozen=True)
class FlowFile:
    """A parsed flow, with the source that it came from."""

    source: Source
    flow: Flow

    @property
    def path(self) -> Path:
        return self.source.path


def load_flow(path: Path) -> FlowFile:
    """Read a flow that is ready to be played, with the steps of its subflows in place."""
    return _Loader().load(path, callers=())


class _Loader:
    """Reads one flow with its subflows, and counts all their steps."""

    def __init__(self) -> None:
        self._steps = 0
        self._read = cache(_read_flow)

    def load(self, path: Path, callers: tuple[Path, ...], depth: int = 0) -> FlowFile:
        file, callers = self._read(path), (*callers, path.resolve())
        steps = tuple(
            self._filled(step, partial(FlowError, file.source, index), callers, depth)
            for index, step in enumerate(file.flow.steps)
        )
        return FlowFile(file.source, file.flow.model_copy(update={"steps": steps}))

    def _filled(self, step: Step, fault: _Fault, callers: tuple[Path, ...], depth: int) -> Step:
        self._steps += 1
        if depth > DEEPEST or self._steps > MOST_STEPS_IN_ALL:
            limits = f"{MOST_STEPS_IN_ALL:,} steps, which may be nested {DEEPEST} deep"
            raise fault("", f"with its subflows, a flow may have {limits}")
        match step:
            case Upload():
                return step.model_copy(update={"file": str(callers[-1].parent / step.file)})
            case Run(flow=str(name)):
                path = callers[-1].parent / name
                if not os.path.isfile(path):  # noqa: PTH113 (Path raises for an overlong name)
                    raise fault("flow", f"there is no file {one_line(str(path), 300)}")
                if path.resolve() in callers:
                    raise fault("flow", f"{name} would run itself for ever")
                inner = self.load(path, callers, depth + 1).flow
                variables = inner.variables | step.variables
                filled = {"flow": str(path.resolve()), "then": inner.steps, "variables": variables}
                return step.model_copy(update=filled)
            case Block():
                then = tuple(self._filled(each, fault, callers, depth + 1) for each in step.then)
                return step.model_copy(update={"then": then})
        return step.model_copy()  # a subflow that is run twice must not share its steps


def _read_flow(path: Path) -> FlowFile:
    source = Source(path, read_text_file(path))
    flow = parse_flow(source)
    if not flow.steps:
        raise FlowError(source, None, "", 'it has no steps. Each begins with a line "[[step]]".')
    return FlowFile(source, flow)


def parse_flow(source: Source) -> Flow:
    try:
        document = tomli.loads(source.text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source.path}: {error}") from None
    if document.get("version", 1) != 1:
        cause = (
            "this tapwalk plays version = 1, with no quotes. A later version needs a newer tapwalk."
        )
        raise FlowError(source, None, "version", cause)
    try:
        flow = Flow.model_validate(document)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the better thing to say.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise _explained(source, fault) from None
    if flow.loop_start > max(len(flow.steps), 1):
        cause = f"{flow.loop_start} is out of range: the steps are 1 to {len(flow.steps)}"
        raise FlowError(source, None, "loop_start", cause)
    return flow


def step_from(written: Mapping[str, Any]) -> Step:
    return _A_STEP.validate_python(written)


def _explained(source: Source, fault: ErrorDetails) -> FlowError:
    place = list(fault["loc"])
    step = place[1] if place[0] == "step" and place[1:] and isinstance(place[1], int) else None
    owner: type[Part] = Flow
    keys: list[str] = []
    rest = place if step is None else place[1:]
    for before, part in zip([None, *rest], rest, strict=False):
        if isinstance(before, int) and part in STEP_KINDS:
            owner = STEP_KINDS[str(part)]
        elif isinstance(part, str):
            keys.append(part)
    if keys[1:] and keys[-2] in ("on", "to", "inside", "holds", *SIDES):
        owner = Target
    elif keys[1:] and keys[-2] == "conditional_defaults":
        owner = ConditionalDefaults
    elif keys[2:] and keys[-3] in ("variables", "with"):
        owner = Variable
    if fault["type"].startswith("union_tag"):
        keys.append("do")
    return FlowError(source, step, ".".join(keys), _cause(fault, owner))


def _cause(fault: ErrorDetails, owner: type[Part]) -> str:
    key = str(fault["loc"][-1])
    match fault["type"]:
        case "extra_forbidden" if owner is not Flow and key in _only_at_the_top():
            return "unknown key here. It belongs at the top of the file, above the first step."
        case "extra_forbidden":
            known = [field.alias or name for name, field in owner.model_fields.items()]
            meant = closest(key, known)
            return "unknown key. " + (f"Did you mean {meant}?" if meant else suggest(key, known))
        case "union_tag_invalid":
            name = one_line(fault["ctx"]["tag"])
            return f'unknown step "{name}". {suggest(name, STEP_KINDS)}'
        case "recursion_loop":
            return "it is nested too deeply"
        case "union_tag_not_found" | "missing":
            return "it is missing"
        case "none_required":
            return "this step takes no target"
        case "tuple_type" if key == "step":
            return "each step begins with [[step]], in double brackets"
        case _:
            return fault["msg"].removeprefix("Value error, ")


def _only_at_the_top() -> set[str]:
    return Flow.model_fields.keys() - BaseStep.model_fields.keys() - {"name"}


def flow_text(top: Mapping[str, Any], steps: Iterable[BaseStep], heading: str = "") -> str:
    """Write a flow as a person would. `heading` becomes a comment at the top."""
    comment = [f"# {one_line(line, 200)}".rstrip() for line in heading.splitlines()]
    blocks = ["\n".join([*comment, *_lines({"version": 1, **top})])]
    return "\n\n".join([*blocks, *(step_text(step.written()) for step in steps)]) + "\n"


def step_text(written: Mapping[str, Any], table: str = "step") -> str:
    own = "\n".join([f"[[{table}]]", *_lines({k: v for k, v in written.items() if k != "then"})])
    return "\n\n".join([own, *(step_text(s, f"{table}.then") for s in written.get("then", ()))])


def toml_value(value: object) -> str:
    match value:
        case dict():
            return "{}" if not value else "{ " + ", ".join(_lines(value)) + " }"
        case list():
            return f"[{', '.join(map(toml_value, value))}]"
        case float() if value.is_integer():
            return str(int(value))
        case str():
            # Half a surrogate pair, which a page can hold, has no form in TOML.
            return tomlkit.item(value.encode(errors="replace").decode()).as_string()
        case _:
            return str(tomlkit.item(value).as_string())


def _lines(values: Mapping[str, Any]) -> list[str]:
    return [
        f"{tomlkit.key(key).as_string()} = {toml_value(value)}" for key, value in values.items()
    ]
