"""A flow as the editor shows it: its steps or its fault, and its CSV file's mapping."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from tapwalk.daemon.pages.changes import fingerprint, step_marks
from tapwalk.daemon.pages.csv_preview import first_cells, is_misread
from tapwalk.daemon.pages.folder import Draft, FlowFolder
from tapwalk.daemon.pages.step_forms import TITLES
from tapwalk.errors import InputError
from tapwalk.flows.format import (
    BaseStep,
    Block,
    ConditionalClick,
    Copy,
    Expect,
    Flow,
    Key,
    Launch,
    Open,
    Repeat,
    Run,
    Screenshot,
    Scroll,
    Sighting,
    Slide,
    Swipe,
    Tap,
    Type,
    Upload,
    Valued,
)
from tapwalk.flows.job import PlayJob, with_rows
from tapwalk.flows.text_entry import names_a_secret
from tapwalk.ui.snapshot import MASK
from tapwalk.ui.text import one_line


@dataclass
class Setup:
    """The CSV file and the device that a flow is played with.

    The flow's file does not hold them.
    """

    csv: str = ""
    encoding: str = "utf-8"
    device: str = ""


@dataclass(frozen=True)
class StepView:
    """Words one step for the editor's templates."""

    step: BaseStep
    number: int
    mark: str = ""
    column: str | None = None

    @property
    def title(self) -> str:
        return TITLES[self.step.do]

    @property
    def subject(self) -> str:
        """What a person would call the thing that it acts on."""
        match step := self.step:
            case ConditionalClick():
                return ", ".join(step.terms or ["the default terms"])
            case Key():
                return step.key
            case Launch():
                return "the app" if step.restart else "the app, as it was left"
            case Scroll():
                return f"{step.direction}, {step.times} times" if step.times > 1 else step.direction
            case Open(value=str(address)):
                return one_line(address, 80)
            case Expect(on=None, screen=str(screen)):
                return f"the screen {screen}"
            case Run():
                return step.flow or ""
            case Screenshot():
                return step.name
            case Repeat() | Swipe() | Slide() | Copy():
                return str(step).partition(" ")[2]
            case Upload():
                return step.file
        return step.label or (step.on.name if step.on else "")

    @property
    def details(self) -> list[str]:
        step = self.step
        is_named = step.on and step.label in (None, step.on.name)
        is_said = is_named and step.on and step.on.written().keys() in ({"text"}, {"desc"})
        details = [str(step.on)] if step.on and not is_said else []
        if self.column is not None:
            details.append(f"takes {self.column}")
        elif isinstance(step, Valued) and step.is_secret:
            details.append(f"takes {step.source}")
        elif isinstance(step, Valued) and step.value is not None and not isinstance(step, Open):
            is_secret = step.do == "keypad" or names_a_secret(f"{step.label} {step.on}")
            details.append(f"value {MASK}" if is_secret else f'value "{one_line(step.value, 80)}"')
        if isinstance(step, Expect) and step.absent:
            details.append("until it has gone")
        if isinstance(step, Tap) and step.checked is not None:
            details.append("turns it on" if step.checked else "turns it off")
        return [*details, one_line(step.note, 200)] if step.note else details

    @property
    def inner(self) -> list[StepView]:
        return [StepView(s, 0) for s in self.step.then] if isinstance(self.step, Block) else []

    @property
    def vision(self) -> Sighting | None:
        return self.step.vision if isinstance(self.step, Tap | Type) else None

    @property
    def coordinates(self) -> tuple[int, int, int, int] | None:
        """Where it was seen: x, y, width and height."""
        on = self.step.on
        if box := (self.vision and self.vision.box) or (on and on.box):
            return box[0], box[1], box[2] - box[0], box[3] - box[1]
        return (*on.point, 0, 0) if on and on.point else None


@dataclass
class FlowView:
    """A flow for the editor's templates: its steps and their columns, or what is wrong with it."""

    draft: Draft
    flow: Flow | None = None
    fault: str = ""
    steps: list[StepView] = field(default_factory=list)
    plan: PlayJob | None = None
    csv_fault: str = ""
    first_cells: dict[int, list[str]] = field(default_factory=dict)  # by the column's number
    data_version: object = None  # differs whenever the rows or the subflows may

    @property
    def fault_line(self) -> str:
        match = re.search(r"\bline (\d+)", self.fault)
        return match[1] if match else ""


def view_of(folder: FlowFolder, name: str, setup: Setup) -> FlowView:
    draft = folder.read(name)
    bare = _view(folder, draft, None, "", None)
    try:
        path = folder.csv(setup.csv) if setup.csv else None
        facts = path and path.stat()
    except (InputError, OSError) as error:
        return replace(bare, csv_fault=str(error), data_version=setup.csv)
    rows = facts and (setup.csv, setup.encoding, facts.st_mtime_ns, facts.st_size)
    version = rows, _subflows_version(folder, bare.draft) if bare.flow else ""
    view = _view(folder, draft, path, setup.encoding, version) if path else bare
    return replace(view, data_version=version)


def _subflows_version(folder: FlowFolder, draft: Draft) -> str:
    try:
        steps = (step for _, step in folder.with_subflows(draft).flow.all_steps())
    except InputError as error:
        return str(error)
    return fingerprint({s.flow: s.written() for s in steps if isinstance(s, Run) and s.flow})


@lru_cache(maxsize=8)
def _view(
    folder: FlowFolder, draft: Draft, csv: Path | None, encoding: str, _data_version: object
) -> FlowView:
    """Build a view. It is cached, since the page asks every second and a CSV file is read whole."""
    try:
        view = FlowView(draft, draft.flow)
    except InputError as error:
        return FlowView(draft, fault=str(error))
    columns = {}
    if csv:
        try:
            view.plan = with_rows(folder.with_subflows(draft), csv, encoding)
            view.first_cells = first_cells(view.plan)
        except InputError as error:
            fault = folder.shortened(str(error).replace(str(csv), csv.name))
            view.csv_fault = fault.replace("--encoding", "Encoding")
        else:
            columns = {s["step"]: s["source"] for s in view.plan.mapping()["steps"] if s["column"]}
            if is_misread(csv, encoding):
                view.csv_fault = f"{csv.name} is UTF-8, and {encoding} garbles it. Choose utf-8."
    marks = step_marks(draft)
    view.steps = [
        StepView(step, index + 1, marks[index], columns.get(index + 1))
        for index, step in enumerate(draft.flow.steps)
    ]
    return view
