"""The floor that other strategies are measured against."""

from __future__ import annotations

from tapwalk.api import Choice, Strategy, Survey, Try


class Uniform(Strategy):
    """Any pending item that has a route is as likely to be next as any other."""

    def choose(self, survey: Survey) -> Choice:
        return Try(survey.heading or survey.random.choice([item for _, item in survey.nearby()]))
