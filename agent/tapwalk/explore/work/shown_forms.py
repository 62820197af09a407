"""Groups a screen's fields, switches and dropdowns into forms, and reads what they hold."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tapwalk.ui import forms, layout, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node, Role
from tapwalk.ui.text import Phrases

ON, OFF = "on", "off"
_FINISHING = Phrases("done, finish, listo, fertig, terminer, terminé, concluir, готово, 完成, 完了")
_NEW = Phrases("^new, ^add, ^create, ^nuev*, ^neue*, ^nouve*, ^novo, ^nova, ^нов*, ^新建, ^新規")
_LOOKING = Phrases("preview, view, show, search, next, vorschau, aperçu, vista previa, просмотр")
_LONGEST_NEW_TITLE = 3  # words
_SHORTEST_NAME = 3  # letters


@dataclass(frozen=True)
class ShownForm:
    """The `controls` that hold a value, by key, and the `submits` that may send them together."""

    controls: dict[str, Element]
    submits: list[Element]

    @cached_property
    def values(self) -> dict[str, str]:
        return {key: value_of(element.node) for key, element in self.controls.items()}

    @cached_property
    def fields(self) -> list[str]:
        return [key for key, element in self.controls.items() if element.verb is Verb.TYPE]

    @cached_property
    def name_field(self) -> str | None:
        """The first field that holds words or, if every field is filled, the first of all."""
        worded = (key for key in self.fields if has_words(self.values[key]))
        is_filled = self.fields and all(self.values[key] for key in self.fields)
        return next(worded, self.fields[0] if is_filled else None)

    @cached_property
    def saves(self) -> bool:
        return any(vocabulary.SAVE.find(each.label) for each in self.submits)

    @cached_property
    def other_commands(self) -> list[Element]:
        """A page's buttons beside Save that send the form too, such as "Submit for review"."""
        sending = (each for each in self.submits if self.saves and each.node.submits)
        return [
            each
            for each in sending
            if not (_saves(each.label) or _LOOKING.find(each.label) or forms.is_leaving(each.node))
        ]

    @cached_property
    def adds(self) -> bool:
        """Whether its buttons only add, search or go on, so that what it holds are defaults."""
        buttons = [each for each in self.submits if each.verb is Verb.TAP]
        named = [each for each in buttons if each.node.submits or _is_named(each)]
        return bool(named) and all(_adds(each.label) for each in named)

    @cached_property
    def searches(self) -> bool:
        buttons = (each for each in self.submits if each.verb is Verb.TAP)
        return any(vocabulary.SEARCH.find(each.label) for each in buttons)

    def is_titled_new(self, title: str) -> bool:
        """Whether a title is one such as "Add" or "New note", and not the name of what it edits."""
        names_it = any(_NEW.find(value) and value in title for value in self.values.values())
        is_short = len(title.split()) <= _LONGEST_NEW_TITLE and not names_it
        return is_short and bool(_NEW.find(title))


def forms_among(elements: Sequence[Element]) -> list[ShownForm]:
    """Return the forms of one screen. Controls that are in no form count as one more."""
    saving = {each.node.form for each in elements if each.node.submits and _saves(each.label)}
    holders = [e for e in elements if _holds_value(e) and not _is_search_box(e, saving)]
    if not holders:
        return []
    fields = [each.node for each in holders if each.verb is Verb.TYPE]
    submits = [each for each in elements if _may_submit(each, fields)]
    saves = [e.node for e in submits if not e.node.form and e.verb is Verb.TAP and _saves(e.label)]
    frames = _frames_of(saves, fields)

    def form_of(node: Node) -> object:
        return node.form or next((part for part in node.ancestors() if part in frames), None)

    groups: defaultdict[object, ShownForm] = defaultdict(lambda: ShownForm({}, []))
    for element in holders:
        groups[form_of(element.node)].controls[element.key] = element
    for element in submits:
        groups[form_of(element.node)].submits.append(element)
    return [form for form in groups.values() if form.controls]


def value_of(node: Node) -> str:
    if node.role in (Role.FIELD, Role.SLIDER):
        return node.content
    if forms.is_dropdown(node.short_class):
        return next((part.text for part in node.walk() if part.text), "")
    return ON if any(part.checked for part in node.walk()) else OFF


def is_radio(node: Node) -> bool:
    return any(part.role is Role.CHOICE for part in node.parts())


def has_words(text: str) -> bool:
    return sum(map(str.isalpha, text[:200])) >= _SHORTEST_NAME or not text[:200].isascii()


def _holds_value(element: Element) -> bool:
    node = element.node
    if element.verb is Verb.TYPE:
        return not node.password
    if element.verb is Verb.DRAG:  # only a page's slider says what it holds, and can be set
        return node.role is Role.SLIDER and layout.is_in_browser(node)
    is_picked = node.read_only or forms.is_upload(node.short_class)
    return element.verb is Verb.TAP and (
        is_picked or forms.is_dropdown(node.short_class) or forms.flips(node)
    )


def _is_search_box(element: Element, saving_forms: set[int]) -> bool:
    """A field such as "Search description" is saved with the rest of its form."""
    is_saved = bool(element.node.form) and element.node.form in saving_forms
    return element.verb is Verb.TYPE and forms.is_search(element.node) and not is_saved


def _may_submit(element: Element, fields: list[Node]) -> bool:
    node = element.node
    if element.verb is Verb.ENTER:
        return node.class_name != "textarea"
    if element.verb is Verb.TAP and node.submits:
        return True
    if element.verb is not Verb.TAP or node.link or node.role is Role.FIELD or node.form:
        return False
    if _holds_value(element) or forms.is_leaving(node):
        return False
    is_below = (
        bool(fields) and node.role is Role.BUTTON and node.bounds.top >= fields[-1].bounds.top
    )
    return _saves(element.label) or (not element.series and (is_below or _is_named(element)))


def _is_named(element: Element) -> bool:
    return _saves(element.label) or _adds(element.label)


def _saves(label: str) -> bool:
    return any(words.find(label) for words in (vocabulary.SAVE, vocabulary.AGREE, _FINISHING))


def _adds(label: str) -> bool:
    return not _saves(label) and bool(
        vocabulary.SUBMIT.find(label) or vocabulary.ONWARD.find(label)
    )


def _frames_of(saves: list[Node], fields: list[Node]) -> set[Node]:
    """Where a page edits several things, return the largest node around each Save's fields."""
    around_fields = {part for field in fields for part in field.ancestors()}
    nearest = {next((a for a in save.ancestors() if a in around_fields), None) for save in saves}
    inner = {node for node in nearest if node}
    inner -= {outer for node in inner for outer in node.ancestors()}
    holders: defaultdict[Node, int] = defaultdict(int)
    for part in (part for node in inner for part in (node, *node.ancestors())):
        holders[part] += 1
    if len(inner) < 2:
        return set()
    return {[p for p in (node, *node.ancestors()) if holders[p] == 1][-1] for node in inner}
