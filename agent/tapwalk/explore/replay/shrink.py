"""Looks for a short flow that reproduces a finding. It sees the device only through `Replays`."""

from __future__ import annotations

import logging
import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol

from tapwalk.explore.map.flow_builder import DraftStep, FlowDraft
from tapwalk.explore.replay.drafts import Drafts, Proposal
from tapwalk.explore.replay.errands import names
from tapwalk.explore.work.atlas import kind_of_row
from tapwalk.store.records import Finding
from tapwalk.ui.text import one_line

log = logging.getLogger(__name__)

_FEW_STEPS = 8  # in a flow up to this long, leaving out halves first would not pay


class OutOfActions(Exception):
    """The replays of one finding have used up their allowance of actions."""


@dataclass(frozen=True, slots=True)
class ReplayResult:
    """How many steps it took to show the finding or else why it did not, and any failed step."""

    steps: int | None
    why_not: str = ""
    failed: DraftStep | None = None
    error: str = ""  # how the finding was worded this time


class Replays(Protocol):
    """What shrinking needs of a device."""

    @property
    def is_fresh(self) -> bool:
        """Whether each replay starts from fresh data."""

    def reproduces(self, finding: Finding, draft: FlowDraft, proof: FlowDraft) -> ReplayResult:
        """Play a draft from a fresh launch, and then its proof. Raises `OutOfActions`."""

    def with_pictures(self, finding: Finding) -> Finding:
        """Return the finding with the pictures of the replay that has just shown it."""


class Search:
    """The search for one finding's flow. `finding` always holds the best result so far.

    Call `confirm` until `is_confirmed` or until it has no proposal left, and then `shrink`.
    """

    _best: Proposal

    def __init__(self, finding: Finding, drafts: Drafts, replays: Replays) -> None:
        self.finding = finding
        self.is_confirmed = False
        self._drafts = drafts
        self._joiner = drafts.joiner
        self._replays = replays
        self._proposals = drafts.proposals()
        self._tried: set[str] = set()
        self._missing: set[str] = set()  # the keys of rows that a replay did not find

    def confirm(self, most: int | None = None) -> None:
        """Try up to so many more proposals, until one has reproduced the finding."""
        for proposal in islice(self._proposals, 0 if self.is_confirmed else most):
            # A page's address may be the shorter way there, and outlasts the renaming of a link.
            drafts = sorted([proposal.draft, self._joiner.by_address(proposal.draft)], key=len)
            if any(self._holds(replace(proposal, draft=draft)) for draft in drafts):
                return

    def shrink(self) -> None:
        """Leave out errands, and then steps, until no more can be left out."""
        if not self.is_confirmed:
            return
        if known_to_pass := self._best.occurrence.as_in_mapping():
            self._tried.add(_name_of(known_to_pass))
        self._halve_errands()
        self._try(self._joiner.by_address(self._best.draft, to_the_end=True))
        self._take_shortcut()
        self._leave_out_typing()
        size = len(self._best.draft) // 2 if len(self._best.draft) > _FEW_STEPS else 1
        while size:
            has_shrunk = self._leave_out(size)
            size = size // 2 or int(has_shrunk)

    def note_failure(self, why: str) -> None:
        if not self.finding.reproduced:
            self.finding = replace(self.finding, reproduced=False, replay=f"not reproduced: {why}")

    def _holds(self, proposal: Proposal) -> bool:
        """Replay a proposal that has not been tried, and keep it if it reproduces the finding."""
        draft = self._joiner.with_first_rows(proposal.draft, self._missing)
        draft = self._joiner.with_login(draft, proposal.occurrence.last.id)
        if (name := _name_of(draft)) in self._tried:
            return False
        result = self._replays.reproduces(self.finding, draft, self._drafts.proof)
        self._tried.add(name)
        flow = "; ".join(step.sentence for step in draft)
        log.info("Replayed for %s: %s: %s", self.finding.id, flow, result.why_not or "it showed")
        if result.steps is None:
            self.note_failure(result.why_not)
            if result.failed is None or not kind_of_row(result.failed.key):
                return False
            self._missing.add(result.failed.key)
            return self._holds(proposal)
        self._best, self.is_confirmed = replace(proposal, draft=draft[: result.steps]), True
        if self.finding.oracle:  # its message may name a disturbance that this flow does not have
            self.finding = replace(self.finding, error=one_line(result.error, 300))
        self.finding = replace(
            self._replays.with_pictures(self._drafts.written(self.finding, self._best)),
            reproduced=True,
            replay=f"reproduced {proposal.how}",
            on_fresh_data=self._replays.is_fresh or None,
        )
        return True

    def _try(self, draft: FlowDraft) -> bool:
        """Replay a draft if it is shorter than the best, at first without its detours."""
        draft = self._joiner.with_login(draft, self._best.occurrence.last.id)
        direct = self._joiner.without_detours(draft)
        shorter = (each for each in (direct, draft) if len(each) < len(self._best.draft))
        return any(self._holds(replace(self._best, draft=each)) for each in shorter)

    def _halve_errands(self) -> None:
        """Delta debugging: keep a half if that is enough, and else leave out ever smaller parts."""
        parts = 2
        while len(errands := self._best.errands) > 1:
            size, best = math.ceil(len(errands) / parts), self._best
            rests = (errands[:at] + errands[at + size :] for at in range(0, len(errands), size))
            if any(self._holds(best.occurrence.with_errands(rest, best.how)) for rest in rests):
                parts = max(parts - 1, 2)
            elif size == 1:
                return
            else:
                parts *= 2

    def _take_shortcut(self) -> None:
        """Replace the start with the map's route to a later step. The run's own way may wander."""
        draft = self._best.draft
        shortcuts = (self._joiner.by_route(draft[place:]) for place in range(2, len(draft)))
        shorter = [each for each in shortcuts if each and len(each) < len(draft)]
        # Those that keep more of the flow are likelier to hold, and the others are shorter.
        low, high = 0, len(shorter)
        while low < high:
            middle = (low + high) // 2
            is_no_gain = len(shorter[middle]) >= len(self._best.draft)
            if is_no_gain or self._try(shorter[middle]):
                low = middle + 1
            else:
                high = middle

    def _leave_out_typing(self) -> None:
        """Probes fill every field, and most bugs need at most the last."""
        draft = self._best.draft
        typing = [place for place, step in enumerate(draft) if step.verb == "type"]
        spare = [place for place in typing[:-1] if not _is_named_later(draft, place, place + 1)]
        if len(spare) > 1:
            self._try([step for place, step in enumerate(draft) if place not in spare])

    def _leave_out(self, size: int) -> bool:
        """Leave out each run of about so many steps, if the step after it could still be played."""
        start, length = 1, len(self._best.draft)
        while start < len(draft := self._best.draft) - 1:
            ends = range(
                start + size, min(start + 2 * size, len(draft)) if size > 1 else len(draft)
            )
            end = next((n for n in ends if self._joiner.may_follow(draft, start, n)), None)
            if end is None or draft[start].is_first_run or _is_named_later(draft, start, end):
                start += 1
            elif not self._try(draft[:start] + draft[end:]):
                start += size
        return len(draft) < length


def _is_named_later(draft: FlowDraft, start: int, end: int) -> bool:
    """Whether these steps type what a later target says. On fresh data it would not be there."""
    typed = (step.written.get("value", "") for step in draft[start:end] if step.verb == "type")
    return any(names(step, text) for text in typed for step in draft[end:])


def _name_of(draft: FlowDraft) -> str:
    return repr([step.written for step in draft])
