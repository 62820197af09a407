"""Finds the links within a phone's texts by their colour, since a dump does not have them."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from tapwalk.device.protocol import Device
from tapwalk.errors import InputError
from tapwalk.ui import layout
from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest, without_numbers, words

if TYPE_CHECKING:
    from PIL.Image import Image

log = logging.getLogger(__name__)

_FEWEST_WORDS = 3
_LEAST_CONTRAST = 70  # of 255, between ink and its ground
_LEAST_COLOUR = 50  # of 255, by which a link is more colourful than the plainest word
_MOST_LINKS = 8
_MOST_REMEMBERED = 2000


class TextLinkReader:
    """Looks once at each text that takes taps. Android makes a text clickable if it has a link."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._known: dict[str, list[Rect]] = {}  # measured from the corner of the text

    def on(self, shown: Snapshot) -> dict[int, tuple[Rect, ...]]:
        texts = {_name_of(node): node for node in shown.nodes if _may_hold_links(node, shown)}
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if unknown := {name: node for name, node in texts.items() if name not in self._known}:
            self._look_at(unknown, shown)
        return {
            node.index: tuple(box.moved(node.bounds.left, node.bounds.top) for box in links)
            for name, node in texts.items()
            if (links := self._known[name])
        }

    def _look_at(self, texts: dict[str, Node], shown: Snapshot) -> None:
        from tapwalk.vision.camera import scale_of  # numpy and Pillow, on first need
        from tapwalk.vision.picture import decode

        try:
            picture = decode(self._device.screenshot())
        except InputError as error:
            log.info("Links within texts cannot be seen on this screen: %s", error)
            self._known |= {name: [] for name in texts}
            return
        scale = scale_of(picture, shown.display)
        for name, node in texts.items():
            links = links_in(picture.crop(node.bounds.scaled(1 / scale)))
            self._known[name] = [box.scaled(scale) for box in links]


def links_in(picture: Image) -> list[Rect]:
    """Return each run of words that is more colourful than the rest of a text."""
    import numpy as np

    pixels = np.asarray(picture, dtype=np.int16)
    if not pixels.size:
        return []
    ink = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2) > _LEAST_CONTRAST
    colour = np.ptp(pixels, axis=2)
    found = []  # each word, with how colourful it is
    for top, bottom in _runs(ink.any(axis=1), gap=1):
        for left, right in _runs(ink[top:bottom].any(axis=0), gap=(bottom - top) // 4):
            inked = colour[top:bottom, left:right][ink[top:bottom, left:right]]
            found.append((Rect(left, top, right, bottom), float(np.median(inked))))
    plainest = min((amount for _, amount in found), default=0)
    runs = groupby(found, lambda word: word[1] > plainest + _LEAST_COLOUR)
    return [
        max((box for box, _ in run), key=lambda box: box.area) for is_link, run in runs if is_link
    ][:_MOST_LINKS]


def _runs(marks: Iterable[bool], gap: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each run of marks. Runs that are this close are one."""
    start = end = None
    for place in (place for place, is_marked in enumerate(marks) if is_marked):
        if start is not None and end is not None and place - end > gap:
            yield start, end
            start = None
        start, end = place if start is None else start, place + 1
    if start is not None and end is not None:
        yield start, end


def _may_hold_links(node: Node, shown: Snapshot) -> bool:
    if not (
        node.role is Role.TEXT and node.clickable and len(words(node.text).split()) >= _FEWEST_WORDS
    ):
        return False
    is_covered = any(window.root.bounds.overlaps(node.bounds) for window in shown.overlays)
    return layout.visible_bounds(node) == node.bounds and not (is_covered or layout.is_row(node))


def _name_of(node: Node) -> str:
    return digest(without_numbers(node.text), node.bounds.width, node.bounds.height)
