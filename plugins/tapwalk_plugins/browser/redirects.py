"""Notices pages that send the tab on for ever, by script or by meta refresh."""

from __future__ import annotations

import math
import time

_MOST_PAGES = 20  # as many as Chromium allows HTTP redirects
_USUAL_PAGES = 2  # a page that was asked for, and the one that it sends the tab to
_REST_SECONDS = 0.75  # a page that stays longer is not redirecting, but refreshing itself


class RedirectChain:
    """The places that a tab has loaded one after another, with no input and no rest between."""

    def __init__(self) -> None:
        self.places: list[str] = []
        self._arrived_at = math.inf  # while a page is on its way

    @property
    def is_growing(self) -> bool:
        """Whether the page in the tab may be about to go too, and should not be acted on yet."""
        return len(self.places) > _USUAL_PAGES and 0 <= self._rest < _REST_SECONDS

    @property
    def is_endless(self) -> bool:
        return len(self.places) > _MOST_PAGES

    def note_request(self, place: str) -> None:
        self.places = [place] if self._rest >= _REST_SECONDS else [*self.places, place]
        self._arrived_at = math.inf

    def note_arrival(self) -> None:
        self._arrived_at = time.monotonic()

    def clear(self) -> None:
        self.places = []

    @property
    def _rest(self) -> float:
        return time.monotonic() - self._arrived_at
