"""The picture of each screen: its screenshot, or else a wireframe, and where its elements are."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape
from pathlib import Path

from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.ui import codec
from tapwalk.ui.element import elements_of
from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import Role
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import one_line

_A_PHONE = Rect(0, 0, 1080, 2400)
_MOST_DRAWN = 150
_FIRST_DUMPS = """
    select screen, packed from dumps where rowid in (select min(rowid) from dumps group by screen)
"""


@dataclass(frozen=True, slots=True)
class Picture:
    source: str
    display: Rect = _A_PHONE
    boxes: dict[str, Rect] = field(default_factory=dict)  # by the key of an element
    is_wireframe: bool = False


class Pictures:
    """Gives each screen its screenshot, or else a wireframe that is drawn from its dump."""

    def __init__(self, folder: Path, store: Store, files: str | None) -> None:
        """`files` is the URL of the run's folder. With None, each picture is a data URL."""
        self._folder = RunFolder(folder)
        self._files = files
        self._dumps: dict[str, bytes] = dict(store.query(_FIRST_DUMPS))
        self._snapshot = lru_cache(maxsize=1)(self._unpack)

    def source(self, screen: str) -> str:
        return self.screenshot(screen) or _as_address(
            "svg+xml", _wireframe(self._snapshot(screen)).encode()
        )

    def display(self, screen: str) -> Rect:
        return self._snapshot(screen).display or _A_PHONE

    def of(self, screen: str) -> Picture:
        elements = elements_of(self._snapshot(screen))
        boxes = {e.key: e.node.bounds for e in elements if not e.verb.is_scroll}
        is_wireframe = not self._folder.screenshot(screen).is_file()
        return Picture(self.source(screen), self.display(screen), boxes, is_wireframe)

    def screenshot(self, name: str) -> str | None:
        return self.at(self._folder.screenshot(Path(name).stem))

    def at(self, path: Path) -> str | None:
        if not path.is_file():
            return None
        if self._files is None:
            return _as_address("jpeg", path.read_bytes())
        return f"{self._files}{path.relative_to(self._folder.path)}"

    def _unpack(self, screen: str) -> Snapshot:
        return codec.unpack(self._dumps[screen]) if screen in self._dumps else Snapshot(None)


def _as_address(kind: str, picture: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(picture).decode()}"


def _wireframe(shown: Snapshot) -> str:
    width, height = (display := shown.display or _A_PHONE).width, display.height
    unit = max(min(width, height) // 400, 1)
    is_popup = shown.front is not None and shown.front.kind is WindowKind.POPUP
    parts = [
        f'<rect width="{width}" height="{height}" fill="{"#8a919c" if is_popup else "#fff"}"/>'
    ]
    if shown.front:
        parts.append(_rectangle(shown.front.active.bounds, 'fill="#fff"'))
    nodes = shown.front.active.walk() if shown.front else ()
    for node in [node for node in nodes if node.takes_touch or node.wording][:_MOST_DRAWN]:
        box = node.bounds
        if node.takes_touch or node.role is Role.IMAGE:
            parts.append(_rectangle(box, 'fill="#1f5fd6" fill-opacity=".07" stroke="#a9b1bd"'))
        if node.text or (node.role is Role.FIELD and node.hint):
            size = max(min(box.height * 2 // 3, 22 * unit), 1)
            text = one_line(node.text or node.hint, max(box.width * 2 // size, 2))
            place = f'x="{box.left + 4 * unit}" y="{box.center.y + size // 3}" font-size="{size}"'
            parts.append(f"<text {place}>{escape(text)}</text>")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" fill="#1b2028" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" stroke-width="{2 * unit}">'
        f"{''.join(parts)}</svg>"
    )


def _rectangle(box: Rect, paint: str) -> str:
    size = f'width="{max(box.width, 0)}" height="{max(box.height, 0)}"'
    return f'<rect x="{box.left}" y="{box.top}" {size} rx="8" {paint}/>'
