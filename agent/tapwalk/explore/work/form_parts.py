"""Finds the fields and choices that belong to the form which a control would send."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tapwalk.explore.work.shown_forms import OFF, is_radio, value_of
from tapwalk.ui import forms, layout, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node, Region, Role
from tapwalk.ui.snapshot import Window

_LONGEST_CHIP = 12  # characters


def sends(element: Element, window: Window) -> bool:
    """Whether a control may send a form. "Add to cart" does, though it has no field to type in."""
    node = element.node
    if forms.submits(element, window):
        return True
    is_plain = element.verb is Verb.TAP and not (node.link or element.series or element.in_menu)
    meanings = (vocabulary.SUBMIT, vocabulary.SAVE, vocabulary.ONWARD)
    is_named = is_plain and any(meaning.find(node.label) for meaning in meanings)
    return is_named and not (
        node.role is Role.FIELD or forms.flips(node) or node.region is Region.SITE
    )


def opens_chooser(node: Node) -> bool:
    return node.read_only or forms.is_dropdown(node.short_class)


@dataclass(frozen=True)
class FormParts:
    """The `controls` of one form, in their order on the screen, and its `submit`."""

    submit: Element
    controls: list[Element]

    @classmethod
    def of(cls, submit: Element, elements: Sequence[Element]) -> FormParts:
        """A form is a phone's whole screen, and a page's `<form>` or else its nearest fields."""
        own = [each for each in elements if each.node.form == submit.node.form]
        if layout.is_in_browser(submit.node) and not submit.node.form:
            holders = {part for e in own if _takes_value(e) for part in e.node.ancestors()}
            frame = next((part for part in submit.node.ancestors() if part in holders), None)
            own = [each for each in own if frame and each.node.is_within(frame)]
        return cls(submit, [each for each in own if each is not submit])

    @property
    def fields(self) -> list[Element]:
        return [each for each in self.controls if each.verb is Verb.TYPE]

    @property
    def choice_groups(self) -> list[list[Element]]:
        """The radio buttons and chips, by their group or the nearest node that holds several."""
        choices = [each for each in self._taps if _is_choice(each.node)]
        holding: defaultdict[Node, list[Element]] = defaultdict(list)
        for choice in choices:
            for part in choice.node.ancestors():
                holding[part].append(choice)
        groups: defaultdict[object, list[Element]] = defaultdict(list)
        for choice in choices:
            frame = next((part for part in choice.node.ancestors() if len(holding[part]) > 1), None)
            groups[choice.node.group or frame].append(choice)
        return list(groups.values())

    def unanswered(self) -> Iterator[Element]:
        """Yield what to tap for each choice that is yet to be made."""
        for each in self._taps:
            node = each.node
            if forms.is_dropdown(node.short_class):
                is_empty = any(shown.markup == "no value" for shown in node.children)
                is_open = is_empty or forms.is_blank(value_of(node))
            elif node.read_only:
                is_open = not node.content
            else:
                is_needed = node.is_invalid and node.checkable and not _is_choice(node)
                is_open = (is_needed or forms.is_upload(node.short_class)) and not node.checked
            if is_open:
                yield each
        for group in self.choice_groups:
            if all(value_of(each.node) == OFF for each in group):
                yield group[0]

    def optional(self) -> Iterator[Element]:
        """Yield what else a form that was refused may need: tick boxes, and chips with no state."""
        lines: defaultdict[tuple[Node | None, int], list[Element]] = defaultdict(list)
        for each in self._taps:
            node = each.node
            is_box = node.short_class.lower().endswith("checkbox") and not node.checked
            if is_box and not each.series:  # a row's box would choose existing data
                yield each
            is_worded = any(part.text for part in node.parts())  # a row of icons is a toolbar
            is_short = len(node.label) <= _LONGEST_CHIP and not (node.link or node.checkable)
            if (
                is_short
                and is_worded
                and node.role is not Role.FIELD
                and node.bounds.bottom <= self.submit.node.bounds.top
            ):
                lines[node.parent, node.bounds.top].append(each)
        for first, *others in lines.values():
            if others and not any(
                e.node.selected or forms.is_leaving(e.node) for e in (first, *others)
            ):
                yield first

    @property
    def _taps(self) -> list[Element]:
        return [each for each in self.controls if each.verb is Verb.TAP]


def _takes_value(element: Element) -> bool:
    node = element.node
    return (
        node.role is Role.FIELD
        or opens_chooser(node)
        or _is_choice(node)
        or forms.is_upload(node.short_class)
    )


def _is_choice(node: Node) -> bool:
    is_chip = node.checkable and node.role is not Role.TOGGLE
    return (is_chip or is_radio(node)) and not layout.is_tab(node)
