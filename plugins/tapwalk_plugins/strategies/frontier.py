"""The default strategy: the nearest untried work, with likely navigation counted as nearer."""

from __future__ import annotations

from tapwalk.api import Choice, Item, Rank, Result, Strategy, Survey, Try

# How many actions it is worth walking to try navigation in place of an item of each rank.
_WORTH_A_WALK = {
    Rank.NAVIGATION: 0,
    Rank.LIKELY: 2,
    Rank.REVEALING: 5,
    Rank.UNLIKELY: 9,
    Rank.LEAVING: 12,
    Rank.SECOND_PASS: 14,
}
_PER_FRUITLESS_KIN = 4
_MOST_FOR_KIN = 10
# On a large map, the best of this many candidates is good enough.
_MOST_CANDIDATES = 300


class Frontier(Strategy):
    def choose(self, survey: Survey) -> Choice:
        if survey.heading:
            return Try(survey.heading)
        floor = _WORTH_A_WALK[survey.best_rank]
        best: tuple[float, int, int] | None = None
        for seen, (distance, item) in enumerate(survey.nearby()):
            if best is not None and (distance + floor > best[0] or seen > _MOST_CANDIDATES):
                break
            merit = (distance + _doubt(item, survey), -item.score, item.number)
            if best is None or merit < best:
                best, chosen = merit, item
        return Try(chosen)


def _doubt(item: Item, survey: Survey) -> int:
    results = survey.kin_results(item)
    fruitful = results.get(Result.NEW_SCREEN, 0)
    # One new screen says little: the next row may well open the same one.
    fruitless = sum(results.values()) - fruitful * (2 if fruitful > 1 else 1)
    return _WORTH_A_WALK[item.rank] + min(max(fruitless, 0) * _PER_FRUITLESS_KIN, _MOST_FOR_KIN)
