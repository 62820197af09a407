"""The default strategy. It tries the nearest untried item, and favours likely navigation."""

from __future__ import annotations

from tapwalk.api import Choice, Item, Rank, Result, Strategy, Survey, Try

# These penalties are in actions: how much further it is worth walking to a more promising item.
_DOUBT_BY_RANK = {
    Rank.NAVIGATION: 0,
    Rank.LIKELY: 1,
    Rank.REVEALING: 3,
    Rank.UNLIKELY: 3,
    Rank.LEAVING: 5,
    Rank.SECOND_PASS: 14,
    Rank.DUD: 14,
}
_DOUBT_PER_DULL_ROW = 3
_DOUBT_PER_REPEAT = 2
_FREE_REPEATS = 2
_MOST_DOUBT_FROM_KIN = 8
# The penalty for a screen that another device is on, and will probably have finished first.
_CROWDING = 6
_LAST_FEW = 4
# On a large map, the best of this many candidates is good enough.
_MOST_CANDIDATES = 200


class Frontier(Strategy):
    """Chooses the item with the lowest cost, which is its distance in actions plus penalties."""

    def choose(self, survey: Survey) -> Choice:
        if survey.heading:
            return Try(survey.heading)
        if 0 < len(survey.here) <= _LAST_FEW:
            # Finish these now: coming back would cost more than trying them, and one may lead on.
            return Try(min(survey.here, key=lambda item: (_doubt(item, survey), -item.score)))
        least_doubt = _DOUBT_BY_RANK[survey.best_rank]
        best: tuple[float, int, int] | None = None
        for seen, (distance, item) in enumerate(survey.nearby()):
            if best is not None and (distance + least_doubt > best[0] or seen > _MOST_CANDIDATES):
                break
            is_crowded = item.screen != survey.screen.id and survey.is_taken(item.screen)
            cost = distance + _doubt(item, survey) + (_CROWDING if is_crowded else 0)
            merit = (cost, -item.score, item.number)
            if best is None or merit < best:
                best, chosen = merit, item
        return Try(chosen)


def _doubt(item: Item, survey: Survey) -> int:
    """Return an item's penalty in actions, from its rank and the results of similar items."""
    results = survey.kin_results(item)
    new = results.get(Result.NEW_SCREEN, 0)
    dull = sum(results.values()) - new
    if any(results.get(result) for result in (Result.OUTSIDE, Result.CRASH, Result.ANR)):
        learned = _MOST_DOUBT_FROM_KIN
    elif item.series:
        # Rows that opened new screens offset the rows that did not.
        learned = (dull - max(new - 1, 0)) * _DOUBT_PER_DULL_ROW
    else:
        # A tab bar leads to the same places from every screen; a menu button need not.
        learned = (dull - results.get(Result.NO_CHANGE, 0) - _FREE_REPEATS) * _DOUBT_PER_REPEAT
    return _DOUBT_BY_RANK[item.rank] + min(max(learned, 0), _MOST_DOUBT_FROM_KIN)
