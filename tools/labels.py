"""The labels that a corpus screenshot shows, going by its dump. No OCR has a say in this."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from tapwalk import api
from tapwalk.api import Node, Rect, Role
from tapwalk.ui.layout import visible_bounds
from tapwalk.ui.text import squashed

LONGEST = 40
WRITTEN = (Role.TEXT, Role.OPTION, Role.BUTTON, Role.CHOICE, Role.FIELD)


@dataclass(frozen=True)
class Label:
    picture: Path
    text: str
    places: tuple[Rect, ...]  # of every node that says it


def labels_of(picture: Path) -> list[Label]:
    ((_, snapshot),) = api.read_screens(picture.with_suffix(".xml"))
    grey = np.asarray(Image.open(picture).convert("L"))
    window = snapshot.front
    if window is None:
        return []
    shown = {
        squashed(node.text): node.text
        for node in window.active.walk()
        if _is_label(node) and not _is_covered(node, snapshot.nodes) and _has_ink(node.bounds, grey)
    }
    return [
        Label(picture, text, tuple(n.bounds for n in snapshot.nodes if key in squashed(n.text)))
        for key, text in shown.items()
    ]


def _is_label(node: Node) -> bool:
    text = node.text.strip()
    is_words = sum(map(str.isalpha, text)) >= 2 and len(text) <= LONGEST and "\n" not in text
    # A web page gives a button that is only an icon its spoken name as text.
    in_web = any(ancestor.role is Role.WEB for ancestor in node.ancestors())
    return (
        node.role in WRITTEN
        and not (in_web and node.role is Role.BUTTON)
        and is_words
        and not node.password
    )


def _is_covered(node: Node, nodes: tuple[Node, ...]) -> bool:
    """Cut off by the edge of what scrolls, or under a later control."""
    frames = [
        frame.bounds for frame in node.ancestors() if frame.scrollable or frame.parent is None
    ]
    is_cut = any(node.bounds.top <= f.top or node.bounds.bottom >= f.bottom for f in frames)
    over = (
        other
        for other in nodes[node.index + 1 :]
        if other.takes_touch and not other.is_within(node)
    )
    is_under = any(other.bounds.clip(node.bounds).area * 5 > node.bounds.area for other in over)
    return is_cut or is_under or visible_bounds(node) != node.bounds


def _has_ink(bounds: Rect, grey: np.ndarray) -> bool:
    """Whether anything is drawn there at all."""
    patch = grey[max(bounds.top, 0) : bounds.bottom, max(bounds.left, 0) : bounds.right]
    inner = patch[patch.shape[0] // 5 : -patch.shape[0] // 5, 2:-2]
    return inner.size > 0 and int(inner.max()) - int(inner.min()) > 40
