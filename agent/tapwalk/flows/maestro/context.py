"""What the translation of a command is given: the command, and what is known about its file."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from tapwalk.flows.maestro.document import Node
from tapwalk.flows.maestro.draft import Extent
from tapwalk.flows.maestro.env import Env
from tapwalk.flows.maestro.remarks import Invalid, Remarks, Unsupported
from tapwalk.flows.maestro.selectors import Selectors
from tapwalk.flows.variables import REFERENCE

# How long Maestro looks for an element, and for one that need not be there.
TIMEOUT_S = 17
OPTIONAL_TIMEOUT_S = 7


@dataclass(frozen=True, slots=True)
class Command:
    """A command, with its options in their long form."""

    name: str
    line: int
    options: dict[str, Node]

    def __getitem__(self, key: str) -> Node:
        if key not in self.options:
            raise Invalid(self.line, f"it needs {key}")
        return self.options[key]

    def __contains__(self, key: str) -> bool:
        return key in self.options

    def flag(self, key: str, *, default: bool = False) -> bool:
        return self[key].flag if key in self else default


@dataclass
class Context:
    """One file while it is translated. What it notes about the app also covers its subflows."""

    path: Path
    remarks: Remarks = field(init=False)
    env: Env = field(init=False)
    selectors: Selectors = field(init=False)
    extent: Extent = field(default_factory=Extent)
    app: str = ""
    uses_app: bool = False  # whether it starts, stops or clears the app
    grants: set[bool] = field(default_factory=set)  # whether each launch grants the permissions

    def __post_init__(self) -> None:
        self.remarks = Remarks(self.path)
        self.env = Env(self.remarks)
        self.selectors = Selectors(self.env, self.remarks)

    @property
    def platform(self) -> str:
        return "web" if self.env.resolved(self.app).startswith(("http:", "https:")) else "android"

    def use_app(self, app: str, line: int) -> None:
        """Check that the app which a command acts on is the flow's own."""
        self.uses_app = True
        own, other = self.env.resolved(self.app), self.env.resolved(app)
        if own == other:
            return
        if not REFERENCE.search(own + other):
            raise Unsupported(line, "it starts or stops another app, and a flow has one app")
        self.remarks.differs(line, "the app that it names is taken to be the flow's own")
