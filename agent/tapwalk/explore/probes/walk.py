"""The seeded walks on which `--keep-going` spends what is left of a budget."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import cache, partial
from random import Random

from tapwalk.explore.map.graph import BACK
from tapwalk.explore.probes.plan import is_on
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.state.run_state import RunState
from tapwalk.settings.tables import ExploreSettings
from tapwalk.store.records import Family, Purpose
from tapwalk.ui import slips
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element

_LENGTH = 40  # choices. The explorer then tries whatever the walk has discovered.
_MOST_NEEDS = 12
_SLIP_CHANCE = 0.3
_LEAVING = {"background": Verb.HOME, "kill": Verb.KILL}
_COST_OF_LEAVING = 3  # actions
_DONE = "select key, count(*) from actions where screen = ? and key != '' and id <= ? group by 1"


def walk(session: Session) -> Script[None]:
    """Make choices at random, favouring what has been done least on each screen."""
    state = session.state
    dice = Random(f"{state.settings[ExploreSettings].seed} {state.actions.count}")
    state.store.commit()
    done = cache(partial(_done_on, state, until=state.actions.count))
    leaving = [step for step, verb in _LEAVING.items() if verb in session.device.disturbances]
    leaving = leaving if is_on(Family.LIFECYCLE, state.settings) else []
    yield from session.end_conditions()
    session.position.return_to_map()
    for _ in range(_LENGTH):
        free = (each for each in session.analysis.candidates.values() if not each.obstacle)
        usable = {
            each.element.key: each.element for each in free if each.element.verb is not Verb.FLOW
        }
        keys, place = [*usable, BACK, *leaving], session.place
        costs = (done(place)[key] + _COST_OF_LEAVING * (key in leaving) for key in keys)
        (key,) = dice.choices(keys, [1 / (1 + cost) ** 2 for cost in costs])
        done(place)[key] += 1
        del session.needs[:-_MOST_NEEDS]
        if key in usable:
            yield from _operate(session, usable[key], dice)
        elif key == BACK:
            yield from session.back(Purpose.FILL)
        else:
            with suppress(Skip):
                yield from session.leave_and_return(key)


def _done_on(state: RunState, place: str, until: int) -> Counter[str]:
    """Count how often each key had been used on a place, up to an action."""
    done: Counter[str] = Counter()
    for screen in state.atlas.screens_of(place) or [place]:
        done.update(dict(state.store.rows(_DONE, screen, until)))
    return done


def _operate(session: Session, element: Element, dice: Random) -> Script[bool]:
    may_slip = element.verb is Verb.TYPE and is_on(Family.TEXT, session.state.settings)
    is_slip = may_slip and dice.random() < _SLIP_CHANCE
    text = dice.choice([*slips.OF_WORDS, *slips.OF_NUMBERS]).text if is_slip else None
    if any(item.key == element.key for item in session.settings.controls):
        session.note_changing_settings()
    return session.operate(element, Purpose.FILL, text=text)
