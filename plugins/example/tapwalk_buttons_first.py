"""A strategy that tries buttons before anything else."""

from tapwalk.api import Choice, Item, Offer, Strategy, Survey, Table, Try, hookimpl


class ButtonsSettings(Table):
    detour: float = 4  # how many actions a button is worth walking


class ButtonsFirst(Strategy):
    def choose(self, survey: Survey) -> Choice:
        if survey.heading:  # on the way to something already
            return Try(survey.heading)
        detour = survey.settings[ButtonsSettings].detour

        def cost(candidate: tuple[float, Item]) -> float:
            distance, item = candidate
            return distance if item.kind.lower().endswith("button") else distance + detour

        _, item = min(survey.nearby(), key=cost)
        return Try(item)


@hookimpl
def tapwalk_strategies() -> Offer:
    return {"buttons-first": ButtonsFirst}


@hookimpl
def tapwalk_settings() -> Offer:
    return {"buttons": ButtonsSettings}
