"""Compares versions of a flow: finds a step again, and takes one change back after later ones."""

from __future__ import annotations

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any

from tapwalk.errors import InputError
from tapwalk.flows.editing import FlowText, Values

# Which step this is in each of three versions. A step that only one of them has is told apart by
# that version's name.
_Identity = tuple[str, int]


class Overlap(InputError):
    """A change cannot be taken back, because a later one touched the same part."""

    def __init__(self) -> None:
        super().__init__("the same part of the flow has changed since")


def places(old: FlowText, new: FlowText) -> dict[int, int]:
    """Map the index of each step that is still there, even moved or edited, to its new index."""
    found = dict(_in_order(old.blocks, new.blocks))
    before, after = old.steps, new.steps

    def pair(old_key: Callable[[int], Hashable], new_key: Callable[[int], Hashable]) -> None:
        free, taken = defaultdict[Hashable, deque[int]](deque), set(found.values())
        for index in (n for n in range(len(after)) if n not in taken):
            free[new_key(index)].append(index)
        for index in [n for n in range(len(before)) if n not in found]:
            if alike := free[old_key(index)]:
                found[index] = alike.popleft()

    pair(old.blocks.__getitem__, new.blocks.__getitem__)
    pair(lambda n: _frozen(before[n]), lambda n: _frozen(after[n]))
    pair(lambda n: _aim(before[n]), lambda n: _aim(after[n]))
    # What is left was edited if a step of its kind follows the same step as it did.
    old_anchors = _anchors(len(before), found)
    new_anchors = _anchors(len(after), {index: index for index in found.values()})
    pair(
        lambda n: (old_anchors[n], before[n].get("do")),
        lambda n: (new_anchors[n], after[n].get("do")),
    )
    return found


def reverted(before: FlowText, after: FlowText, now: FlowText) -> FlowText:
    """Take the change from `before` to `after` out of `now`. Raises `Overlap`."""
    if now == after:
        return before
    ids = [("after", index) for index in range(len(after.steps))]
    old_ids, order = _identities(after, before, "before"), _identities(after, now, "now")
    old_start, start, start_now = map(_loop_start, (before, after, now), (old_ids, ids, order))

    text = _with_top_reverted(before, after, now)
    for index, step in enumerate(ids):
        if step not in old_ids and step in order:
            if text.blocks[order.index(step)] != after.blocks[index]:
                raise Overlap
            text = text.deleted(order.index(step))
            order.remove(step)
    stayed = {index for index, _ in _in_order(old_ids, ids)}
    for index, step in enumerate(old_ids):
        version, later = step
        if version == "after" and before.blocks[index] != after.blocks[later]:
            if step not in order:
                raise Overlap
            text = _with_step_reverted(before, index, after, later, text, order.index(step))
        if index in stayed or (version == "after" and step not in order):
            continue
        others = [each for each in order if each != step]
        leader = next((each for each in reversed(old_ids[:index]) if each in others), None)
        place = others.index(leader) + 1 if leader else 0
        if step in order:
            text = text.moved(order.index(step), place)
        else:
            text = text.inserted(place, before.steps[index], before.blocks[index])
        order = [*others[:place], step, *others[place:]]

    if old_start != start == start_now and old_start in (None, *order):
        first = order.index(old_start) + 1 if old_start else before.values.get("loop_start")
        text = text.with_top(loop_start=first)
    elif old_start != start and old_ids == ids and start_now != old_start:
        raise Overlap
    removed = Counter(before.comments) - Counter(after.comments)
    added = Counter(after.comments) - Counter(before.comments)
    if Counter(text.comments) != Counter(now.comments) - added + removed:
        raise Overlap
    return text


def _with_top_reverted(before: FlowText, after: FlowText, now: FlowText) -> FlowText:
    def top(text: FlowText) -> Values:
        return {k: v for k, v in text.values.items() if k not in ("step", "loop_start")}

    wanted = _values_reverted(top(before), top(after), top(now))
    # With another first step, the head also differs by the loose comments between the two.
    if now.head == after.head and now.steps and places(before, after).get(0) == 0:
        start = now.values.get("loop_start")
        now = FlowText(before.head + now.text.removeprefix(now.head)).with_top(loop_start=start)
    return now.with_top(**dict.fromkeys(top(now)) | wanted)


def _with_step_reverted(
    before: FlowText, index: int, after: FlowText, later: int, now: FlowText, place: int
) -> FlowText:
    if now.blocks[place] == after.blocks[later]:
        return now.with_block(place, before.steps[index], before.blocks[index])
    step = _values_reverted(before.steps[index], after.steps[later], now.steps[place])
    return now.with_step(place, step)


def _values_reverted(before: Values, after: Values, now: Values) -> dict[str, Any]:
    values = dict(now)
    for key in {**before, **after}:
        old, new, present = before.get(key), after.get(key), now.get(key)
        if old in (new, present):
            continue
        if isinstance(old, dict) and isinstance(new, dict) and isinstance(present, dict):
            values[key] = _values_reverted(old, new, present)
        elif present == new:
            values[key] = old
        else:
            raise Overlap
    return {key: value for key, value in values.items() if value is not None}


def _identities(after: FlowText, other: FlowText, name: str) -> list[_Identity]:
    shared = {place: ("after", index) for index, place in places(after, other).items()}
    return [shared.get(place, (name, place)) for place in range(len(other.steps))]


def _loop_start(text: FlowText, ids: list[_Identity]) -> _Identity | None:
    """Return the step that the loop starts at, or None if the whole flow repeats."""
    start = text.values.get("loop_start", 1)
    return ids[start - 1] if start > 1 else None


def _in_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    runs = SequenceMatcher(None, old, new).get_matching_blocks()
    return [(first + n, second + n) for first, second, size in runs for n in range(size)]


def _anchors(total: int, known: dict[int, int]) -> list[int]:
    """Return, for each step, the new index of the last known step up to it."""
    anchors = [-1]
    for index in range(total):
        anchors.append(known.get(index, anchors[-1]))
    return anchors[1:]


def _aim(step: Values) -> str:
    return _frozen([step.get("do"), step["on"]] if "on" in step else step)


def _frozen(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str)
