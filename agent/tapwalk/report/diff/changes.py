"""Lists the changes from one run to the next. A change is claimed only where both runs looked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from tapwalk.report.diff.pairing import counterparts, out_of_reach, pair_screens, would_have_shown
from tapwalk.report.diff.sightings import (
    DOES_NOTHING,
    LEAVES,
    STAYS,
    Control,
    Sighting,
    Sightings,
    data_lists_of,
)
from tapwalk.report.model import Report
from tapwalk.store.records import ActionRecord, Finding, Rank, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.geometry import Rect


class Kind(StrEnum):
    ADDED = "added"
    GONE = "gone"
    CHANGED = "changed"
    NOT_REACHED = "not reached"  # by the new run, so it may still be there
    NEWLY_REACHED = "newly reached"  # the old run did not get there, so it may not be new


@dataclass(frozen=True)
class Change:
    """One difference between two runs.

    - `kind`, `subject`: what happened, and whether to a screen, a control or a finding.
    - `name`, `screen`, `detail`: what it is called, the name of its screen, and what differs.
    - `old_screen`, `new_screen`, `old_box`, `new_box`: its screen's id and its bounds in each run.
    - `fingerprint`: set for a finding.
    """

    kind: Kind
    subject: str
    name: str
    screen: str = ""
    detail: str = ""
    old_screen: str | None = None
    new_screen: str | None = None
    old_box: Rect | None = None
    new_box: Rect | None = None
    fingerprint: str | None = None


def changes_between(old: Report, new: Report) -> list[Change]:
    data_lists = data_lists_of(old) | data_lists_of(new)
    comparison = _Comparison(Sightings(old, data_lists), Sightings(new, data_lists))
    return [*comparison.findings(), *comparison.screens(), *comparison.controls()]


class _Comparison:
    """Pairs the screens of two runs, and yields the changes of each subject."""

    def __init__(self, old: Sightings, new: Sightings) -> None:
        self._old, self._new = old, new
        self._pairs = pair_screens(old, new)
        self._in_new, self._in_old = counterparts(old, new), counterparts(new, old)
        self._back = {after: before for before, after in self._pairs.items()}
        self._back |= {id: same[0].screen.id for id, same in self._in_old.items() if same}
        self._not_reached = out_of_reach(old, new, self._pairs)
        self._newly_reached = out_of_reach(new, old, self._back)

    def findings(self) -> Iterator[Change]:
        old, new = self._old, self._new
        pairs = _pair_findings(old.report.findings, new.report.findings)
        for found in new.report.findings:
            if found.id not in pairs.values():
                ids = (self._back.get(found.screen), found.screen)
                yield _of_finding(Kind.ADDED, found, new, *ids)
        for found in old.report.findings:
            if found.id not in pairs:
                kind = (
                    Kind.GONE
                    if any(map(self._was_redone, old.causes[found.id]))
                    else Kind.NOT_REACHED
                )
                yield _of_finding(kind, found, old, found.screen, self._pairs.get(found.screen))

    def screens(self) -> Iterator[Change]:
        for id, after in self._new.screens.items():
            if id not in self._back:
                kind = Kind.NEWLY_REACHED if id in self._newly_reached else Kind.ADDED
                yield Change(kind, "screen", after.name, after.name, new_screen=id)
        for id, before in self._old.screens.items():
            if id not in self._pairs:
                kind = Kind.NOT_REACHED if id in self._not_reached else Kind.GONE
                yield Change(kind, "screen", before.name, before.name, old_screen=id)
                continue
            after = self._new.screens[self._pairs[id]]
            is_regrouped = len(self._in_new[id]) > 1 or len(self._in_old[after.screen.id]) > 1
            if _is_renamed(before, after) and not is_regrouped:
                was = f'was "{before.screen.name}"'
                yield Change(
                    Kind.CHANGED, "screen", after.name, after.name, was, id, after.screen.id
                )

    def controls(self) -> Iterator[Change]:
        told = set()  # a field is typed into and tapped, but is one control
        split = ((before, after) for after, before in self._back.items())
        for old_id, new_id in dict.fromkeys([*self._pairs.items(), *split]):
            before, after = self._old.screens[old_id], self._new.screens[new_id]
            for kind, was, now, detail in self._on_screen(before, after):
                control = now or was
                assert control is not None
                if (name := (new_id, kind, control.item.key.partition(" ")[2])) not in told:
                    told.add(name)
                    boxes = (was.box if was else None, now.box if now else None)
                    yield Change(
                        kind, "control", control.label, after.name, detail, old_id, new_id, *boxes
                    )

    def _on_screen(
        self, before: Sighting, after: Sighting
    ) -> Iterator[tuple[Kind, Control | None, Control | None, str]]:
        gone = _missing(before, [after, *self._in_new[before.screen.id]])
        added = _missing(after, [before, *self._in_old[after.screen.id]])
        for name, was in before.controls.items():
            now = after.controls.get(name)
            if was in gone and (now := next((c for c in added if self._is_same(was, c)), None)):
                gone.remove(was)
                added.remove(now)
            if now and _is_told(was) and (detail := self._difference(was, now, after)):
                yield Kind.CHANGED, was, now, detail
        yield from ((Kind.GONE, was, None, "") for was in gone)
        yield from ((Kind.ADDED, None, now, "") for now in added)

    def _is_same(self, was: Control, now: Control) -> bool:
        """Whether a control was renamed, going by where it leads, its id or its place."""
        if (was.item.verb, was.item.kind) != (now.item.verb, now.item.kind):
            return False
        if was.outcomes and now.outcomes and not (shared := self._as_now(was) & now.outcomes):
            return False
        leads_there = bool(was.outcomes and now.outcomes and shared.intersection(self._new.screens))
        if was.item.stable_id.startswith("res:") and not was.item.series:
            is_in_its_place = was.item.stable_id == now.item.stable_id
        else:
            is_in_its_place = was.box is not None and was.box == now.box and not was.item.series
        return leads_there or was.labels == now.labels or is_in_its_place

    def _difference(self, was: Control, now: Control, screen: Sighting) -> str:
        if was.is_rows:
            return self._other_outcome(was, now, screen) if not (was.is_open or now.is_open) else ""
        if was.labels.isdisjoint(now.labels) and not screen.is_detail and was.item.verb is Verb.TAP:
            return f'was "{was.label}"'
        if was.item.kind != now.item.kind:
            return f"is a {now.item.kind}, and was a {was.item.kind}"
        if was.enabled and now.enabled and was.enabled.isdisjoint(now.enabled):
            return "is enabled now" if True in now.enabled else "is disabled now"
        return self._other_outcome(was, now, screen)

    def _other_outcome(self, was: Control, now: Control, screen: Sighting) -> str:
        before, after = self._as_now(was), now.outcomes
        if not (before and after and before.isdisjoint(after)):
            return ""
        if self._in_common(screen) and was.tried_in.isdisjoint(now.tried_in):
            return ""  # as when one run had put something in the basket first
        # Where Up, Cancel or a dialog's answer returns to depends on the way in.
        is_closing = screen.screen.is_popup or now.item.commits
        only_returns = (before | after).isdisjoint({STAYS, DOES_NOTHING, LEAVES}) and (
            (now.item.rank is Rank.LEAVING and now.item.verb is Verb.TAP)
            or (is_closing and self._all_lead_to(before | after, screen))
        )
        is_in_place = before | after <= {STAYS, DOES_NOTHING} and not now.item.commits
        if only_returns or is_in_place or now.item.verb is Verb.TYPE:
            return ""
        return f"{_in_words(now, self._new)}; before, it {_in_words(was, self._old, is_past=True)}"

    def _in_common(self, screen: Sighting) -> bool:
        """Whether both runs saw this screen in just the same state, at some time."""
        return not screen.states.isdisjoint(self._old.screens[self._back[screen.screen.id]].states)

    def _all_lead_to(self, sources: set[str], goal: Sighting) -> bool:
        """Whether each source leads straight to the goal, or is no deeper than the goal."""
        return all(
            source.screen.depth <= goal.screen.depth
            or any(goal.screen.id in control.outcomes for control in source.controls.values())
            for source in filter(None, map(self._new.screens.get, sources))
        )

    def _as_now(self, was: Control) -> set[str]:
        return {self._pairs.get(outcome, outcome) for outcome in was.outcomes}

    def _was_redone(self, cause: ActionRecord) -> bool:
        """Whether the new run tried what set a finding off, or found that it is no longer there."""
        if cause.probe:
            probe = self._new.report.probes.get(cause.probe)
            return probe is not None and probe.status is Status.DONE
        if cause.screen not in self._pairs:
            is_at_launch = not cause.screen and bool(self._new.screens)
            return is_at_launch or (bool(cause.screen) and cause.screen not in self._not_reached)
        name = self._old.control_name(cause.screen, cause.key)
        was = self._old.screens[cause.screen].controls.get(name)
        after = self._new.screens[self._pairs[cause.screen]]
        if now := after.controls.get(name):
            return not now.is_open
        return was is None or would_have_shown(was, after)


def _pair_findings(old: list[Finding], new: list[Finding]) -> dict[str, str]:
    """Pair each old finding with at most one new one, the most alike first."""
    pairs: dict[str, str] = {}
    scored = [(score, a.id, b.id) for a in old for b in new if (score := _likeness(a, b))]
    for _, before, after in sorted(scored, reverse=True):
        if before not in pairs and after not in pairs.values():
            pairs[before] = after
    return pairs


def _likeness(one: Finding, other: Finding) -> int:
    """Line numbers change between builds, so crashes in one method are told by their messages."""
    if not all(any(variant.site for variant in each.variants) for each in (one, other)):
        return one.id == other.id
    alike = (
        1 + (a.trigger_key == b.trigger_key)
        for a in one.variants
        for b in other.variants
        if (a.plain_fingerprint, a.gist) == (b.plain_fingerprint, b.gist)
    )
    return max(alike, default=0)


def _is_told(control: Control) -> bool:
    """Whether it is worth reporting that this control came or went.

    Scrolls are not, because they depend on the amount of data. Nor is Enter, which needs the focus.
    """
    return control.item.verb in (Verb.TAP, Verb.LONG_TAP, Verb.TYPE)


def _missing(sighting: Sighting, others: list[Sighting]) -> list[Control]:
    return [
        control
        for name, control in sighting.controls.items()
        if _is_told(control)
        if all(name not in each.controls and would_have_shown(control, each) for each in others)
    ]


def _is_renamed(before: Sighting, after: Sighting) -> bool:
    """A menu is named for its entries, which are compared as controls."""
    is_data = before.is_detail or after.is_detail or after.name.startswith("Menu: ")
    return (
        bool(before.names and after.names) and before.names.isdisjoint(after.names) and not is_data
    )


def _in_words(control: Control, run: Sightings, *, is_past: bool = False) -> str:
    outcome = min(control.outcomes)
    present, past = {
        STAYS: ("changes this screen", "changed this screen"),
        DOES_NOTHING: ("does nothing", "did nothing"),
        LEAVES: ("leaves the app", "left the app"),
    }.get(outcome, ("leads to {}", "led to {}"))
    return (past if is_past else present).format(run.report.screen_names.get(outcome))


def _of_finding(
    kind: Kind, found: Finding, run: Sightings, old: str | None, new: str | None
) -> Change:
    screen = run.report.screen_names.get(found.screen, "")
    detail = f"{found.kind}, known" if found.id in run.report.known else found.kind
    return Change(
        kind, "finding", found.error, screen, detail, old or None, new or None, fingerprint=found.id
    )
