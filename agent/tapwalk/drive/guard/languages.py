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
from tapwalk.ui.text import Phrases, one_line

CHANGING = "changing the language"
_OTHER_CODES = ("no", "fil", "zh")  # of listed languages
_DEFAULT = Phrases("system, default, auto, automatic, device")
_LONGEST_CAPTION = 3  # words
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
        fixed = self._window.active.walk(
            unless=lambda n: n.role is Role.LIST and not (is_popup or n in self._menus)
        )
        # A description such as "Navigate up" may come from Android, in the phone's own language.
        shown = (node for node in fixed if node.role is not Role.FIELD)
        said = (
            node.text
            for node in shown
            if node.text and (is_popup or _is_of_control(node) or self.is_in_menu(node))
        )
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
    def _names(self) -> set[str]:
        """The texts that name a language, in itself or in English."""
        return {
            text for text in self._texts if _is_listed(language_named(text, in_english_too=True))
        }

    @cached_property
    def _is_choice_of_language(self) -> bool:
        if sum(_is_listed(language_named(text)) for text in self._names) > 1:
            return True
        captions = (text for text in self._texts if len(text.split()) <= _LONGEST_CAPTION)
        if len(self._names) > 1 and any(map(harms.LANGUAGE.find, captions)):
            return True
        # With no such caption, "Spanish" and "French" on a page may be the names of courses.
        is_popup = self._window.kind is WindowKind.POPUP
        is_titled_so = self._names and harms.LANGUAGE.find(layout.title_of(self._window))
        return bool(is_titled_so) or (is_popup and len(self._names) >= _FEWEST_IN_ENGLISH)

    def _is_choice(self, node: Node) -> bool:
        """An entry such as "System default" can change the language too."""
        if node.label in self._names or _DEFAULT.find(node.label):
            return True
        is_option = layout.is_in_list(node) or any(part.checkable for part in node.walk())
        return is_option and node.parent in self._lists_of_names

    @cached_property
    def _lists_of_names(self) -> set[Node]:
        """The nodes most of whose children name a language."""
        return {
            node
            for node in self._window.nodes
            if 2 * len(self._names & {each.label for each in node.children}) > len(node.children)
        }

    def is_in_menu(self, node: Node) -> bool:
        """Whether it is one of a page's fixed entries, which can be commands as buttons are."""
        return any(each in self._menus for each in node.ancestors())

    @cached_property
    def _menus(self) -> set[Node]:
        lists = (node for node in self._window.active.walk() if node.role is Role.LIST)
        return {node for node in lists if layout.is_menu(node, self._window, "")}


def _is_listed(code: str | None) -> bool:
    return code in word_lists() or code in _OTHER_CODES


def _is_code(label: str) -> bool:
    return (label.isupper() or label.islower()) and _is_listed(label.lower())


def _is_of_control(node: Node) -> bool:
    return node.takes_touch or (node.parent is not None and layout.is_control(node.parent))
