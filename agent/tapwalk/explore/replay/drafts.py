"""Proposes the flows that may reproduce a finding, from the shortest to the most complete."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tapwalk.explore.map.flow_builder import LONGEST_HISTORY, DraftStep, FlowBuilder, FlowDraft
from tapwalk.explore.probes.setting_list import SettingList
from tapwalk.explore.probes.survey import Survey
from tapwalk.explore.replay.errands import Errand, Errands
from tapwalk.explore.replay.history import Deed, read_history
from tapwalk.explore.replay.joining import Joiner
from tapwalk.explore.state.run_state import RunState
from tapwalk.flows.file import step_from
from tapwalk.settings.tables import FindingSettings
from tapwalk.store.records import ActionRecord, Family, Finding
from tapwalk.ui.action import Verb

_BY_ROUTE = "by the shortest route"
_BY_SETTINGS = "once switches were set"
_BY_SETUP = "after the set-up"
_BY_HISTORY = "by a longer history, as the shortest route did not"
_MOST_OCCURRENCES = 6
_LIKELY_ERRANDS = 5
_MOST_ERRANDS = 20
_SEVERAL = 3
_MOST_EDITS = 6
_SHORT_HISTORY = 30  # steps


@dataclass(frozen=True)
class Proposal:
    """A flow to try, and a phrase that says how it came about. `errands` can be tried in halves."""

    occurrence: Occurrence
    draft: FlowDraft
    how: str = _BY_ROUTE
    errands: tuple[Errand, ...] = ()


class Drafts:
    """Builds the proposals for one finding, and writes its flow."""

    def __init__(self, finding: Finding, state: RunState) -> None:
        self._finding = finding
        self._state = state
        self._builder = FlowBuilder(state.store, state.graph, state.atlas.place)
        self.joiner = Joiner(state.atlas, self._builder)

    def proposals(self) -> Iterator[Proposal]:
        """Yield first what each occurrence suggests by itself, and then more of the run's past."""
        actions = self._builder.occurrences(self._finding)
        mapping = [sent for sent in actions if not sent.probe]
        nearest = sorted(mapping, key=lambda sent: len(self._builder.to_action(sent)))[:1]
        probing = {sent.probe: sent for sent in reversed(actions) if sent.probe}
        chosen = [*nearest, *reversed(probing.values())][:_MOST_OCCURRENCES]
        is_of_rule = self._finding.oracle in self._state.extensions.named("flow_rules")
        occurrences = [Occurrence(sent, self._state, self.joiner, is_of_rule) for sent in chosen]
        likely = (proposal for each in occurrences for proposal in each.by_itself())
        yield from sorted(likely, key=lambda proposal: len(proposal.draft))
        for occurrence in occurrences[:1]:
            yield from occurrence.with_its_past()

    def written(self, finding: Finding, proposal: Proposal) -> Finding:
        """Return the finding with a flow that is made of this proposal and its own proof."""
        placed = replace(finding, screen=proposal.occurrence.last.screen)
        draft = [*self.joiner.reworded(proposal.draft), *self.proof]
        return self._builder.with_draft(placed, draft, oracles=self._oracles)

    def at_start(self, finding: Finding) -> Finding:
        """Return a finding that showed before any action, as it can with `--from-here`."""
        start = self._builder.start(None)
        draft = [self._builder.launch, *start, *self.proof]
        return self._builder.with_draft(finding, draft, oracles=self._oracles) if start else finding

    @property
    def _oracles(self) -> list[str]:
        names = self._state.extensions.named("oracles")
        return [name for name in names if name == self._finding.oracle]

    @cached_property
    def proof(self) -> FlowDraft:
        wait = {"timeout_seconds": self._state.settings[FindingSettings].load_timeout_s}
        steps = ((wait | step) if step.get("loaded") else step for step in self._finding.proof)
        sentences = ((step, str(step_from(step))) for step in steps)
        return [DraftStep(step, said[:1].upper() + said[1:]) for step, said in sentences]


def first_draft(finding: Finding, state: RunState) -> Finding:
    """Return the finding with the first flow that would be tried."""
    drafts = Drafts(finding, state)
    first = next(drafts.proposals(), None)
    return drafts.written(finding, first) if first else drafts.at_start(finding)


@dataclass(eq=False)
class Occurrence:
    """One time that a finding showed, after the action `last`."""

    last: ActionRecord
    state: RunState
    joiner: Joiner
    is_of_rule: bool

    def by_itself(self) -> Iterator[Proposal]:
        """Yield the flows that need nothing but what the probe, if any, did to prepare."""
        if not self.last.probe:
            route = self.joiner.builder.to_action(self.last)
            yield Proposal(self, self.joiner.without_detours(route))
            if self._tail and self._tail[-1].is_by_address:
                yield Proposal(self, self._joined(self._tail[-1:]))
                yield Proposal(self, self._joined(self._tail))
            return
        probe = self.state.probes.with_id(self.last.probe)
        family, tail = probe.family if probe else None, self._tail
        if family is Family.SETTINGS and not self.last.needs:
            yield self.with_errands(self._changed_settings, _BY_SETTINGS)
            return
        if family in (Family.LIFECYCLE, Family.CONDITIONS) and (lean := _leanest(tail)) != tail:
            yield Proposal(self, self._shortest(lean))
        yield Proposal(self, self._shortest(tail))

    def with_its_past(self) -> Iterator[Proposal]:
        """Yield flows with the changes that the run had made, and at last with all that it did."""
        builder = self.joiner.builder
        kinds = self._errands.likeliest_first(self._tail) if self._tail else []
        plain = self.with_errands((), _BY_ROUTE)
        yield plain
        # What is wrong with a thing that the run made may only happen to show during a probe.
        if len(self._tail) > 1 and len(alone := self._with_their_makers(self._tail[-1:])) > 1:
            yield Proposal(self, self._joined(alone))
        if prepared := builder.after_setups(plain.draft, self.last):
            yield Proposal(self, prepared, _BY_SETUP)
        if self._changed_settings:
            yield self.with_errands(self._changed_settings, _BY_SETTINGS)
        if edits := self._errands.through_rows_of(self._with_their_makers(self._tail)):
            yield self.with_errands(edits[-_MOST_EDITS:], _BY_HISTORY)
        recent = builder.without_idle_loops(
            builder.history(self.last), self.state.checklist.commits
        )
        for place, errands in enumerate(kinds[:_MOST_ERRANDS]):
            if place == _LIKELY_ERRANDS and len(recent) <= _SHORT_HISTORY:
                yield Proposal(self, recent, _BY_HISTORY)
            yield self.with_errands(errands[-1:], _BY_HISTORY)
            if place < _LIKELY_ERRANDS and len(errands) > 1:
                yield self.with_errands(errands[-_SEVERAL:], _BY_HISTORY)
        yield self.with_errands([errands[-1] for errands in kinds[:_MOST_ERRANDS]], _BY_HISTORY)
        for draft in (
            recent,
            builder.history(self.last),
            builder.history(self.last, launches=LONGEST_HISTORY),
        ):
            yield Proposal(self, draft, _BY_HISTORY)

    def with_errands(self, errands: Sequence[Errand], how: str) -> Proposal:
        deeds = [*(deed for errand in errands for deed in errand), *self._tail]
        # What a setting breaks is probably broken for any row.
        draft = self._joined(deeds if how == _BY_SETTINGS else self._with_their_makers(deeds))
        return Proposal(self, draft, how, tuple(errands))

    def as_in_mapping(self) -> FlowDraft | None:
        """Return the flow of a probe's last tap alone. Mapping had sent that, with no finding."""
        is_plain = self.last.probe and self.last.verb is Verb.TAP and len(self._tail) > 1
        return self._shortest(self._tail[-1:]) if is_plain and self._tail[-1].item else None

    @cached_property
    def _deeds(self) -> list[Deed]:
        return read_history(self.state, self.joiner.builder, self.last)

    @cached_property
    def _errands(self) -> Errands:
        return Errands(self._deeds, self.state.atlas)

    @cached_property
    def _changed_settings(self) -> list[Errand]:
        settings = SettingList(Survey(self.state))
        return self._errands.changing(settings, self._tail[0]) if self._tail else []

    @cached_property
    def _tail(self) -> list[Deed]:
        """The deed that set the finding off, after those that prepared for it."""
        if not self._deeds:
            return []
        final = self._deeds[-1]
        if self.is_of_rule:  # the rule's own steps are the finding's proof
            return [replace(final, steps=(), way=final.way_after)]
        if not self.last.probe:
            return [*final.visit, final]
        return [deed for deed in self._deeds if deed.sent.id in self.last.needs or deed is final]

    def _shortest(self, deeds: list[Deed]) -> FlowDraft:
        """Join deeds after the map's shortest route to the first, or else by the way they took."""
        taken = self._joined(self._with_their_makers(deeds))
        way = deeds[0].way if deeds else ()
        # A deed that goes back needs the very screens that lay beneath it.
        goes_back = any(0 < len(deed.way) < len(way) for deed in deeds)
        if not way or goes_back or deeds[-1].sent.verb is Verb.BACK or deeds[0].is_by_address:
            return taken
        screens = self.state.atlas.screens_of(way[-1].place)
        route = self.joiner.builder.to_any_of(screens)
        if route is None or any(self._makers(deed, deed.steps, deeds) for deed in deeds):
            return taken
        return min(taken, self._with_samples(self.joiner.join(deeds, route)), key=len)

    def _with_their_makers(self, deeds: list[Deed]) -> list[Deed]:
        """Add the errands that made the rows which these deeds name."""
        chosen = list(deeds)
        for deed in chosen:  # it grows as it is read
            chosen += self._makers(deed, deed.steps_from_launch, chosen)
        return chosen

    def _joined(self, deeds: list[Deed]) -> FlowDraft:
        in_order = sorted(dict.fromkeys(deeds), key=lambda deed: deed.sent.id)
        return self._with_samples(self.joiner.join(in_order))

    def _makers(self, deed: Deed, steps: Sequence[DraftStep], chosen: list[Deed]) -> list[Deed]:
        makers = (each for step in steps for each in self._errands.maker_of(step, deed))
        return [each for each in dict.fromkeys(makers) if each not in chosen]

    def _with_samples(self, draft: FlowDraft) -> FlowDraft:
        """Begin with the sample files, if the run had them and a step may open a picker."""
        may_pick = any(self.state.atlas.leaves_app(step.screen, step.key) for step in draft)
        brought = [deed for deed in self._deeds if deed.sent.verb is Verb.SAMPLE_FILES][-1:]
        if may_pick and brought and not brought[0].sent.text:
            here = draft[1].screen
            return [draft[0], replace(brought[0].steps[-1], screen=here, led_to=here), *draft[1:]]
        return draft


def _leanest(tail: list[Deed]) -> list[Deed]:
    """Leave out the typing, and going Home before another disturbance. Most bugs need neither."""
    untyped = [deed for deed in tail if deed.sent.verb is not Verb.TYPE or deed is tail[-1]]
    is_only_home = not any(deed.sent.verb is Verb.ROTATE for deed in tail)
    return [deed for deed in untyped if is_only_home or deed.sent.step != {"do": "background"}]
