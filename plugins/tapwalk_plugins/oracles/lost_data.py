"""Notices that what a form saved is not there when the same thing is opened again."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

from tapwalk.api import Observation, Phrases, Problem, Snapshot, Verb, folded, row_of
from tapwalk_plugins.oracles.reading import (
    SAVES,
    Entry,
    Place,
    entries_of,
    fields_of,
    place_of,
    problem_on,
    quoted,
    tapped_label,
    texts_of,
    worded,
)

_KIND = "lost-data"
_MOST_REMEMBERED = 200
_MAKES = Phrases("""
    new, add, create, copy, duplicate, clone, compose, reply, nuev*, añadir, neu*, nouve*, ajouter
    nov*, нов*, добавить, 新建, 添加, 新規
""")
_EDITS = Phrases("""
    edit, rename, profile, settings, preferences, editar, perfil, bearbeiten, profil, modifier
    изменить, профиль, 编辑, 編集
""")
_WAS_SAVED = Phrases("""
    saved, updated, edited, successfully, guardado, gespeichert, enregistré, salvo, сохранен*
    已保存
""")
# Such a field is sent along with a change, and is rightly empty the next time.
_ABOUT_THE_CHANGE = Phrases("reason, why, comment, message, reply, change note, summary of change*")
_WAS_NOT = Phrases("not, cannot, cant, couldnt, unable, failed, error, invalid, already, must")


@dataclass(frozen=True)
class _Opening:
    """How a form was opened, and what it held then. The same `way` opens the same thing."""

    way: tuple[str, frozenset[str]]  # the control's label, and the texts of the page it was on
    entries: dict[str, Entry]
    words: str  # that label, and the form's name


@dataclass(frozen=True)
class _Save:
    opening: _Opening
    entries: dict[str, Entry]
    is_accepted: bool

    @property
    def changes(self) -> dict[str, Entry]:
        old = self.opening.entries
        return {name: new for name, new in self.entries.items() if old.get(name, new) != new}


class LostData:
    """Remembers what each form saved, and compares that with each form that opens.

    A form shows the same thing again if its first field holds what was saved there, or if it edits
    something and was opened in the same way.
    """

    def __init__(self) -> None:
        self._saves: deque[_Save] = deque(maxlen=_MOST_REMEMBERED)
        self._opening: _Opening | None = None
        self._page: Place | None = None
        self._page_texts: frozenset[str] = frozenset()
        self._twins: set[str] = set()  # texts that several rows share, and that so name no thing

    def __call__(self, step: Observation) -> Iterator[Problem]:
        if not step.keeps_data:
            return
        before, now = place_of(step.before), place_of(step.after)
        if before and not before.is_popup:
            self._note_page(step.before)
        if self._opening and step.submits and fields_of(step.before):
            self._saves.append(_Save(self._opening, entries_of(step.before), _is_accepted(step)))
        # A dialog or a dropdown that closes over a form has not opened it.
        is_tapped_open = (
            step.verb is Verb.TAP and not step.submits and now not in (before, self._page)
        )
        if (
            now
            and (is_tapped_open or step.verb in (Verb.OPEN, Verb.RELOAD))
            and fields_of(step.after)
        ):
            way, words = (tapped_label(step), self._page_texts), f"{tapped_label(step)} {now.name}"
            self._opening = _Opening(way, entries_of(step.after), words)
            yield from self._compare(step, self._opening)

    def _note_page(self, page: Snapshot) -> None:
        self._page, self._page_texts = place_of(page), frozenset(texts_of(page))
        titles = Counter(row.label for row in {row_of(node) for node in worded(page)} if row)
        self._twins.update(title for title, count in titles.items() if count > 1)

    def _compare(self, step: Observation, opened: _Opening) -> Iterator[Problem]:
        first = next(iter(fields_of(step.after)))
        title = opened.entries[first].value
        if _MAKES.find(opened.words) or title in self._twins:
            return
        saves = [save for save in self._saves if _is_same_thing(save, opened, first)]
        if not saves or not saves[-1].is_accepted:
            return
        for name, saved in saves[-1].changes.items():
            now, old = opened.entries.get(name), saves[-1].opening.entries[name]
            others = {folded(save.changes[name].value) for save in saves if name in save.changes}
            is_lost = now and now.value in ("", old.value) and folded(now.value) not in others
            is_passing = not old.value and _ABOUT_THE_CHANGE.find(f"{saved.label} {name}")
            if now and is_lost and saved.value.strip() and not is_passing:
                error = f"{quoted(saved.label)} does not hold what was saved in it"
                trace = f"{quoted(saved.value)} was saved, and it now holds {quoted(now.value)}."
                yield problem_on(step, _KIND, error, trace)
                return


def _is_same_thing(save: _Save, opened: _Opening, first: str) -> bool:
    title = opened.entries[first].value
    if _is_name(title) and first in save.entries and save.entries[first].value == title:
        return True
    is_edit = _is_name(title) or _EDITS.find(opened.words)
    return bool(is_edit) and save.opening == opened


def _is_name(text: str) -> bool:
    return sum(map(str.isalpha, text)) >= 3


def _is_accepted(step: Observation) -> bool:
    """Whether the app took the form: it closed without a complaint, or said that it had saved."""
    # A page's script may throw at every load, whatever its form did.
    has_failed = any(problem.kind != "exception" for problem in step.device_problems)
    is_fair = not (step.odd_input or has_failed or Verb.OFFLINE in step.conditions)
    now = place_of(step.after)
    if not (is_fair and now and step.verb is Verb.TAP and SAVES.find(tapped_label(step))):
        return False
    has_closed = now != place_of(step.before) and not now.is_popup
    said = [*step.toasts(), *(() if has_closed else texts_of(step.after) - texts_of(step.before))]
    if any(map(_WAS_NOT.find, said)):
        return False
    is_same_form = fields_of(step.after).keys() == fields_of(step.before).keys()
    return (has_closed and not is_same_form) or any(map(_WAS_SAVED.find, said))
