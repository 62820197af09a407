"""Reads the map for the probes: the places that are worth probing, and their controls and forms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.atlas import kind_of_row
from tapwalk.explore.work.earlier_run import asking_permission
from tapwalk.explore.work.input_values import OWN_MARK
from tapwalk.store.cache import Cache
from tapwalk.store.records import FAULTS, Item, Rank, Result, Screen, Status
from tapwalk.ui import vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.forms import is_dropdown, is_upload
from tapwalk.ui.text import Phrases, digest, without_numbers

_LANGUAGE = Phrases("language, locale, idioma, sprache, langue, язык, 语言, 言語")
_SUBMITTING = (vocabulary.SAVE, vocabulary.SUBMIT, vocabulary.AGREE, vocabulary.ONWARD)
_MOST_ALIKE = 2


@dataclass(frozen=True)
class Form:
    """Some fields of one place, and what submits them. A search box may need no submit."""

    place: str
    fields: tuple[Item, ...]
    submit: Item | None
    dropdowns: tuple[Item, ...] = ()
    tick_boxes: tuple[Item, ...] = ()
    pickers: tuple[Item, ...] = ()

    @property
    def parts(self) -> list[Item]:
        return [*self.fields, *self.dropdowns, *filter(None, [self.submit])]

    @property
    def name(self) -> tuple[str, ...]:
        """What tells it from other forms. A search box that every page has is one form."""
        return tuple(item.key for item in self.parts)


class Survey:
    """Answers the probes' questions from the checklist. It is made anew when that has changed."""

    def __init__(self, state: RunState) -> None:
        self.state = state
        self.changes = state.checklist.changes
        self._atlas = state.atlas
        self._screens = state.graph.screens
        self._tried = Cache(self._load_tried)
        self._forms = Cache(self._load_forms)

    @cached_property
    def places(self) -> list[Screen]:
        """The places to probe. Of many with the same controls, as in a book, a few are enough."""
        alike: defaultdict[object, list[str]] = defaultdict(list)
        for screen in sorted(self._screens.values(), key=_is_not_own):
            is_browsers_own = self._is_site and screen.is_popup and not screen.address
            if not is_browsers_own and self._atlas.place(screen.id) == screen.id:
                keys = digest(sorted(set(map(without_numbers, self._atlas.fixed_keys(screen.id)))))
                alike[without_numbers(screen.activity), screen.family, keys].append(screen.id)
        chosen = {place for places in alike.values() for place in places[:_MOST_ALIKE]}
        return [screen for screen in self._screens.values() if screen.id in chosen]

    def tried(self, place: str) -> list[Item]:
        """Return the items of a place that have been tried, each key once."""
        return self._tried[place]

    def item(self, place: str, key: str) -> Item | None:
        return next((item for item in self.tried(place) if item.key == key), None)

    def controls(self, place: str) -> list[Item]:
        """Return the taps that are worth repeating. Those that close the screen come last.

        A list counts once, and so does a control or a form that many screens share.
        """
        fields = {i.key.partition(" ")[2] for i in self.tried(place) if i.verb is Verb.TYPE}
        shared = [form.submit for form in self.forms(place) if not self.is_first(form)]
        distinct: dict[object, Item] = {}
        for item in self.tried(place):
            if item.verb not in (Verb.TAP, Verb.LONG_TAP) or item.key.partition(" ")[2] in fields:
                continue
            if item.rank is Rank.LEAVING or item.destroys or self.fails(item) or item in shared:
                continue
            if item.led_to in self.state.denied:
                continue
            # The map can change while a probe holds this survey, so an opener may be unknown.
            first = self._first_openers.get((item.key, self.target(item)), place)
            if self.opens(item) and first != place:
                continue
            row = item.series or (self.opens(item) and kind_of_row(item.key))
            distinct.setdefault((row, item.verb, self.target(item)) if row else item.key, item)
        return sorted(distinct.values(), key=self.closes)

    def target(self, item: Item) -> str:
        return self._atlas.place(item.led_to)

    def fails(self, item: Item) -> bool:
        """Whether it ended the app. A page whose script throws can still be used."""
        return item.result in FAULTS and not (self._is_site and item.led_to in self._screens)

    def opens(self, item: Item) -> bool:
        """Whether it leads on to another place, without submitting anything."""
        return self._leaves(item) and not self.closes(item)

    def closes(self, item: Item) -> bool:
        """Whether it submits a form, or leads back to a place that is nearer to the start."""
        if not self._leaves(item):
            return False
        is_back = self._atlas.depth(item.led_to) < self._atlas.depth(item.screen)
        return item.is_submit or (is_back and not self._atlas.is_popup(self.target(item)))

    def stays(self, item: Item) -> bool:
        """Whether it leaves the user in the app, and on its own screen."""
        return not (self._leaves(item) or self._is_picker(item))

    def is_tab(self, item: Item) -> bool:
        """Whether it shows another part of its own screen, which BACK would not undo."""
        if item.verb is not Verb.TAP or item.rank is not Rank.NAVIGATION or not self._leaves(item):
            return False
        own, target = self._screens[item.screen], self._screens[item.led_to]
        return own.activity == target.activity and not (own.is_popup or target.is_popup)

    def turns_page(self, item: Item) -> bool:
        """Whether it brings other controls to its own screen, as Start or Show answer does."""
        is_plain = item.verb is Verb.TAP and not (item.commits or item.series or item.link)
        is_same = self._atlas.are_namesakes(item.screen, item.led_to)
        return is_plain and is_same and self._leaves(item)

    def changers(self, place: str) -> list[Item]:
        """Return the controls that change their own screen, such as Start or a tick box."""
        return [i for i in self.controls(place) if not i.is_submit and self._changes_in_place(i)]

    def options(self, opener: Item) -> tuple[Item, ...]:
        """Return the entries of the list that a control opens, if choosing one is all they do."""
        is_menu = vocabulary.MENU.find(opener.label) or vocabulary.MENU.find(opener.key)
        is_opener = opener.verb is Verb.TAP and self._leaves(opener)
        if is_menu or not is_opener or _LANGUAGE.find(opener.label):
            return ()
        offered = self.tried(self.target(opener))
        taps = [i for i in offered if i.verb is Verb.TAP and i.rank is not Rank.LEAVING]
        entries = [item for item in taps if not vocabulary.AGREE.is_whole(item.label)]
        is_choice = len(entries) > 1 and not any(item.verb is Verb.TYPE for item in offered)
        return tuple(entries) if is_choice and all(map(self._is_option, entries)) else ()

    @cached_property
    def choices(self) -> list[tuple[Item, ...]]:
        """The options of each dropdown and each list of choices."""
        items = (item for screen in self.places for item in self.tried(screen.id))
        return list(filter(None, map(self.options, items)))

    def pickers(self, place: str) -> list[Item]:
        """Return the controls that have led to another app, which may be a picker."""
        return list(filter(self._is_picker, self.controls(place)))

    def has_own_rows(self, place: str, kind: str) -> bool:
        keys = (item.key for item in self._items_on(place))
        return any(OWN_MARK in key and kind_of_row(key) == kind for key in keys)

    def listing_of(self, activity: str) -> str | None:
        """Return the first place that has a list whose rows lead to such a page."""
        return self._listings.get(without_numbers(activity))

    def forms(self, place: str) -> list[Form]:
        return self._forms[place]

    def is_first(self, form: Form) -> bool:
        """Whether no earlier page of the site has the same form."""
        return not self._is_site or self._first_forms.get(form.name, form.place) == form.place

    @cached_property
    def asking_permission(self) -> set[str]:
        """The places that have a control that asked for a permission, and where those lead."""
        self.state.store.commit()
        asking = [(self._atlas.place(s), key) for s, key in asking_permission(self.state.store)]
        items = filter(None, (self.item(place, key) for place, key in asking))
        return {*(place for place, _ in asking), *map(self.target, items)}

    def _load_tried(self, place: str) -> list[Item]:
        first: dict[str, Item] = {}
        for item in self._items_on(place):
            if item.status is Status.DONE and not item.state:
                first.setdefault(item.key, item)
        return sorted(first.values(), key=lambda item: item.number)

    def _load_forms(self, place: str) -> list[Form]:
        def owner(item: Item) -> tuple[int, str]:
            return item.form, item.address if item.form else ""

        groups = groupby(sorted(self.tried(place), key=owner), owner)
        return [form for _, own in groups for form in self._forms_in(place, list(own))]

    def _forms_in(self, place: str, items: list[Item]) -> Iterator[Form]:
        """Each run of fields goes with the likeliest of the buttons that follow it."""
        # A form may be laid out as a table, but a list with a field in each row is not one.
        in_form = (item for item in items if item.form or not item.series)
        items = list({(i.series and kind_of_row(i.key)) or i.key: i for i in in_form}.values())
        fields = [item for item in items if item.verb is Verb.TYPE]
        taps = [item for item in items if item.verb is Verb.TAP]
        buttons = [item for item in taps if item.is_submit and not self._is_picker(item)]
        named = [i for i in buttons if any(words.find(i.label) for words in _SUBMITTING)]

        def count_fields_before(button: Item) -> int:
            # A button above all the fields is in the app bar.
            return sum(field.number < button.number for field in fields) or len(fields)

        best = sorted(named or buttons, key=self._likelihood)
        submits = {count_fields_before(button): button for button in best}
        if submits:
            submits[len(fields)] = submits.pop(max(submits))
        enter = next((item for item in items if item.verb is Verb.ENTER), None)
        start = 0
        for end in sorted(submits or [len(fields)]) if fields else ():
            extras = taps if end == len(fields) else []
            yield Form(
                place,
                tuple(fields[start:end]),
                submits.get(end, enter),
                dropdowns=tuple(i for i in extras if is_dropdown(i.kind)),
                tick_boxes=tuple(i for i in extras if i.is_switch),
                pickers=tuple(i for i in extras if i.form and self._is_picker(i)),
            )
            start = end

    def _likelihood(self, button: Item) -> tuple[bool, bool, int]:
        is_deeper = self._atlas.depth(button.led_to) > self._atlas.depth(button.screen)
        return bool(vocabulary.SAVE.find(button.label)), not is_deeper, button.number

    def _items_on(self, place: str) -> Iterator[Item]:
        for screen in self._atlas.screens_of(place):
            yield from self.state.checklist.on_screen(screen)

    def _leaves(self, item: Item) -> bool:
        return item.led_to in self._screens and self.target(item) != self._atlas.place(item.screen)

    def _is_picker(self, item: Item) -> bool:
        leaves_app = not item.link and self._atlas.leaves_app(item.screen, item.key)
        return leaves_app or is_upload(item.kind)

    def _is_option(self, entry: Item) -> bool:
        is_radio = entry.kind.endswith(("RadioButton", "CheckedTextView"))
        is_back = self._atlas.depth(entry.led_to) < self._atlas.depth(entry.screen)
        return is_radio or entry.result in FAULTS or (self._leaves(entry) and is_back)

    def _changes_in_place(self, item: Item) -> bool:
        if not self._leaves(item):
            return item.changes_text or item.result in (Result.CHANGED, Result.NEW_SCREEN)
        return self._atlas.are_namesakes(item.screen, item.led_to) or bool(self.options(item))

    @cached_property
    def _is_site(self) -> bool:
        return any(screen.address for screen in self._screens.values())

    @cached_property
    def _first_forms(self) -> dict[tuple[str, ...], str]:
        places = sorted(self.places, key=_is_not_own)[::-1]
        forms = (form for screen in places for form in self.forms(screen.id))
        return {form.name: form.place for form in forms}

    @cached_property
    def _listings(self) -> dict[str, str]:
        rows = ((s.id, i) for s in reversed(self.places) for i in self.tried(s.id) if i.series)
        return {
            without_numbers(self._screens[row.led_to].activity): place
            for place, row in rows
            if self.opens(row) and not self._atlas.is_popup(place)
        }

    @cached_property
    def _first_openers(self) -> dict[tuple[str, str], str]:
        """For each key and the place that it opens, the first place on which it does so."""
        first: dict[tuple[str, str], str] = {}
        for screen in [*self.places, *self._screens.values()]:
            for item in filter(self.opens, self.tried(screen.id)):
                first.setdefault((item.key, self.target(item)), screen.id)
        return first


def _is_not_own(screen: Screen) -> bool:
    """Probes prefer the page of something that the run made, where they may change anything."""
    return OWN_MARK not in f"{screen.name} {screen.address}"
