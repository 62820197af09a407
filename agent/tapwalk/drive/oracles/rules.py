"""The two short forms in which users write rules of their own."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tapwalk.device.protocol import Problem
from tapwalk.drive.oracles.observation import Observation
from tapwalk.errors import PluginError

PROPERTY = "property"


@dataclass(frozen=True)
class Rule:
    """An oracle that is made from a user's function. `rule` makes one."""

    offered_as = "oracles"

    check: Callable[[Observation], str | None]

    def __call__(self, step: Observation) -> Iterator[Problem]:
        name, statement = self.check.__name__, ""
        try:
            message = self.check(step) if step.after.in_app else None
        except AssertionError as error:
            message = str(error) or f"The rule {name} does not hold"
            # Each `assert` is a bug of its own. Unlike its number, its text outlasts an edit above.
            statement = traceback.extract_tb(error.__traceback__)[-1].line or ""
        if not isinstance(message, str | None):
            place = f"{inspect.getfile(self.check)}: the rule {name}"
            raise PluginError(f"{place} returned {message!r}. Use `assert`, or return a message.")
        if message:
            trace = f"The rule {name} does not hold on {step.screen.name}."
            yield Problem(PROPERTY, message, trace, (PROPERTY, name, statement))


def rule(check: Callable[[Observation], str | None]) -> Rule:
    """Mark a function in a `--plugin` file as a rule that must hold after every step in the app.

    The function is given the `Observation`. It breaks the rule by a failed `assert`, or by
    returning a message.
    """
    return Rule(check)


@dataclass(frozen=True)
class FlowRule:
    """A `flow` whose `expect` steps must hold wherever the text `shows` is on the screen."""

    offered_as = "flow_rules"

    shows: str
    flow: Path


def whenever(shows: str, *, play: str | Path) -> FlowRule:
    """Make a rule that plays a flow wherever a text shows. Assign it to a name in the file.

    A relative path starts from the folder of the file that calls this.
    """
    return FlowRule(shows, Path(inspect.stack(0)[1].filename).resolve().parent / play)
