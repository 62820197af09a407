"""Matches the screens of two runs, and works out which unmatched ones a run could have reached."""

from __future__ import annotations

from collections import defaultdict

from tapwalk.report.diff.sightings import Control, Sighting, Sightings
from tapwalk.store.records import Rank

_LIKE_ENOUGH = 1.5


def counterparts(run: Sightings, other: Sightings) -> defaultdict[str, list[Sighting]]:
    """Return for each screen of `run` those of `other` that have its id.

    There may be several if one run is from the first release, which told screens apart otherwise.
    """
    found: defaultdict[str, list[Sighting]] = defaultdict(list)
    for sighting in other.screens.values():
        for id in run.screens.keys() & sighting.screen.ids:
            found[id].append(sighting)
    for id, sighting in run.screens.items():
        found[id] += filter(None, map(other.screens.get, sighting.screen.former_ids))
    return found


def pair_screens(old: Sightings, new: Sightings) -> dict[str, str]:
    """Map old screen ids to new ones. A screen whose controls or title change gets a new id."""
    pairs = {id: same[0].screen.id for id, same in counterparts(old, new).items() if same}
    in_old = counterparts(new, old)
    unpaired: defaultdict[str, dict[str, Sighting]] = defaultdict(dict)
    for id, sighting in new.screens.items():
        if not in_old[id]:
            for clue in _clues_to(sighting):
                unpaired[clue][id] = sighting
    old_doors, new_doors = _doors(old), _doors(new)

    def likeness(before: Sighting, after: Sighting) -> float:
        own = [
            {name for name, c in each.controls.items() if c.item.rank is not Rank.LEAVING}
            for each in (before, after)
        ]
        shared = len(own[0] & own[1]) / len(own[0] | own[1]) if any(own) else 0.25
        doors = {(pairs.get(screen, ""), name) for screen, name in old_doors[before.screen.id]}
        same_door = bool(doors & new_doors[after.screen.id]) or (before.is_root and after.is_root)
        # A pair needs two of three: the same name, the same way in, and half of the controls.
        return (before.screen.name == after.screen.name) + same_door + 2 * shared

    for least in (3, 2.5, 2, _LIKE_ENOUGH):  # the surest first, as each pair vouches for the next
        for id, before in old.screens.items():
            clues = _clues_to(before) if id not in pairs else ()
            others = (other for clue in clues for other in unpaired[clue].values())
            after = max(others, key=lambda each: likeness(before, each), default=None)
            if after and likeness(before, after) >= least:
                pairs[id] = after.screen.id
                for clue in _clues_to(after):
                    del unpaired[clue][after.screen.id]
    return pairs


def _clues_to(sighting: Sighting) -> tuple[str, str]:
    """A screen may change its activity or its name. If both change, it is a different screen."""
    return f"activity {sighting.screen.activity}", f"name {sighting.screen.name}"


def would_have_shown(control: Control, other: Sighting) -> bool:
    """Whether the other run did on this screen what it takes to see the control."""
    if control.box and not control.is_rows:
        return True
    if control.is_rows or control.item.is_by_sight:
        return False  # the list may be empty today, and OCR may have missed it
    if control.item.is_late:
        causes = (other.controls.get(name) for name in control.shown_by)
        return any(cause and not cause.is_open for cause in causes)
    return other.is_finished


def out_of_reach(run: Sightings, other: Sightings, pairs: dict[str, str]) -> set[str]:
    """Return the screens of `run` that `other` may have too, behind something it did not try."""

    def is_shut(screen: str, name: str, goal: str) -> bool:
        control, counterpart = run.screens[screen].controls[name], other.screens[pairs[screen]]
        if (same := counterpart.controls.get(name)) is None:
            return would_have_shown(control, counterpart)
        # Save may lead there only from an empty form.
        states = {state for state, target in control.led_to if target == goal}
        was_not_the_case = len(control.outcomes) > 1 and states.isdisjoint(same.tried_in)
        return bool(same.outcomes) and not (same.is_open or was_not_the_case or control.is_rows)

    doors = _doors(run)
    fresh = {
        id
        for id, sighting in run.screens.items()
        if id not in pairs
        and (
            sighting.is_root
            or not doors[id]
            or any(screen in pairs and not is_shut(screen, name, id) for screen, name in doors[id])
        )
    }
    reached: set[str] = set()
    while fresh:
        reached |= fresh
        controls = (c for id in fresh for c in run.screens[id].controls.values())
        fresh = (
            {id for c in controls for id in c.outcomes if id in run.screens} - reached - {*pairs}
        )
    return reached


def _doors(run: Sightings) -> defaultdict[str, set[tuple[str, str]]]:
    """Return the controls that led to each screen. Up and Cancel are left out: they lead back."""
    doors: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for id, sighting in run.screens.items():
        for name, control in sighting.controls.items():
            for target in control.outcomes.intersection(run.screens):
                is_onward = run.screens[target].screen.found_at > sighting.screen.found_at
                if is_onward or control.item.rank is not Rank.LEAVING:
                    doors[target].add((id, name))
    return doors
