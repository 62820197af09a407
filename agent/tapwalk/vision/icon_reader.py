"""Finds out what the wordless controls of a screen depict, with as few screenshots as it can."""

from __future__ import annotations

import logging
from collections.abc import Iterator

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Device
from tapwalk.errors import InputError
from tapwalk.ui import layout
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest, without_numbers

log = logging.getLogger(__name__)

UNSEEN = "unseen"  # the device has failed twice to take its picture
_ROLES = (Role.BUTTON, Role.GROUP, Role.IMAGE, Role.TEXT)
_SMALLEST_PX = 10
_MOST_REMEMBERED = 20_000


class IconReader:
    """Looks at each wordless control once, and remembers it by its place and its neighbours."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._known: dict[str, str] = {}
        self._has_failed = False

    def on(self, shown: Snapshot) -> dict[int, str]:
        """Return the icons that `icon_in` knows, by the index of their nodes."""
        controls = [node for node in shown.nodes if _is_wordless_control(node)]
        if not controls:
            return {}
        names = dict(zip(controls, _names_of(controls, shown), strict=True))
        if unknown := [node for node in controls if names[node] not in self._known]:
            if len(self._known) > _MOST_REMEMBERED:
                self._known, unknown = {}, controls
            self._known.update(
                zip(map(names.__getitem__, unknown), self._look(unknown, shown), strict=False)
            )
        return {node.index: icon for node in controls if (icon := self._known.get(names[node]))}

    def _look(self, controls: list[Node], shown: Snapshot) -> list[str]:
        from tapwalk.vision.icons import icon_in  # numpy and Pillow, on first need
        from tapwalk.vision.picture import decode

        try:
            picture = decode(self._device.screenshot())
            self._has_failed = False
        except DeviceError:
            self._has_failed = not self._has_failed
            if self._has_failed:
                raise  # perhaps an outage, which is waited out
            return [UNSEEN] * len(controls)
        except InputError as error:
            log.info("Icons cannot be seen on this screen: %s", error)
            return [""] * len(controls)
        # A browser cuts a long page off, so only the width tells whether a picture was shrunk.
        scale = picture.width / shown.display.width if shown.display and shown.display.area else 1
        return [icon_in(picture, node.bounds.scaled(scale)) for node in controls]


def _is_wordless_control(node: Node) -> bool:
    if not (node.clickable and node.role in _ROLES and layout.is_control(node)):
        return False
    # An icon font's glyph is a text, but no word.
    has_words = any(map(str.isalnum, "".join(part.wording for part in node.parts())))
    return not has_words and min(node.bounds.width, node.bounds.height) >= _SMALLEST_PX


def _names_of(controls: list[Node], shown: Snapshot) -> Iterator[str]:
    """A bin can take the place of a magnifier, but only along with other changes around it."""
    assert shown.front is not None
    fixed = shown.front.root.walk(unless=lambda node: node.role is Role.LIST)
    around = digest(shown.activity, [without_numbers(n.wording) for n in fixed if n.takes_touch])
    title = without_numbers(layout.title_of(shown.front))
    for node in controls:
        box = layout.visible_bounds(node)
        beside = layout.texts_of(node.parent)[:1] if node.parent else []
        place = (box.left, box.width, box.height, beside or box.top)
        is_hidden = any(each.root.bounds.overlaps(box) for each in shown.overlays)
        yield digest(
            around, title, node.class_name, node.resource_id, node.markup, place, is_hidden
        )
