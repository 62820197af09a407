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
_DOUBT_OF_A_PAGES_BUTTON = 2
_PROMISE_OF_A_SITES_MENU = 2  # each entry is another part of the site
_DOUBT_PER_DULL_ROW = 5
_DOUBT_PER_REPEAT = 2
_FREE_REPEATS = 2
_MOST_DOUBT_FROM_KIN = 12
_FREE_DULL_TRIES = 8
_DULL_TRIES_PER_DOUBT = 4
_MOST_DOUBT_FROM_SCREEN = 6
# The penalty for a screen that another device is on, and will probably have finished first.
_CROWDING = 6
_LAST_FEW = 4
# On a large map, the best item is good enough once this many items and idle views have been seen.
_MOST_SEEN = 600
# A site's pages are all equally near, so the first that are seen are no likelier than the rest.
_MOST_SEEN_ON_A_SITE = 5000


class Frontier(Strategy):
    """Chooses the item with the lowest cost, which is its travel in actions plus penalties."""

    def choose(self, survey: Survey) -> Choice:
        if survey.heading:
            return Try(survey.heading)
        if 0 < len(survey.here) <= _LAST_FEW and not survey.screen.address:
            # Finish these now: coming back would cost more than trying them, and one may lead on.
            # A page that has an address is never far away.
            return Try(min(survey.here, key=lambda item: (_doubt(item, survey), -item.score)))
        least_doubt = _DOUBT_BY_RANK[survey.best_rank]
        least_doubt -= _PROMISE_OF_A_SITES_MENU if survey.screen.address else 0
        # On a phone, work that is left behind must be walked back to. A site has addresses.
        front = survey.snapshot.front
        ways, most_seen = (1, _MOST_SEEN_ON_A_SITE) if front and front.place else (2, _MOST_SEEN)
        best: tuple[float, int, int] | None = None
        seen = 0
        for distance, items in survey.surroundings():
            travel = ways * distance
            if best is not None and (travel + least_doubt > best[0] or seen > most_seen):
                break
            seen += len(items) or best is not None
            for item in items:
                is_crowded = item.screen != survey.screen.id and survey.is_taken(item.screen)
                cost = travel + _doubt(item, survey) + (_CROWDING if is_crowded else 0)
                merit = (cost, -item.score, item.number)
                if best is None or merit < best:
                    best, chosen = merit, item
        return Try(chosen)


def _doubt(item: Item, survey: Survey) -> int:
    """Return an item's penalty in actions, from its rank and the results of similar items."""
    if item.link and item.region.is_for_navigating:
        return _DOUBT_BY_RANK[item.rank] - _PROMISE_OF_A_SITES_MENU
    results = survey.kin_results(item)
    new = results.get(Result.NEW_SCREEN, 0)
    dull = sum(results.values()) - new
    if any(results.get(result) for result in (Result.OUTSIDE, Result.CRASH, Result.ANR)):
        learned = _MOST_DOUBT_FROM_KIN
    elif item.series or item.link:
        # Rows that opened new screens offset the rows that did not.
        learned = (dull - max(new - 1, 0)) * _DOUBT_PER_DULL_ROW
    else:
        # A tab bar leads to the same places from every screen; a menu button need not.
        learned = (dull - results.get(Result.NO_CHANGE, 0) - _FREE_REPEATS) * _DOUBT_PER_REPEAT
    learned = min(max(learned, 0), _MOST_DOUBT_FROM_KIN)
    # On a site, a link on another page is likelier to lead somewhere than a button on this one.
    is_button = (
        bool(item.part)
        and item.rank is not Rank.NAVIGATION
        and not (item.is_late or item.region.is_for_navigating)
    )
    own = _DOUBT_BY_RANK[item.rank] + is_button * _DOUBT_OF_A_PAGES_BUTTON
    return own + learned + _doubt_of_screen(item, survey)


def _doubt_of_screen(item: Item, survey: Survey) -> int:
    """Leave a rich screen for later, once most of what was tried there has shown nothing new."""
    fruitful, dull = survey.yield_of(item.screen)
    excess = 0 if item.link else dull - fruitful - _FREE_DULL_TRIES
    return min(max(excess, 0) // _DULL_TRIES_PER_DOUBT, _MOST_DOUBT_FROM_SCREEN)
