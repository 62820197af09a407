"""The map as the breadth-first tree from the start screen, in as few columns as it can have."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass, field
from statistics import fmean

from tapwalk.report.model import Report
from tapwalk.store.records import Screen


@dataclass
class Branch:
    """One screen's place in the tree."""

    screen: Screen
    level: int = 0
    parent: Branch | None = None
    column: float = 0
    children: list[Branch] = field(default_factory=list)


def tree_of(report: Report) -> dict[str, Branch]:
    """Return each screen's branch, level by level. Screens out of the start's reach are roots."""
    onward = defaultdict(list)
    for step in report.transitions:
        if step.action != "back" and step.target in report.screens:
            onward[step.source].append(step)
    reached: dict[str, Branch] = {}
    roots = []
    for root in sorted(report.screens.values(), key=lambda screen: screen.depth > 0):
        if root.id in reached:
            continue
        roots.append(reached.setdefault(root.id, Branch(root)))
        queue = deque(roots[-1:])
        while queue:
            branch = queue.popleft()
            for step in onward[branch.screen.id]:
                if step.target not in reached:
                    child = Branch(report.screens[step.target], branch.level + 1, branch)
                    branch.children.append(reached.setdefault(step.target, child))
            queue += branch.children
    levels = []
    while roots:
        levels.append(roots)
        roots = [child for branch in roots for child in branch.children]
    _arrange(levels)
    return {branch.screen.id: branch for level in levels for branch in level}


def _arrange(levels: list[list[Branch]]) -> None:
    """Give each branch a column. The widest level sets the width, and the others follow it."""
    if not levels:
        return
    widest = max(range(len(levels)), key=lambda number: len(levels[number]))
    width = len(levels[widest])
    _spread(levels[widest], [0] * width, width)
    for level in levels[widest + 1 :]:
        _spread(level, [branch.parent.column for branch in level if branch.parent], width)
    for level in reversed(levels[:widest]):
        wishes = [fmean(c.column for c in b.children) if b.children else None for b in level]
        wish = next(wish for wish in wishes if wish is not None)
        _spread(level, [wish := wish if own is None else own for own in wishes], width)


def _spread(level: list[Branch], wishes: list[float], width: int) -> None:
    """Place a level as near its wanted columns as it fits. Crowded neighbours move as a group."""
    groups: list[tuple[float, int]] = []  # how far each is shifted from the left edge, and its size
    for place, wish in enumerate(wishes):
        shift, size = wish - place, 1
        while groups and groups[-1][0] >= shift:
            other, others = groups.pop()
            shift, size = (shift * size + other * others) / (size + others), size + others
        groups.append((shift, size))
    shifts = (shift for shift, size in groups for _ in range(size))
    for place, (branch, shift) in enumerate(zip(level, shifts, strict=True)):
        branch.column = place + min(max(shift, 0), width - len(level))
