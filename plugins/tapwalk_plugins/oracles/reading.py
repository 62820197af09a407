"""What several oracles read from a screen: its place, its texts, and what was entered on it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from tapwalk.api import (
    Node,
    Observation,
    Phrases,
    Problem,
    Role,
    Snapshot,
    Verb,
    controls_of,
    folded,
    identify,
    without_numbers,
)

_SEARCH = Phrases("""
    search, find, filter, query, q, lookup, buscar, such*, recherch*, pesquis*, поиск, 搜索, 検索
""")
_SETTINGS = Phrases("""
    settings, preferences, prefs, ajustes, configuración, einstellungen, paramètres, réglages
    configurações, настройки, 设置, 設定
""")
SAVES = Phrases("""
    ^save, ^add, ^create, ^update, ^apply, ^rename, ^set, ^done$, ^ok$, ^submit, ^post, ^confirm
    ^guardar, ^crear, ^añadir, speichern$, erstellen$, ^enregistrer, ^créer, ^ajouter, ^salvar
    ^criar, ^сохранить, ^создать, ^добавить, ^保存, ^添加, ^追加
""")
_TIME = re.compile(r"\d:\d\d")
_QUOTE_LENGTH = 40


class Place(NamedTuple):
    """Where the user is. Unlike a screen's id, it stays the same as the display turns."""

    activity: str
    name: str
    is_popup: bool


@lru_cache(maxsize=8)
def place_of(shown: Snapshot) -> Place | None:
    """Return the place, or None if the app is not showing."""
    if not shown.in_app:
        return None
    return Place(shown.activity, without_numbers(identify(shown).name), shown.is_popup)


def is_web(shown: Snapshot) -> bool:
    return shown.front is not None and shown.front.place is not None


def worded(shown: Snapshot) -> list[Node]:
    """Return the nodes that say something, other than fields and what OCR has read."""
    return [n for n in shown.nodes if n.wording and n.role not in (Role.FIELD, Role.SEEN)]


def texts_of(shown: Snapshot) -> set[str]:
    return {node.wording for node in worded(shown)}


def shows(shown: Snapshot, text: str) -> bool:
    return any(folded(text) in folded(node.text) for node in shown.nodes)


def tapped_label(step: Observation) -> str:
    return step.action.node.label if step.action and step.action.node else ""


def quoted(text: str) -> str:
    line = " ".join(text.split())
    return f'"{line if len(line) <= _QUOTE_LENGTH else line[:_QUOTE_LENGTH] + "…"}"'


class Entry(NamedTuple):
    """What one control holds: a field's text, a dropdown's choice, or "on" or "off"."""

    label: str
    value: str
    role: Role


@lru_cache(maxsize=8)
def entries_of(shown: Snapshot) -> dict[str, Entry]:
    """Return the entries by their controls' names. Apps rightly drop passwords and searches."""
    entries = {}
    for control in controls_of(shown):
        node = control.node
        switches = [part for part in node.parts() if part.checkable]
        if node.role is Role.FIELD:
            purpose = f"{node.wording} {node.id_name} {node.short_class}"
            if not (node.password or _SEARCH.find(purpose)):
                entries[control.name] = Entry(control.label, node.content, Role.FIELD)
        elif len(switches) == 1:
            value = "on" if switches[0].checked else "off"
            entries[control.name] = Entry(control.label, value, Role.TOGGLE)
        elif node.short_class.endswith(("Spinner", "select")) and node.resource_id:
            choice = next((part.text for part in node.walk() if part.text), "")
            entries[node.resource_id] = Entry(node.description or node.id_name, choice, Role.CHOICE)
    return entries


def fields_of(shown: Snapshot) -> dict[str, Entry]:
    return {name: each for name, each in entries_of(shown).items() if each.role is Role.FIELD}


def problem_on(step: Observation, kind: str, error: str, trace: str, *what: str) -> Problem:
    """Return a problem of the screen that is showing. `what` tells it from others there.

    A phone's screens that are built alike are one bug, even if each is titled by its data.
    """
    activity, screen = step.after.activity, step.screen
    cause = (kind, activity, without_numbers(screen.name), *what)
    group = (kind, activity, "" if is_web(step.after) else screen.family, *what)
    return Problem(kind, error, trace, cause, group=group)


class Path:
    """The pages that the user has passed through since the launch, to the current one."""

    def __init__(self) -> None:
        self.places: list[Place] = []
        self.opened_by: list[str] = []  # for each, the label of what led there

    def follow(self, step: Observation) -> None:
        if step.verb is Verb.STOP:
            self.places, self.opened_by = [], []
        place = place_of(step.after)
        if place in self.places:
            depth = self.places.index(place) + 1
            del self.places[depth:], self.opened_by[depth:]
        elif place and not place.is_popup:
            self.places.append(place)
            self.opened_by.append(tapped_label(step))

    @property
    def is_in_settings(self) -> bool:
        last_two = (f"{each.name} {each.activity.rpartition('.')[2]}" for each in self.places[-2:])
        return any(map(_SETTINGS.find, last_two))


class Choices:
    """The texts of the current page that show what the user chose, such as "Size: M".

    `made` maps each to the texts that it replaced.
    """

    def __init__(self) -> None:
        self.made: dict[str, set[str]] = {}
        self._page: Place | None = None
        self._texts: set[str] = set()

    def follow(self, step: Observation) -> None:
        place = place_of(step.after)
        if place is None or place.is_popup:
            return
        texts, label = texts_of(step.after), folded(tapped_label(step))
        if place != self._page:
            self.made = {}
        elif step.verb is Verb.TAP and label and (gone := self._texts - texts):
            for text in texts - self._texts:
                counts = {old for old in gone if without_numbers(old) == without_numbers(text)}
                is_picked = re.search(rf"(?<!\w){re.escape(label)}(?!\w)", folded(text))
                if (is_picked and label not in map(folded, gone)) or (
                    counts and not _TIME.search(text)
                ):
                    replaced = counts or gone
                    earlier = (self.made.pop(old, set()) for old in replaced)
                    self.made[text] = replaced.union(*earlier) - {text}
        self._page, self._texts = place, texts

    @property
    def showing(self) -> dict[str, set[str]]:
        return {text: old for text, old in self.made.items() if text in self._texts}


def undone(choices: dict[str, set[str]], shown: Snapshot) -> list[tuple[str, str]]:
    """Return each choice that a screen no longer shows, with the older text that is back."""
    texts = texts_of(shown)
    return [
        (new, min(old & texts)) for new, old in choices.items() if new not in texts and old & texts
    ]
