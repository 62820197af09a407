"""The random strategy, which is the baseline that other strategies are measured against."""

from __future__ import annotations

from tapwalk.api import Choice, Strategy, Survey, Try


class Uniform(Strategy):
    """Chooses with equal probability among the pending items that have a route."""

    def choose(self, survey: Survey) -> Choice:
        return Try(survey.heading or survey.random.choice([item for _, item in survey.nearby()]))
