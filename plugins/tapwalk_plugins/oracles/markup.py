"""Notices that typed text came back as markup."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from tapwalk.api import Node, Observation, Problem, Verb, folded
from tapwalk_plugins.oracles.reading import is_web, problem_on, quoted, worded

_KIND = "markup"
_TAG = re.compile(r"</?[a-z][^<>]*>")
_TAG_WITH_ID = re.compile(r"<[a-z]+ id=(\w+)>")
_ENTITY = re.compile(r"&(lt|gt|amp|quot|#\d+|#x\w+);")
_SHORTEST = 6


class Markup:
    """Looks for typed text whose tags were obeyed, or whose signs were escaped once too often.

    A page may rightly strip tags, so there the tag must have become an element. A field of many
    lines may be meant to take markup. A phone's tree has no styles, so there a text that has lost
    its tags is reported whether they were obeyed or stripped.
    """

    def __init__(self) -> None:
        self._typed: set[str] = set()  # the texts that have signs to escape
        self._tagged: set[str] = set()  # those with tags, which went into a field of one line

    def __call__(self, step: Observation) -> Iterator[Problem]:
        action = step.action
        if action and action.verb is Verb.TYPE and html.escape(action.text) != action.text:
            self._typed.add(folded(action.text))
            is_one_line = action.node and not is_web(step.before)
            if _TAG.search(action.text) and (is_one_line or _is_input(action.node)):
                self._tagged.add(action.text)
        if not (self._typed and step.after.in_app):
            return
        if trace := next(self._signs(step), None):
            error = f"{step.screen.name} shows typed text as markup"
            yield problem_on(step, _KIND, error, trace)

    def _signs(self, step: Observation) -> Iterator[str]:
        texts = [node.text for node in step.after.nodes if _ENTITY.search(node.text)]
        for text in texts:
            if any(typed in folded(html.unescape(text)) for typed in self._typed):
                yield f"It shows {quoted(text)}, in which the typed signs are escaped twice."
        for typed in self._tagged:
            if is_web(step.after):
                ids = _TAG_WITH_ID.findall(typed)
                is_obeyed = any(f"#{id}" in node.markup for id in ids for node in step.after.nodes)
                is_obeyed |= any(node.resource_id in ids for node in step.after.nodes)
            else:
                bare = folded(_TAG.sub("", typed))
                is_obeyed = len(bare) >= _SHORTEST and any(
                    bare in folded(node.wording) for node in worded(step.after)
                )
            if is_obeyed:
                yield f"{quoted(typed)} was typed, and its tags were not shown as text."


def _is_input(field: Node | None) -> bool:
    return field is not None and field.class_name.startswith("input")
