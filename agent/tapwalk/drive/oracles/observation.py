"""What an oracle is given after each step."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from tapwalk.device.protocol import FailedRequest, Problem
from tapwalk.ui import forms
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.element import Element
from tapwalk.ui.identity import Identity, identify
from tapwalk.ui.node import Role
from tapwalk.ui.snapshot import Snapshot

# The last separator is a decimal point, unless exactly three digits follow it.
_AMOUNT = re.compile(r"([-−]?)[^\w\s-]?(\d+(?:[,.\u00a0\u202f]\d{3}(?!\d))*)(?:[.,](\d+))?")


@dataclass(frozen=True)
class Observation:
    """One step on one device: what happened between two settled looks.

    - `before`, `after`: the two snapshots, with private text masked. At first `before` is empty.
    - `action`: the input, with its `verb`, `node` and `text`. It is None if none has landed.
    - `conditions`: those in force, such as `Verb.OFFLINE`.
    - `odd_input`: a phrase such as "Name is empty", if the last input submitted a slip.
    - `device_problems`: the crashes and freezes that the device itself has reported.
    - `keeps_data`: False on a recording, which cannot keep what is saved.
    - `toasts()`, `log()`, `failed_requests()`: what came up in between.
    - `picture()`: a JPEG of the screen, or None.

    Those four ask the device only when they are first called.
    """

    before: Snapshot
    action: Action | None
    after: Snapshot
    conditions: Collection[Verb]
    odd_input: str
    device_problems: Sequence[Problem]
    toasts: Callable[[], list[str]]
    log: Callable[[], list[str]]
    failed_requests: Callable[[], list[FailedRequest]]
    picture: Callable[[], bytes | None]
    keeps_data: bool = True

    @cached_property
    def screen(self) -> Identity:
        """The `id`, `family` and `name` of the screen that is showing now."""
        return identify(self.after)

    @property
    def verb(self) -> Verb | None:
        return self.action.verb if self.action else None

    @cached_property
    def submits(self) -> bool:
        """Whether the action submitted a form."""
        return submits(self.action, self.before)

    def texts(self, id: str = "") -> list[str]:
        """Return the texts that are showing, from top to bottom, or those of nodes with an id."""
        nodes = (n for n in self.after.nodes if not id or id in (n.resource_id, n.id_name))
        said = (n.content if n.role is Role.FIELD else n.label if id else n.wording for n in nodes)
        return list(filter(None, said))

    def numbers(self, id: str = "") -> list[Decimal]:
        """Return the first number in each of those texts, such as 1234.50 for "Total $1,234.50"."""
        found = filter(None, map(_AMOUNT.search, self.texts(id)))
        return [
            Decimal(f"{'-' if sign else ''}{re.sub(r'[^0-9]', '', whole) or whole}.{part or ''}")
            for sign, whole, part in (each.groups() for each in found)
        ]


def submits(action: Action | None, shown: Snapshot) -> bool:
    if action is None or shown.front is None:
        return False
    if action.verb is Verb.KEY or action.verb is Verb.ENTER:
        return action.verb is Verb.ENTER or action.text == "enter"
    is_tap = action.verb is Verb.TAP or action.verb.inputs > 1
    control = action.node and forms.control_around(action.node)
    return bool(
        is_tap and control and forms.submits(Element(control, Verb.TAP, "", ""), shown.front)
    )
