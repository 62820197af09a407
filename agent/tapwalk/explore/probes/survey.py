"""Reads the map for the probes: each place's controls and forms, and the app's settings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.atlas import kind_of_row
from tapwalk.explore.work.earlier_run import asking_permission
from tapwalk.explore.work.input_values import OWN_MARK
from tapwalk.store.records import FAULTS, Dump, Item, Rank, Result, Screen, Status
from tapwalk.ui import codec, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import elements_of
from tapwalk.ui.text import Phrases, has_words, without_numbers

_SETTINGS = Phrases("""
    settings, preferences, prefs, ajustes, configuración, einstellungen, paramètres, réglages
    configurações, настройки, 设置, 設定
""")
_WAYS_TO_SHOW = Phrases(
    "sort, order by, group by, view, layout, units, theme, currency, format, mode"
)
_LANGUAGE = Phrases("language, locale, idioma, sprache, langue, язык, 语言, 言語")
_MOST_ALIKE = 2
_FIRST_FLIPS = """
    select screen, key, json_extract(step, '$.checked'), min(id) from actions
    where json_extract(step, '$.checked') is not null and result != 'not delivered' group by 1, 2
"""


@dataclass(frozen=True)
class Form:
    """Some fields of one place, and what submits them. A search box may need no submit."""

    place: str
    fields: tuple[Item, ...]
    submit: Item | None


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


def is_switch(item: Item) -> bool:
    return item.commits and item.rank is Rank.UNLIKELY


def is_submit(item: Item) -> bool:
    return item.commits and not is_switch(item)


class Survey:
    """Answers the probes' questions from the checklist as it stood when this was made."""

    def __init__(self, state: RunState) -> None:
        self._state = state
        self._atlas = state.atlas
        self._screens = state.graph.screens
        self._tried: dict[str, list[Item]] = {}
        self.changes = state.checklist.changes

    @cached_property
    def places(self) -> list[Screen]:
        """The places to probe. Of many with the same controls, as in a book, a few are enough."""
        alike: defaultdict[object, list[Screen]] = defaultdict(list)
        for screen in self._screens.values():
            if self._atlas.place(screen.id) == screen.id:
                keys = frozenset(without_numbers(i.series or i.key) for i in self.tried(screen.id))
                alike[without_numbers(screen.activity), screen.family, keys].append(screen)
        chosen = {screen.id for screens in alike.values() for screen in screens[:_MOST_ALIKE]}
        return [screen for screen in self._screens.values() if screen.id in chosen]

    def tried(self, place: str) -> list[Item]:
        """Return the items of a place that have been tried, each key once."""
        if place not in self._tried:
            screens = self._atlas.screens_of(place)
            items = (i for screen in screens for i in self._state.checklist.on_screen(screen))
            done = [item for item in items if item.status is Status.DONE and not item.state]
            self._tried[place] = list({item.key: item for item in reversed(done)}.values())[::-1]
            self._tried[place].sort(key=lambda item: item.number)
        return self._tried[place]

    def item(self, place: str, key: str) -> Item | None:
        return next((item for item in self.tried(place) if item.key == key), None)

    def controls(self, place: str) -> list[Item]:
        """Return the taps that are worth repeating. Those that close the screen come last.

        A list counts once, and so does a control that many screens share.
        """
        fields = {
            item.key.partition(" ")[2] for item in self.tried(place) if item.verb is Verb.TYPE
        }
        distinct: dict[object, Item] = {}
        for item in self.tried(place):
            is_tap = (
                item.verb in (Verb.TAP, Verb.LONG_TAP) and item.key.partition(" ")[2] not in fields
            )
            if not is_tap or item.rank is Rank.LEAVING or item.result in FAULTS:
                continue
            if self.opens(item) and self._first_openers[item.key, self.target(item)] != place:
                continue
            row = item.series or (self.opens(item) and kind_of_row(item.key))
            distinct.setdefault((row, item.verb, self.target(item)) if row else item.key, item)
        return sorted(distinct.values(), key=self.closes)

    def target(self, item: Item) -> str:
        return self._atlas.place(item.led_to)

    def opens(self, item: Item) -> bool:
        """Whether it leads on to another place, without submitting anything."""
        return self._leaves(item) and not self.closes(item)

    def closes(self, item: Item) -> bool:
        """Whether it submits a form, or leads back to a place that is nearer to the start."""
        if not self._leaves(item):
            return False
        own, target = (
            self._screens[self._atlas.place(item.screen)],
            self._screens[self.target(item)],
        )
        return is_submit(item) or (target.depth < own.depth and not target.is_popup)

    def changers(self, place: str) -> list[Item]:
        """Return the controls that change their own screen, such as Start or a tick box."""
        settings = {setting.control.key for setting in self.settings if setting.place == place}
        return [
            item
            for item in self.controls(place)
            if item.key not in settings and not is_submit(item) and self._changes_in_place(item)
        ]

    def stays(self, item: Item) -> bool:
        """Whether it leaves the user in the app, and on its own screen."""
        return not self._leaves(item) and item.result is not Result.OUTSIDE

    def has_own_rows(self, place: str, kind: str) -> bool:
        screens = self._atlas.screens_of(place)
        keys = (item.key for screen in screens for item in self._state.checklist.on_screen(screen))
        return any(OWN_MARK in key and kind_of_row(key) == kind for key in keys)

    def forms(self, place: str) -> Iterator[Form]:
        """Yield the forms of a place. A submit takes the fields before it, or else all of them."""
        items = self.tried(place)
        fields = [item for item in items if item.verb is Verb.TYPE and not item.series]
        buttons = [item for item in items if item.verb is Verb.TAP and is_submit(item)]
        named = [i for i in buttons if any(words.find(i.label) for words in _SUBMITTING)]
        for button in named or buttons[-1:]:
            before = [field for field in fields if field.number < button.number]
            own = before if before and button is not (named or buttons)[-1] else fields
            if own:
                yield Form(place, tuple(own), button)
            fields = [field for field in fields if field not in own]
        if fields:
            yield Form(place, tuple(fields), next((i for i in items if i.verb is Verb.ENTER), None))

    def pickers(self, place: str) -> list[Item]:
        """Return the controls that have led to another app, which may be a picker."""
        left = (item for item in self.controls(place) if item.result is Result.OUTSIDE)
        return [item for item in left if not item.link]

    @cached_property
    def asking_permission(self) -> set[str]:
        """The places that have a control that asked for a permission, and where those lead."""
        self._state.store.commit()
        asking = ((self._atlas.place(s), key) for s, key in asking_permission(self._state.store))
        items = ((place, self.item(place, key)) for place, key in asking)
        return {
            each for place, item in items for each in (place, item and self.target(item)) if each
        }

    @cached_property
    def choices(self) -> list[tuple[Item, ...]]:
        """The options of each dropdown and each list of choices."""
        return [
            o
            for screen in self.places
            for item in self.tried(screen.id)
            if (o := self.options(item))
        ]

    def is_settings(self, place: str) -> bool:
        return place in self._settings_places

    @cached_property
    def settings(self) -> list[Setting]:
        self._state.store.commit()
        flips = self._state.store.query(_FIRST_FLIPS)
        was_on = {
            (self._atlas.place(s), key): not to
            for s, key, to, _ in sorted(flips, key=lambda row: -row[3])
        }
        found = []
        for screen in self.places:
            items, is_settings = self.tried(screen.id), self.is_settings(screen.id)
            is_form = any(map(is_submit, items)) and not is_settings
            for item in items if not is_form else ():
                if (
                    is_switch(item)
                    and (screen.id, item.key) in was_on
                    and (is_settings or not item.series)
                ):
                    found.append(Setting(screen.id, item, was_on[screen.id, item.key]))
                elif (is_settings or _WAYS_TO_SHOW.find(item.label)) and (
                    options := self.options(item)
                ):
                    found.append(
                        Setting(screen.id, item, self._first_chosen(item, options), options)
                    )
        return found

    def _leaves(self, item: Item) -> bool:
        return item.led_to in self._screens and self.target(item) != self._atlas.place(item.screen)

    def _changes_in_place(self, item: Item) -> bool:
        if not self._leaves(item):
            return item.changes_text or item.result in (Result.CHANGED, Result.NEW_SCREEN)
        own, target = self._screens[item.screen], self._screens[item.led_to]
        return (own.activity, own.name) == (target.activity, target.name) or bool(
            self.options(item)
        )

    def options(self, opener: Item) -> tuple[Item, ...]:
        """Return the entries of the list that a control opens, if choosing one is all they do."""
        if opener.verb is not Verb.TAP or not self._leaves(opener) or _LANGUAGE.find(opener.label):
            return ()
        offered = self.tried(self.target(opener))
        taps = [i for i in offered if i.verb is Verb.TAP and i.rank is not Rank.LEAVING]
        entries = [item for item in taps if not vocabulary.AGREE.is_whole(item.label)]
        depth = self._screens[self.target(opener)].depth
        is_choice = len(entries) > 1 and not any(item.verb is Verb.TYPE for item in offered)
        for item in entries:
            is_back = self._leaves(item) and self._screens[self.target(item)].depth < depth
            is_choice &= (
                is_back
                or item.result in FAULTS
                or item.kind.endswith(("RadioButton", "CheckedTextView"))
            )
        is_menu = vocabulary.MENU.find(opener.label) or vocabulary.MENU.find(opener.key)
        return tuple(entries) if is_choice and not is_menu else ()

    def _first_chosen(self, opener: Item, options: tuple[Item, ...]) -> Item:
        """Return the option that the opener showed at first sight, or else the first option."""
        views = (v for v in self._state.graph.views_of[opener.screen] if opener.key in v.keys)
        for dump in self._state.store.select(Dump, "id = ?", next((v.dump for v in views), "")):
            nodes = (e.node for e in elements_of(codec.unpack(dump.packed)) if e.key == opener.key)
            said = " ".join(part.text for node in nodes for part in node.walk())
            shown = [option for option in options if has_words(said, option.label)]
            return max(shown, key=lambda option: len(option.label), default=options[0])
        return options[0]

    @cached_property
    def _settings_places(self) -> set[str]:
        named = [
            screen.id
            for screen in self.places
            if not screen.is_popup
            and _SETTINGS.find(f"{screen.name} {screen.activity.rpartition('.')[2]}")
        ]
        below = (
            self.target(item) for place in named for item in self.tried(place) if self.opens(item)
        )
        return {*named, *(p for p in below if any(map(is_switch, self.tried(p))))}

    @cached_property
    def _first_openers(self) -> dict[tuple[str, str], str]:
        """For each key and the place that it opens, the first place on which it does so."""
        first: dict[tuple[str, str], str] = {}
        for screen in [*self.places, *self._screens.values()]:
            for item in filter(self.opens, self.tried(screen.id)):
                first.setdefault((item.key, self.target(item)), screen.id)
        return first


_SUBMITTING = (vocabulary.SAVE, vocabulary.SUBMIT, vocabulary.AGREE, vocabulary.ONWARD)
