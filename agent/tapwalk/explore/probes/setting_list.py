"""Tells the app's settings from its other switches and choices."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tapwalk.explore.probes.survey import Survey
from tapwalk.store.records import IS_FLIP, Dump, Item
from tapwalk.ui import codec, vocabulary
from tapwalk.ui.element import elements_of
from tapwalk.ui.node import Node
from tapwalk.ui.text import Phrases, has_words

_WAYS_TO_SHOW = Phrases(
    "sort, order by, group by, view, layout, units, theme, currency, format, mode"
)
_FIRST_FLIPS = f"""
    select screen, key, json_extract(step, '$.checked'), min(id) from actions
    where {IS_FLIP}
    group by 1, 2 order by 4 desc
"""


@dataclass(frozen=True)
class Setting:
    """A switch, or a control that offers several `options`. `found` is its value at first sight."""

    place: str
    control: Item
    found: bool | Item
    options: tuple[Item, ...] = ()

    def value_on(self, tour: int) -> bool | Item:
        """Return its value on a tour. Tour 0 has the values that the run found."""
        if isinstance(self.found, bool):
            return self.found != (tour == 1)
        others = [option for option in self.options if option != self.found]
        return others[tour - 1] if 0 < tour <= len(others) else self.found


def option_shown(control: Node, options: tuple[Item, ...]) -> Item | None:
    said = " ".join(part.text for part in control.walk())
    shown = [option for option in options if has_words(said, option.label)]
    return max(shown, key=lambda option: len(option.label), default=None)


class SettingList:
    """The settings that a survey shows. They are worked out when they are first needed."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._state = survey.state

    def __iter__(self) -> Iterator[Setting]:
        return iter(self._all)

    def on(self, place: str) -> list[Setting]:
        return [setting for setting in self if setting.place == place]

    @cached_property
    def controls(self) -> set[Item]:
        """The controls that change a setting, and the options that they offer."""
        return {item for setting in self for item in (setting.control, *setting.options)}

    @cached_property
    def pages(self) -> set[str]:
        """The places that are named as settings, and those below them that have switches."""
        survey = self._survey
        named = [
            screen.id
            for screen in survey.places
            if not screen.is_popup
            and vocabulary.PREFERENCES.find(f"{screen.name} {screen.activity.rpartition('.')[2]}")
        ]
        opened = (item for place in named for item in survey.tried(place) if survey.opens(item))
        below = map(survey.target, opened)
        return {*named, *(each for each in below if any(i.is_switch for i in survey.tried(each)))}

    @cached_property
    def _all(self) -> list[Setting]:
        return [each for screen in self._survey.places for each in self._find_on(screen.id)]

    def _find_on(self, place: str) -> Iterator[Setting]:
        items, is_page = self._survey.tried(place), place in self.pages
        if not is_page and any(item.is_submit for item in items):
            return  # its switches and choices belong to its form
        for item in items:
            was_on = self._first_states.get((place, item.key))
            if item.is_switch and was_on is not None and (is_page or not item.series):
                yield Setting(place, item, was_on)
            elif (is_page or _WAYS_TO_SHOW.find(item.label)) and (
                options := self._survey.options(item)
            ):
                yield Setting(place, item, self._first_chosen(item, options), options)

    @cached_property
    def _first_states(self) -> dict[tuple[str, str], bool]:
        self._state.store.commit()
        flips = self._state.store.query(_FIRST_FLIPS)
        return {(self._state.atlas.place(screen), key): not to for screen, key, to, _ in flips}

    def _first_chosen(self, opener: Item, options: tuple[Item, ...]) -> Item:
        """Return the option that the opener showed at first sight, or else the first option."""
        views = (v for v in self._state.graph.views_of[opener.screen] if opener.key in v.keys)
        dumps = self._state.store.select(Dump, "id = ?", next((view.dump for view in views), ""))
        elements = (each for dump in dumps for each in elements_of(codec.unpack(dump.packed)))
        shown = (option_shown(each.node, options) for each in elements if each.key == opener.key)
        return next(shown, None) or options[0]
