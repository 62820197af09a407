"""The seeded walks on which `--keep-going` spends what is left of a budget."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from random import Random

from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.settings.tables import ExploreSettings, GuardSettings, ProbeSettings
from tapwalk.store.records import Purpose
from tapwalk.ui import slips
from tapwalk.ui.action import Verb

_LENGTH = 40  # choices. The explorer then tries whatever the walk has discovered.
_MOST_NEEDS = 12
_SLIP_CHANCE = 0.3
_DONE = "select screen, key, count(*) from actions where key != '' group by 1, 2"


def walk(session: Session) -> Script[None]:
    """Make choices at random, favouring what has been done least on each screen."""
    state = session.state
    dice = Random(f"{state.settings[ExploreSettings].seed} {state.actions.count}")
    state.store.commit()
    done: Counter[tuple[str, str]] = Counter()
    for screen, key, count in state.store.rows(_DONE):
        done[state.atlas.place(screen), key] += count
    probes = state.settings[ProbeSettings]
    may_slip = probes.text and state.settings[GuardSettings].mode != "strict"
    others = [
        "back",
        *(
            ["background", "kill"]
            if probes.lifecycle and Verb.KILL in session.device.disturbances
            else []
        ),
    ]
    yield from session.end_conditions()
    session.position.return_to_map()
    for _ in range(_LENGTH):
        usable = {
            key: c.element
            for key, c in session.analysis.candidates.items()
            if not c.obstacle and c.element.verb is not Verb.FLOW
        }
        keys, place = [*usable, *others], session.place
        # Leaving the app costs three actions, and so counts as having been done already.
        weights = [1 / (1 + done[place, key] + 3 * (key in others[1:])) ** 2 for key in keys]
        (key,) = dice.choices(keys, weights)
        done[place, key] += 1
        del session.needs[:-_MOST_NEEDS]
        if element := usable.get(key):
            is_slip = element.verb is Verb.TYPE and may_slip and dice.random() < _SLIP_CHANCE
            text = dice.choice([*slips.OF_WORDS, *slips.OF_NUMBERS]).text if is_slip else None
            if any(
                setting.control.key == key
                or (setting.place != place and key in (o.key for o in setting.options))
                for setting in session.survey.settings
            ):
                session.note_changing_settings()
            yield from session.operate(element, Purpose.FILL, text=text)
        elif key == "back":
            yield from session.back(Purpose.FILL)
        else:
            with suppress(Skip):
                yield from session.leave_and_return(key)
