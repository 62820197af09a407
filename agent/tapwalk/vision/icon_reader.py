"""Finds out what the wordless controls of a screen depict, with as few screenshots as it can."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Device
from tapwalk.errors import InputError
from tapwalk.ui import layout
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest, without_numbers

log = logging.getLogger(__name__)

UNSEEN = "unseen"  # the device keeps failing to take its picture
_ROLES = (Role.BUTTON, Role.GROUP, Role.IMAGE, Role.TEXT)
_SMALLEST_PX = 10
_MOST_NEIGHBOURS = 8
_PAUSE = 5  # looks
_MOST_REMEMBERED = 20_000


class IconReader:
    """Looks at each wordless control once, and remembers it by its place and its neighbours."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._known: dict[str, str] = {}
        self._failures = 0  # in a row
        self._looks_to_skip = 0

    def on(self, shown: Snapshot) -> dict[int, str]:
        """Return the icons that `icon_in` knows, and those unseen, by the index of their nodes."""
        names = dict(_named(list(filter(_is_wordless_control, shown.nodes)), shown))
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if unknown := {name: node for name, node in names.items() if name not in self._known}:
            self._look_at(unknown, shown)
        icons = {node.index: self._known.get(name, UNSEEN) for name, node in names.items()}
        return {index: icon for index, icon in icons.items() if icon}

    def _look_at(self, controls: dict[str, Node], shown: Snapshot) -> None:
        from tapwalk.vision.camera import scale_of  # numpy and Pillow, on first need
        from tapwalk.vision.icons import icon_in
        from tapwalk.vision.picture import decode

        if self._looks_to_skip:
            self._looks_to_skip -= 1
            return
        try:
            picture = decode(self._device.screenshot())
        except DeviceError:
            self._failures += 1
            if self._failures == 1:
                raise  # perhaps an outage, which is waited out
            self._looks_to_skip = _PAUSE**self._failures  # a huge page takes long to fail
            return
        except InputError as error:
            log.info("Icons cannot be seen on this screen: %s", error)
            self._known.update(dict.fromkeys(controls, ""))
            return
        self._failures = 0
        scale = 1 / scale_of(picture, shown.display)
        for name, node in controls.items():
            self._known[name] = icon_in(picture, node.bounds.scaled(scale))


def _is_wordless_control(node: Node) -> bool:
    if not (node.clickable and node.role in _ROLES and layout.is_control(node)):
        return False
    # An icon font's glyph is a text, but no word.
    has_words = any(map(str.isalnum, "".join(part.wording for part in node.parts())))
    return not has_words and min(node.bounds.width, node.bounds.height) >= _SMALLEST_PX


def _named(controls: list[Node], shown: Snapshot) -> Iterator[tuple[str, Node]]:
    """A bin can take the place of a magnifier, but only along with other changes around it."""
    assert shown.front is not None
    title = without_numbers(layout.title_of(shown.front)) if controls else ""
    twins: Counter[str] = Counter()
    for node in controls:
        box, beside = layout.visible_bounds(node), node.parent.children if node.parent else ()
        around = [without_numbers(each.label) for each in beside[:_MOST_NEIGHBOURS]]
        is_hidden = any(each.root.bounds.overlaps(box) for each in shown.overlays)
        own = (node.class_name, node.resource_id, node.markup, box.left, box.width, box.height)
        name = digest(shown.activity, title, around, own, is_hidden)
        twins[name] += 1
        yield f"{name} {twins[name]}", node
