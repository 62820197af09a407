"""A strategy that finishes one screen at a time, trying the most stable items first."""

from __future__ import annotations

from tapwalk.api import Choice, Item, LookAgain, Strategy, Survey, Try

EMPTY_SCRAPES = 3


class Hybrid(Strategy):
    """Tries the items of the current screen, and then moves to the nearest screen with work.

    A screen is finished when three scrapes in a row find nothing to try.
    """

    def choose(self, survey: Survey) -> Choice:
        if survey.here:
            self.memory.update(working_on=survey.screen.id, empty_scrapes=0)
            return Try(min(survey.here, key=by_stability))
        if self.memory.get("working_on") == survey.screen.id:
            self.memory["empty_scrapes"] += 1
            if self.memory["empty_scrapes"] < EMPTY_SCRAPES:
                return LookAgain()
            self.memory["working_on"] = None
        return Try(survey.heading or next(survey.nearby())[1])


def by_stability(item: Item) -> tuple[int, int]:
    return -item.score, item.number
