"""Finds the nodes that fit a target, and makes a target that finds a node again."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from enum import Enum, auto

from rapidfuzz import fuzz

from tapwalk.flows.format import Target
from tapwalk.ui import layout
from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import SCROLLERS, Node, Role
from tapwalk.ui.snapshot import MASK, Snapshot
from tapwalk.ui.text import folded, mentions, one_line, without_numbers

_NEAREST = 3
_LONGEST_LABEL = 80


class Want(Enum):
    """The kind of node that a step needs. It decides among nodes that say the same."""

    CONTROL = auto()
    FIELD = auto()
    SCROLLER = auto()
    MENTION = auto()  # anything that holds the words


def find(
    target: Target, snapshot: Snapshot, want: Want, selected: Collection[int] = ()
) -> list[Node]:
    """Return the nodes that fit best, in document order. `selected` holds the `css` matches."""
    if snapshot.front is None or not target.is_named:
        return []
    # What an open drawer shuts off is in the tree, but not on the screen.
    nodes = [node for node in snapshot.front.active.walk() if _is_placed(node, target, selected)]
    if target.text:
        nodes = _saying(nodes, target.text, want)
    preferred = {
        Want.CONTROL: lambda node: control_of(node) is not None,
        Want.FIELD: lambda node: node.role in (Role.FIELD, Role.SLIDER),
        Want.SCROLLER: lambda node: node.scrollable or node.role in SCROLLERS,
        Want.MENTION: lambda node: True,
    }[want]
    best = _once_each(list(filter(preferred, nodes)) or nodes)
    return best if target.nth is None else best[target.nth - 1 : target.nth]


def control_of(node: Node) -> Node | None:
    """Return what takes a touch on this node: itself, or the button or row that it is part of."""
    for part in (node, *node.ancestors()):
        is_row = part.parent is not None and part.parent.role is Role.LIST
        if layout.is_control(part) or part.checkable or is_row:
            return part
    return None


def _is_placed(node: Node, target: Target, selected: Collection[int]) -> bool:
    return (
        (not target.id or target.id in (node.resource_id, node.id_name))
        and (not target.desc or folded(target.desc) == folded(node.description))
        and (not target.css or node.index in selected)
        and (not target.box or Rect(*target.box).contains(node.bounds.center))
        and (not target.row or _is_in_row(node, target.row))
        and node.bounds.area > 0
    )


def _is_in_row(node: Node, title: str) -> bool:
    row = layout.row_of(node)
    return row is not None and folded(title) in map(folded, layout.texts_of(row))


def _saying(nodes: list[Node], text: str, want: Want) -> list[Node]:
    """Return the nodes that say exactly this or, if none does, differ only in case or spacing."""
    wanted = folded(text)
    tests: list[Callable[[str], bool]] = [
        lambda said: said == text,
        lambda said: wanted in (folded(said), folded(said.partition("\n")[0])),
    ]
    if want is Want.MENTION:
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
        wanted = target.text or target.desc or target.row or target.css or ""
        shown = [*(node.wording for node in snapshot.nodes), *also]
    distinct = dict.fromkeys(one_line(text) for text in shown if text.strip())
    return sorted(distinct, key=lambda text: -fuzz.WRatio(folded(wanted), folded(text)))[:_NEAREST]


def target_for(node: Node, snapshot: Snapshot, want: Want) -> Target:
    """Return the most durable target that finds this node and no other."""
    with_twins = None
    for keys in _ways_to_name(node, want):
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


def _ways_to_name(node: Node, want: Want) -> Iterator[dict[str, str | int]]:
    row = layout.row_of(node)
    title = _usable(layout.row_title(row)) if row and row is not node else ""
    label = "" if want is Want.SCROLLER or layout.is_state_word(node) else node.label
    label = _usable(label or (layout.caption_of(node) if want is Want.FIELD else ""))
    by_label = {"desc" if label == node.description else "text": label}
    by_id = {"id": node.resource_id}
    # A count in a label changes, and all the rows of a list share an id.
    is_steady = label == without_numbers(label) or row is not None or layout.is_numbered(node)
    ways = [by_id] if node.is_named and row is None else []
    ways += [by_label | {"row": title}, by_id | {"row": title}]
    ways += [by_label, by_id] if is_steady else [by_id, by_label]
    return (dict(way) for way in ways if all(value.strip() for value in way.values()))


def _usable(text: str) -> str:
    line = text.partition("\n")[0].strip()
    return "" if MASK in line or len(line) > _LONGEST_LABEL else line
