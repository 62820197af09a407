"""Finds the nodes that fit a target, and makes a target that finds a node again."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from enum import Enum, auto
from itertools import islice
from typing import TypeVar

from rapidfuzz import fuzz

from tapwalk.flows.target import NAMES, SIDES, STATES, Target
from tapwalk.settings.patterns import TimedPattern
from tapwalk.ui import layout
from tapwalk.ui.element import controls_of
from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import SCROLLERS, Node, Role
from tapwalk.ui.snapshot import MASK, Snapshot
from tapwalk.ui.text import folded, mentions, one_line, without_numbers

T = TypeVar("T")
Selected = Mapping[str, Collection[int]]  # the indexes of the nodes that each CSS selector matches

_NO_CSS: Selected = {}
_MOST_ANCHORS = 50
_NEAREST = 3
_LONGEST_LABEL = 80


class Want(Enum):
    """The kind of node that a step needs. It decides among nodes that say the same."""

    CONTROL = auto()
    FIELD = auto()
    SCROLLER = auto()
    MENTION = auto()  # anything that holds the words


def find(
    target: Target, snapshot: Snapshot, want: Want, selected: Selected = _NO_CSS
) -> list[Node]:
    """Return the nodes that fit best, in document order, or else nearest to their anchor first."""
    if snapshot.front is None or not target.is_named:
        return []
    # What an open drawer shuts off is in the tree, but not on the screen.
    placed = [node for node in snapshot.front.active.walk() if _is_placed(node, target, selected)]
    nodes = _related(placed, target, lambda anchor: find(anchor, snapshot, Want.CONTROL, selected))
    if target.text:
        nodes = _saying(nodes, target, want) or (
            [] if want is Want.MENTION else _labelled(nodes, target.text, snapshot)
        )
    if target.contains or target.pattern:
        nodes = [node for node in nodes if _has_part(node, target, want)]
    elif not any(getattr(target, key) for key in NAMES):
        nodes = [node for node in nodes if node.wording or node.takes_touch or target.holds]
    nodes = [node for node in nodes if _is_in_state(node, target)]
    preferred = {
        Want.CONTROL: lambda node: control_of(node) is not None,
        Want.FIELD: lambda node: node.role in (Role.FIELD, Role.SLIDER),
        Want.SCROLLER: lambda node: node.scrollable or node.role in SCROLLERS,
        Want.MENTION: lambda node: True,
    }[want]
    best = _once_each(list(filter(preferred, nodes)) or nodes)
    return nth_of(best, target.nth)


def nth_of(matches: list[T], nth: int | None) -> list[T]:
    if nth is None:
        return matches
    return matches[nth - 1 : nth] if nth > 0 else matches[::-1][-nth - 1 : -nth]


def switch_of(node: Node) -> Node | None:
    """Return what holds the checked state of a control, of its row or of its label."""
    return next((part for part in (control_of(node) or node).walk() if part.checkable), None)


def is_enabled(node: Node) -> bool:
    return node.enabled and (control_of(node) or node).enabled


def control_of(node: Node) -> Node | None:
    """Return what takes a touch on this node: itself, or the button or row that it is part of."""
    for part in (node, *node.ancestors()):
        is_row = part.parent is not None and part.parent.role is Role.LIST
        if layout.is_control(part) or part.checkable or is_row:
            return part
    return None


def _is_placed(node: Node, target: Target, selected: Selected) -> bool:
    return (
        (not target.id or target.id in (node.resource_id, node.id_name))
        and (not target.id_pattern or _fits(target.id_pattern, node.resource_id, node.id_name))
        and (not target.desc or folded(target.desc) == folded(node.description))
        and (not target.css or node.index in selected.get(target.css, ()))
        and (not target.box or Rect(*target.box).contains(node.bounds.center))
        and (not target.row or _is_in_row(node, target.row))
        and node.bounds.area > 0
    )


def _is_in_state(node: Node, target: Target) -> bool:
    if all(getattr(target, key) is None for key in STATES):
        return True
    control, switch = control_of(node) or node, switch_of(node)
    states = {
        "checked": switch and switch.checked,  # what cannot be checked is not unchecked either
        "enabled": is_enabled(node),
        "focused": node.focused or control.focused,
        "selected": node.selected or control.selected,
    }
    return all(getattr(target, key) in (None, state) for key, state in states.items())


def _related(nodes: list[Node], target: Target, find: Callable[[Target], list[Node]]) -> list[Node]:
    if target.inside:
        inside = {part for frame in find(target.inside) for part in islice(frame.walk(), 1, None)}
        nodes = [node for node in nodes if node in inside]
    for part in target.holds:
        around = {frame for found in find(part) for frame in found.ancestors()}
        nodes = [node for node in nodes if node in around]
    if target.holds:  # the whole page holds everything
        outer = {frame for node in nodes for frame in node.ancestors()}
        nodes = [node for node in nodes if node not in outer]
    for side in SIDES:
        if wanted := getattr(target, side):
            anchors = find(wanted)[:_MOST_ANCHORS]
            gaps = {node: gap for node in nodes if (gap := _distance(node, side, anchors))}
            nodes = sorted(gaps, key=gaps.__getitem__)
    return nodes


def _distance(node: Node, side: str, anchors: list[Node]) -> float:
    """Return how far a node is from the nearest anchor that has it on this side, or else 0."""

    def is_beyond(anchor: Rect) -> bool:
        box = node.bounds
        return {
            "above": box.center.y < anchor.top,
            "below": box.center.y >= anchor.bottom,
            "left_of": box.center.x < anchor.left,
            "right_of": box.center.x >= anchor.right,
        }[side]

    beside = (a.bounds for a in anchors if is_beyond(a.bounds) and not a.is_within(node))
    return min((math.dist(node.bounds.center, box.center) for box in beside), default=0)


def _has_part(node: Node, target: Target, want: Want) -> bool:
    said = [*_said_by(node, want, is_singled_out=False), _content_of(node, want)]
    return any(
        folded(target.contains or "") in folded(text)
        and (not target.pattern or _fits(target.pattern, text, " ".join(text.split())))
        for text in filter(None, said)
    )


def _content_of(node: Node, want: Want) -> str:
    is_readable = node.role is Role.FIELD and want is not Want.CONTROL and not node.password
    return node.content if is_readable else ""


def _fits(pattern: str, *texts: str) -> bool:
    whole = TimedPattern(pattern, "A target of the flow", ignore_case=True)
    return any(map(whole.is_whole, filter(None, texts)))


def _labelled(nodes: list[Node], text: str, snapshot: Snapshot) -> list[Node]:
    """Return the controls for which tapwalk prints this label, such as "Edit (Rome)"."""
    among = set(nodes)
    labelled = (each for each in controls_of(snapshot) if folded(each.label) == folded(text))
    return [each.node for each in labelled if each.node in among]


def _is_in_row(node: Node, title: str) -> bool:
    row = layout.row_of(node)
    return row is not None and folded(title) in map(folded, layout.texts_of(row))


def _saying(nodes: list[Node], target: Target, want: Want) -> list[Node]:
    """Return the nodes that say exactly this or, if none does, differ only in case or spacing."""
    text = target.text or ""
    wanted = folded(text)
    tests: list[Callable[[str], bool]] = [
        lambda said: said == text,
        lambda said: wanted in (folded(said), folded(said.partition("\n")[0])),
    ]
    if target.exact:
        tests[1] = lambda said: folded(said) == wanted
    elif want is Want.MENTION:
        tests = [lambda said: mentions(said, text)]
    elif want is Want.FIELD:
        tests.append(lambda said: folded(said).rstrip(":* ") == wanted.rstrip(":* "))
    fallback: list[Node] = []
    for fits in tests:
        found = [node for node in nodes if any(map(fits, _said_by(node, want, len(nodes) == 1)))]
        # A title that says "Sign in" exactly must not beat the button that says "SIGN IN".
        if any(
            node.role is Role.FIELD if want is Want.FIELD else control_of(node) for node in found
        ):
            return found
        fallback = fallback or found
    if target.exact and not fallback:  # like `contains` and `pattern`, it also reads fields
        return [node for node in nodes if wanted and folded(_content_of(node, want)) == wanted]
    return fallback


def _said_by(node: Node, want: Want, is_singled_out: bool) -> Iterator[str]:
    # What was typed into a search field is not the result that bears the same name.
    # Android 7 has no hint attribute, and an empty field's only name is its text.
    is_typed = node.role is Role.FIELD and bool(
        node.hint or (node.password and want is not Want.FIELD)
    )
    yield from filter(None, ("" if is_typed else node.text, node.description, node.hint))
    if node.role is Role.FIELD and want is Want.FIELD:
        yield layout.caption_of(node)
    if node.takes_touch and (is_singled_out or node.resource_id) and node.role not in SCROLLERS:
        yield node.label


def _once_each(nodes: list[Node]) -> list[Node]:
    """Count a button and the text inside it as one match."""
    found = set(nodes)
    return [
        node
        for node in nodes
        if not ((control := control_of(node)) is not node and control in found)
    ]


def nearest(target: Target, snapshot: Snapshot, also: Iterable[str] = ()) -> list[str]:
    """Return the ids or texts on the screen that are most like the target's, for a message."""
    if target.id and not any(target.id in (n.resource_id, n.id_name) for n in snapshot.nodes):
        wanted = target.id.rpartition("/")[2]
        shown = [node.id_name for node in snapshot.nodes if node.takes_touch or node.wording]
    else:
        wanted = target.text or target.contains or target.pattern or target.desc or target.row or ""
        shown = [*(node.wording for node in snapshot.nodes), *also]
    distinct = dict.fromkeys(one_line(text) for text in shown if text.strip())
    return sorted(distinct, key=lambda text: -fuzz.WRatio(folded(wanted), folded(text)))[:_NEAREST]


def target_for(node: Node, snapshot: Snapshot, want: Want, *, by_label: bool = False) -> Target:
    """Return the most durable target that finds this node and no other.

    With `by_label`, a steady label is preferred to an id, as it is what a person reads.
    """
    with_twins = None
    for keys in _ways_to_name(node, want, by_label):
        target = Target.model_validate(keys)
        found = find(target, snapshot, want)
        place = next((n for n, other in enumerate(found) if _stands_for(other, node)), None)
        if place is not None and len(found) == 1:
            return target
        if place is not None and with_twins is None:
            with_twins = Target.model_validate(keys | {"nth": place + 1})
    x, y = layout.visible_bounds(node).center
    return with_twins or Target(point=(max(x, 0), max(y, 0)))


def _stands_for(found: Node, node: Node) -> bool:
    return found is node or (node.role not in SCROLLERS and found in node.parts())


def _ways_to_name(node: Node, want: Want, prefers_label: bool) -> Iterator[dict[str, str | int]]:
    row = layout.row_of(node)
    title = _usable(layout.row_title(row)) if row and row is not node else ""
    label = "" if want is Want.SCROLLER or layout.is_state_word(node) else node.label
    label = _usable(label or (layout.caption_of(node) if want is Want.FIELD else ""))
    by_label = {"desc" if label == node.description else "text": label}
    by_id = {"id": node.resource_id}
    # A count in a label changes, and all the rows of a list share an id.
    is_steady = label == without_numbers(label) or row is not None or layout.is_numbered(node)
    ways = [by_id] if node.is_named and row is None and not (prefers_label and is_steady) else []
    ways += [by_label | {"row": title}, by_id | {"row": title}]
    ways += [by_label, by_id] if is_steady else [by_id, by_label]
    return (dict(way) for way in ways if all(value.strip() for value in way.values()))


def _usable(text: str) -> str:
    line = text.partition("\n")[0].strip()
    return "" if MASK in line or len(line) > _LONGEST_LABEL else line
