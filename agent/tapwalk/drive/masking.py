"""Masks secrets and private text in whatever comes from a device, before anything can store it."""

from __future__ import annotations

import html
import json
import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from tapwalk.settings.patterns import TimedPattern
from tapwalk.settings.tables import PrivacySettings
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import MASK, Place, Snapshot
from tapwalk.ui.text import printable

# A CSV can bring a new password in every row, and only the latest can still be on a screen.
_PASSING_SECRETS = 16
_SHORTEST_INSIDE_A_WORD = 6
_REMEMBERED_TEXTS = 256
_SHORTEST_REMEMBERED = 3
_DEEPEST_ESCAPING = 8
_END_OF_AN_EXCERPT = 32_000
_LONGEST_SECRET = 4000
_NUMBER = re.compile(r"\d[\d,.]{2,}\d")
_GAP = r"[\s()./-]"
_CODE = re.compile(r"[A-Za-z]*\d[A-Za-z\d]*")
_QUOTED = re.compile(r'".*"')
_Mask = Callable[[str], str]


class Masker:
    """Replaces secrets, and whatever `privacy.mask` names, with a mask.

    One instance serves all the devices of a run. Call `keep_secret` before a secret is typed.
    """

    def __init__(self, privacy: PrivacySettings) -> None:
        self._ids = [mask.id for mask in privacy.mask if mask.id]
        patterns = (mask.pattern for mask in privacy.mask if mask.pattern)
        self._patterns = [TimedPattern(pattern, "privacy.mask") for pattern in patterns]
        self._seen_by_id: deque[str] = deque(maxlen=_REMEMBERED_TEXTS)
        self._lasting: set[str] = set()
        self._passing: deque[str] = deque(maxlen=_PASSING_SECRETS)
        self._secrets: re.Pattern[str] | None = None
        self._codes: re.Pattern[str] | None = None
        self.has_masked = False
        # Something private may show where the tree does not say so.
        self.needs_ocr = bool(privacy.mask)

    def keep_secret(self, secret: str, *, for_good: bool = False) -> None:
        """Mask this text from now on. Unless it is `for_good`, newer secrets push it out."""
        if not secret.strip() or self.is_secret(secret):
            return
        (self._lasting.add if for_good else self._passing.append)(secret)
        secrets = (*self._lasting, *self._passing)
        self._secrets = _any_of({form for each in secrets for form in _forms_of(each)})
        self._codes = _grouped_anyhow(secrets)

    def is_secret(self, text: str) -> bool:
        return text in self._lasting or text in self._passing

    def note_typed_by_sight(self, text: str) -> None:
        self.needs_ocr |= self.is_secret(text)

    def mask_text(self, text: str) -> str:
        """Mask a text from outside a tree, such as a log line or an error.

        It also masks what the nodes with a masked id held on earlier screens.
        """
        by_id = _any_of(self._seen_by_id)
        return self._mask_text(text, by_id)

    def _mask_text(self, text: str, by_id: re.Pattern[str] | None) -> str:
        hidden = plain = self._cover(text, by_id)
        # An address may hold a secret in escaped form, and be escaped again inside another.
        for _ in range(_DEEPEST_ESCAPING):
            if "%" not in plain:
                break
            spaced, plain = unquote_plus(plain), unquote(plain)
            for form in (plain, spaced):
                if (covered := self._cover(form, by_id)) != form:
                    hidden = plain = covered
                    break
        return hidden

    def excerpt(self, text: str) -> str:
        """Return a text masked and fit to print. A long one keeps only its two ends."""
        if len(text) > 2 * _END_OF_AN_EXCERPT:
            # A cut may split a secret, so what is next to it is dropped after the masking.
            head = self.mask_text(text[:_END_OF_AN_EXCERPT])[:-_LONGEST_SECRET]
            tail = self.mask_text(text[-_END_OF_AN_EXCERPT:])[_LONGEST_SECRET:]
            return printable(f"{head} […] {tail}")
        return printable(self.mask_text(text))

    def _cover(self, text: str, by_id: re.Pattern[str] | None) -> str:
        # Every pattern searches the original text, since one mask could split another's match.
        patterns = filter(None, [self._secrets, self._codes, by_id, *self._patterns])
        spans = sorted(found.span() for each in patterns for found in each.finditer(text))
        parts, shown_from = [], 0
        for start, end in spans:
            if end > start >= shown_from:
                parts += [text[shown_from:start], MASK]
            shown_from = max(shown_from, end) if end > start else shown_from
        return "".join(parts) + text[shown_from:]

    def mask_quotes(self, reason: str) -> str:
        """Mask all that a reason quotes from an unmasked screen, as it may be part of a secret."""
        return without_quotes(reason) if self.has_masked else reason

    def mask_snapshot(self, snapshot: Snapshot) -> Snapshot:
        """Return the snapshot with private text masked. The original is its `unmasked`."""
        listed = self._listed(snapshot)
        texts = {text for node in listed for text in _held_by(node)}
        texts = {text for text in texts if len(text) >= _SHORTEST_REMEMBERED}
        # A log has the number without the words round it, and often without its commas.
        numbers = {n for text in texts for n in _NUMBER.findall(text)}
        loose = texts | numbers | {number.replace(",", "") for number in numbers}
        self._seen_by_id.extend(sorted(loose.difference(self._seen_by_id)))
        # Use only this screen's texts, or its id would depend on the screens before it.
        mask = partial(self._mask_text, by_id=_any_of(texts))
        changes = {
            node: masked
            for node in snapshot.nodes
            if (masked := self._masked(node, mask, is_listed=node in listed))
        }
        names = {node: new for node in snapshot.nodes if (new := self._masked_names(node, mask))}
        activity = mask(snapshot.activity)
        if mask(snapshot.address) != snapshot.address:
            snapshot = replace(snapshot, address="")
        place = snapshot.front.place if snapshot.front else None
        if place:
            name, heading, *marks = map(mask, (place.name, place.heading, *place.marks))
            sole_marks = tuple(map(mask, place.sole_marks))
            place = Place(name, heading, tuple(marks), place.family, sole_marks)
        if snapshot.front is None or not (
            changes or names or activity != snapshot.activity or place != snapshot.front.place
        ):
            return snapshot
        self.has_masked = True

        def rebuild(node: Node) -> Node:
            text, description, hint, link = changes.get(node) or node.words
            children = tuple(map(rebuild, node.children))
            return replace(
                node,
                text=text,
                description=description,
                hint=hint,
                link=link,
                children=children,
                **names.get(node, {}),
            )

        front = replace(snapshot.front, root=rebuild(snapshot.front.root), place=place)
        return replace(snapshot, front=front, activity=activity, unmasked=snapshot)

    def _masked_names(self, node: Node, mask: _Mask) -> dict[str, Any]:
        """Return the fields of a node, other than its words, that hold private text."""
        names: dict[str, Any] = {}
        if self._patterns and any(self._is_in_id(pattern, node) for pattern in self._patterns):
            names["resource_id"] = mask(node.resource_id)
        if node.group and (group := mask(node.group)) != node.group:
            names["group"] = group
        if node.drop and (label := mask(node.drop.label)) != node.drop.label:
            names["drop"] = node.drop._replace(label=label)
        return names

    def _is_in_id(self, pattern: TimedPattern, node: Node) -> bool:
        """Whether a node's id holds private text, as when a page makes an id of an address.

        A mask given as a bare word is both an id and a pattern, and must not mask that id itself.
        """
        return pattern.pattern not in self._ids and bool(pattern.search(node.resource_id))

    def _listed(self, snapshot: Snapshot) -> set[Node]:
        """Return the nodes that a masked id names, with all that is inside them."""
        return {
            part
            for node in (snapshot.nodes if self._ids else ())
            if node.resource_id
            and any(
                fnmatchcase(n, id) for id in self._ids for n in (node.resource_id, node.id_name)
            )
            for part in node.walk()
        }

    def _masked(self, node: Node, mask: _Mask, *, is_listed: bool) -> tuple[str, ...] | None:
        if not (self._secrets or self._ids or self._patterns or node.password):
            return None
        private = _held_by(node) if is_listed else ()
        text, *others = (MASK if said in private else said and mask(said) for said in node.words)
        # Web views and Compose can report a password in the clear.
        if node.password and node.hint and node.content.strip("•"):
            text = MASK
        return None if (text, *others) == node.words else (text, *others)


def _forms_of(secret: str) -> set[str]:
    """Return a secret as it is, and as it is escaped in an address, in JSON and in HTML."""
    in_json = (json.dumps(secret, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False))
    return {
        secret,
        secret.replace(" ", "+"),
        quote_plus(secret),
        quote(secret),
        quote(secret, ""),
        html.escape(secret),
        *in_json,
    }


def _held_by(node: Node) -> set[str]:
    """Return a node's texts. A hint is left out, since it only says what a field is for."""
    return {node.text, node.description, node.link} - {"", node.hint}


def _any_of(texts: Iterable[str]) -> re.Pattern[str] | None:
    return _union(map(_pattern_of, _longest_first(texts)))


def _grouped_anyhow(secrets: Iterable[str]) -> re.Pattern[str] | None:
    """Match codes and card numbers however a field has split them into groups."""
    bare = (re.sub(_GAP, "", secret) for secret in secrets)
    codes = (
        each for each in bare if _CODE.fullmatch(each) and len(each) >= _SHORTEST_INSIDE_A_WORD
    )
    return _union(f"{_GAP}{{0,3}}".join(code) for code in _longest_first(codes))


def _longest_first(texts: Iterable[str]) -> list[str]:
    return sorted(texts, key=lambda text: (-len(text), text))


def _union(patterns: Iterable[str]) -> re.Pattern[str] | None:
    return re.compile(joined, re.I) if (joined := "|".join(patterns)) else None


def without_quotes(reason: str) -> str:
    return _QUOTED.sub(f'"{MASK}"', reason)


def _pattern_of(secret: str) -> str:
    """Match a short secret only as a whole word. Masking 2024 in 120245 would give it away."""
    literal = re.escape(secret)
    return literal if len(secret) >= _SHORTEST_INSIDE_A_WORD else rf"(?<![^\W_]){literal}(?![^\W_])"
