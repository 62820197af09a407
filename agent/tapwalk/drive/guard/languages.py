"""Keeps a run in the language that it began in, and notices one that the guard cannot read."""

from __future__ import annotations

from functools import cached_property
from itertools import islice

from tapwalk.drive.guard import harms
from tapwalk.drive.guard.links import sets_language
from tapwalk.ui import layout
from tapwalk.ui.languages.meaning import word_lists
from tapwalk.ui.languages.names import language_named
from tapwalk.ui.languages.reading import unlisted_language_of
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Window, WindowKind
from tapwalk.ui.text import one_line

CHANGING = "changing the language"
_OTHER_CODES = ("no", "fil", "zh")  # of listed languages
_FEWEST_IN_ENGLISH = 3
_MOST_LABELS, _LONGEST_LABEL = 40, 200


class LanguageRules:
    """Judges one window's controls as choices of a language. `BuiltinRules` has one."""

    def __init__(self, window: Window, address: str) -> None:
        self._window = window
        self._address = address

    def objection(self, node: Node) -> str | None:
        label = node.label
        is_language = (
            _is_listed(language_named(label))
            or sets_language(node.link, self._address)
            or (_is_code(label) and self._has_codes)
            or (self._is_choice_of_language and (self._is_choice(node) or language_named(label)))
        )
        return f'{CHANGING}: "{one_line(label)}"' if is_language else None

    @cached_property
    def unreadable(self) -> str | None:
        """The name of the window's language, if it is clearly one with no word list."""
        if self._is_choice_of_language:
            return None
        # Rows and fields hold data, which may be in any language.
        is_popup = self._window.kind is WindowKind.POPUP
        fixed = self._window.active.walk(unless=lambda n: n.role is Role.LIST and not is_popup)
        # A description such as "Navigate up" may come from Android, in the phone's own language.
        shown = (node for node in fixed if node.role is not Role.FIELD)
        said = (node.text for node in shown if node.text and (is_popup or _is_of_control(node)))
        labels = dict.fromkeys([layout.title_of(self._window), *islice(said, _MOST_LABELS)])
        return unlisted_language_of(tuple(label[:_LONGEST_LABEL] for label in labels))

    @cached_property
    def _texts(self) -> set[str]:
        return {node.wording for node in self._window.active.walk() if node.wording}

    @cached_property
    def _has_codes(self) -> bool:
        """Whether it has a row such as "EN | DE"."""
        return "EN" in self._texts or "en" in self._texts

    @cached_property
    def _is_choice_of_language(self) -> bool:
        own = {language_named(text) for text in self._texts}
        if sum(map(_is_listed, own)) > 1 or self._is_titled_so:
            return True
        # Outside a dialog, "Spanish" and "French" are likelier to be the names of courses.
        named = (language_named(text, in_english_too=True) for text in self._texts)
        is_popup = self._window.kind is WindowKind.POPUP
        return is_popup and sum(map(_is_listed, named)) >= _FEWEST_IN_ENGLISH

    @cached_property
    def _is_titled_so(self) -> bool:
        """Whether it is called "Language" or "Choose a language"."""
        title = layout.title_of(self._window)
        has_names = any(language_named(text, in_english_too=True) for text in self._texts)
        return harms.LANGUAGE.is_whole(title) or (has_names and bool(harms.LANGUAGE.find(title)))

    def _is_choice(self, node: Node) -> bool:
        """An entry such as "System default" can change the language too."""
        if self._window.kind is WindowKind.POPUP or self._is_titled_so:
            return True
        is_radio = any(part.role is Role.CHOICE for part in node.walk())
        beside = node.parent.children if node.parent and is_radio else ()
        return any(language_named(other.label) for other in beside)


def _is_listed(code: str | None) -> bool:
    return code in word_lists() or code in _OTHER_CODES


def _is_code(label: str) -> bool:
    return (label.isupper() or label.islower()) and _is_listed(label.lower())


def _is_of_control(node: Node) -> bool:
    return node.takes_touch or (node.parent is not None and layout.is_control(node.parent))
