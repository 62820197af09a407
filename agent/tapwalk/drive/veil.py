"""Masks secrets in whatever comes from a device, before anything can store it."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import replace
from urllib.parse import quote_plus

from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import MASK, Snapshot

# A CSV can bring a new password in every row, and only the latest can still be on a screen.
_PASSING_SECRETS = 16
_SHORTEST_INSIDE_A_WORD = 6
_QUOTED = re.compile(r'".*"')


class Veil:
    def __init__(self) -> None:
        self._lasting: set[str] = set()
        self._passing: deque[str] = deque(maxlen=_PASSING_SECRETS)
        self._secrets: re.Pattern[str] | None = None
        self.has_masked = False
        self.needs_ocr = False  # something private may show where the tree does not say so

    def keep_secret(self, secret: str, *, for_good: bool = False) -> None:
        if not secret.strip() or self.is_secret(secret):
            return
        (self._lasting.add if for_good else self._passing.append)(secret)
        forms = {form for s in (*self._lasting, *self._passing) for form in (s, quote_plus(s))}
        longest_first = sorted(forms, key=len, reverse=True)
        self._secrets = re.compile("|".join(map(_pattern_of, longest_first)), re.IGNORECASE)

    def is_secret(self, text: str) -> bool:
        return text in self._lasting or text in self._passing

    def note_typed_by_sight(self, text: str) -> None:
        self.needs_ocr |= self.is_secret(text)

    def hide(self, text: str) -> str:
        return self._secrets.sub(MASK, text) if self._secrets and text else text

    def hide_quotes(self, reason: str) -> str:
        """For a reason that quotes an unmasked screen, where a part of a secret may stand."""
        return without_quotes(reason) if self.has_masked else reason

    def over(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot with what is private masked. The original is kept as its `unmasked`."""
        changes = {node: masked for node in snapshot.nodes if (masked := self._masked(node))}
        activity = self.hide(snapshot.activity)
        place = snapshot.front.place if snapshot.front else None
        if place and (self.hide(place.name + place.heading) != place.name + place.heading):
            name, heading, *marks = map(self.hide, (place.name, place.heading, *place.marks))
            place = replace(place, name=name, heading=heading, marks=tuple(marks))
        if snapshot.front is None or not (
            changes or activity != snapshot.activity or place != snapshot.front.place
        ):
            return snapshot
        self.has_masked = True

        def rebuild(node: Node) -> Node:
            text, description, hint, link = changes.get(node) or node.words
            children = tuple(map(rebuild, node.children))
            return replace(
                node, text=text, description=description, hint=hint, link=link, children=children
            )

        front = replace(snapshot.front, root=rebuild(snapshot.front.root), place=place)
        return replace(snapshot, front=front, activity=activity, unmasked=snapshot)

    def _masked(self, node: Node) -> tuple[str, ...] | None:
        if not (self._secrets or node.password):
            return None
        text, *others = map(self.hide, node.words)
        # Web views and Compose can report a password in the clear.
        if node.password and node.hint and node.text != node.hint and node.text.strip("•"):
            text = MASK
        return None if (text, *others) == node.words else (text, *others)


def without_quotes(reason: str) -> str:
    return _QUOTED.sub(f'"{MASK}"', reason)


def _pattern_of(secret: str) -> str:
    """A PIN of 2024 must not be found in 120245, which would give it away."""
    literal = re.escape(secret)
    return literal if len(secret) >= _SHORTEST_INSIDE_A_WORD else rf"(?<![^\W_]){literal}(?![^\W_])"
