"""Translates one Maestro file: its header, its hooks and its commands."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from tapwalk.flows.file import MOST_STEPS_IN_ALL
from tapwalk.flows.format import DEEPEST, MOST_STEPS
from tapwalk.flows.maestro.context import TIMEOUT_S, Context
from tapwalk.flows.maestro.document import Document, Node
from tapwalk.flows.maestro.draft import Draft, Writer, extent_of, stand_in, step
from tapwalk.flows.maestro.remarks import Invalid, NotImported, Unsupported
from tapwalk.flows.maestro.selectors import Keys
from tapwalk.flows.maestro.translator import ImportSubflow, Translator
from tapwalk.ui.text import one_line

_HOOKS = ("onFlowStart", "onFlowComplete")


def header_and_commands(document: Document) -> tuple[Node, list[Node]]:
    match document.parts:
        case [Node(dict()) as header, Node(list() as commands)] if commands:
            return header, commands
        case [Node(dict()), Node(list()), extra, *_]:
            raise Invalid(extra.line, "a file holds one flow, and has only one line ---")
    line = document.parts[-1].line if document.parts else 1
    raise Invalid(line, "a Maestro flow is a header with appId, a line ---, and a list of commands")


class Translation:
    """One file as a flow. Call `translate` or `refuse`, and then `text`."""

    def __init__(self, path: Path) -> None:
        self.flow = Context(path)
        self._top: Keys = {"version": 1}
        self._steps: list[Draft] = []
        self._comments: dict[int, str] = {}
        self._header_ends = 0

    def refuse(self, error: NotImported) -> None:
        self._steps.append(stand_in(self.flow.remarks.gap(error)))

    def translate(self, document: Document, import_subflow: ImportSubflow, depth: int) -> None:
        header, commands = header_and_commands(document)
        self._comments, self._header_ends = document.comments, header.last_line
        self._read_header(header)
        translator, hooks = Translator(self.flow, import_subflow, depth), header.entries
        self._add_hook("onFlowStart", hooks, translator)
        self._steps += translator.steps(commands)
        self._add_hook("onFlowComplete", hooks, translator)
        with self._about("env"):
            for error in self.flow.env.searched_patterns():
                self.refuse(error)
        with self._about("launchApp"):
            if self.flow.grants == {True, False}:
                text = (
                    "not all permissions are to be granted, so the flow must answer their dialogs"
                )
                self.flow.remarks.differs(header.line, text)
        self._check_extent(header.line)

    def text(self, set_by_callers: Collection[str]) -> str:
        flow, steps = self.flow, self._steps or [step("wait")]  # a flow needs a step
        # A subflow's variables are only defaults, and in Maestro its constants win.
        if winning := {n: v for n, v in flow.env.constants.items() if n in set_by_callers}:
            steps = [Draft({"do": "run", "with": winning}, steps)]
        top = self._top | ({"app": flow.app} if flow.app else {}) | {"timeout_seconds": TIMEOUT_S}
        if flow.grants == {True}:
            top["answer_permissions"] = True
        return Writer(self._comments).text(top, self._header_ends, flow.env.declared, steps)

    def _check_extent(self, line: int) -> None:
        self.flow.extent = extent = extent_of(self._steps)
        is_long = len(self._steps) > MOST_STEPS or extent.steps > MOST_STEPS_IN_ALL
        if is_long or extent.levels > DEEPEST:
            steps = f"{MOST_STEPS:,} steps, or {MOST_STEPS_IN_ALL:,} with its subflows"
            self.refuse(Unsupported(line, f"a flow can have {steps}, nested {DEEPEST} deep"))

    def _read_header(self, header: Node) -> None:
        entries = {key: node for key, node in header.entries.items() if node.value is not None}
        with self._about("env"):
            for name, node in entries.pop("env").entries.items() if "env" in entries else ():
                with self._about("env"):
                    self.flow.env.define(name, node)
        with self._about("appId"):
            app = entries.get("url") or entries.get("appId")
            if app is None:
                raise Invalid(header.line, "the header needs appId or url")
            self.flow.app = self.flow.env.text(app).strip()
        for key, node in entries.items():
            with self._about(one_line(key)):
                if key == "name":
                    self._top |= {"name": node.text} if node.text.strip() else {}
                elif key == "tags":
                    self._top["tags"] = [tag.text for tag in node.items if tag.text.strip()]
                elif key not in ("appId", "url", *_HOOKS):
                    self.flow.remarks.differs(node.line, "this key of the header is left out")

    def _add_hook(self, name: str, header: dict[str, Node], translator: Translator) -> None:
        if name not in header or header[name].value is None:
            return
        with self._about(name):
            if name == "onFlowComplete":
                text = "its commands are played last, and not after a failure"
                self.flow.remarks.differs(header[name].line, text)
            self._steps += translator.steps(header[name].items)

    @contextmanager
    def _about(self, key: str) -> Iterator[None]:
        self.flow.remarks.command = key
        try:
            yield
        except NotImported as error:
            self.refuse(error)
        self.flow.remarks.command = ""
