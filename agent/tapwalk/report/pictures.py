"""The picture of each screen: its screenshot, or else a wireframe, and where its elements are."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass, field
from functools import cache, lru_cache
from html import escape
from pathlib import Path

from PIL import Image

from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Frame, Run
from tapwalk.ui import codec
from tapwalk.ui.element import elements_of
from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import Role
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import one_line
from tapwalk.vision.secure import is_blacked_out

_A_PHONE = Rect(0, 0, 1080, 2400)
_MOST_DRAWN = 150
_SMALL = (64, 64)  # a JPEG decodes fastest at its smallest scale
# Black takes at most 0.03 bytes a pixel in a JPEG, and the rest is room for the system's bars.
_MOST_BYTES_A_PIXEL_IF_BLACK = 0.07
_TALLEST_FRAME = 2.3  # in widths. A phone's display is never taller.
_NO_SCREENSHOT = "There is no screenshot, so this is drawn from the accessibility tree."
_SECURE = (
    "The screenshot is black, as Android makes it when an app marks a screen as secure. "
    "This is drawn from the accessibility tree."
)


@dataclass(frozen=True, slots=True)
class Picture:
    source: str
    display: Rect = _A_PHONE
    boxes: dict[str, Rect] = field(default_factory=dict)  # by the key of an element
    why_drawn: str = ""  # set if it is a wireframe


@dataclass(frozen=True, slots=True)
class Still:
    """A picture with one control outlined. Of a long page it shows the part around that control."""

    source: str
    display: Rect
    box: Rect | None
    is_of_page: bool

    @property
    def part(self) -> Rect:
        width, whole = self.display.width, self.display.height
        height = min(whole, round(width * (0.75 if self.is_of_page else _TALLEST_FRAME)))
        top = self.box.center.y - height // 2 if self.box else 0
        top = max(min(top, whole - height), 0)
        return Rect(0, top, width, top + height)


class Pictures:
    """Gives each screen its screenshot, or else a wireframe that is drawn from its dump."""

    def __init__(self, folder: Path, store: Store, files: str | None) -> None:
        """`files` is the URL of the run's folder. With None, each picture is a data URL."""
        self._folder = RunFolder(folder)
        self._store = store
        self._files = files
        self._is_of_site = "://" in store.only(Run).app
        self._snapshot = lru_cache(maxsize=1)(self._unpack)
        self._why_drawn = cache(lambda screen: self._lack_of(self._folder.screenshot(screen)))

    def source(self, screen: str) -> str:
        shot = None if self._why_drawn(screen) else self.at(self._folder.screenshot(screen))
        return shot or _as_address("svg+xml", _wireframe(self._snapshot(screen)).encode())

    def display(self, screen: str) -> Rect:
        return self._snapshot(screen).display or _A_PHONE

    def of(self, screen: str) -> Picture:
        elements = elements_of(self._snapshot(screen))
        boxes = {e.key: e.node.bounds for e in elements if not e.verb.is_scroll}
        return Picture(self.source(screen), self.display(screen), boxes, self._why_drawn(screen))

    def still(self, frame: Frame) -> Still | None:
        box, shot = Rect(*frame.box) if frame.box else None, self._folder.picture_of(frame.shot)
        if frame.shot and frame.display and not self._lack_of(shot):
            return Still(self.at(shot) or "", Rect(*frame.display), box, self._is_of_site)
        if self._why_drawn(frame.screen) and self._snapshot(frame.screen).front is None:
            return None
        picture = self.of(frame.screen)
        box = picture.boxes.get(frame.key) if frame.key or frame.shot else box
        return Still(picture.source, picture.display, box, self._is_of_site)

    def at(self, path: Path) -> str | None:
        if not path.is_file():
            return None
        if self._files is None:
            return _as_address("jpeg", path.read_bytes())
        return f"{self._files}{path.relative_to(self._folder.path)}"

    def _lack_of(self, picture: Path) -> str:
        try:
            with Image.open(picture) as image:
                most_bytes = image.width * image.height * _MOST_BYTES_A_PIXEL_IF_BLACK
                may_be_secure = not self._is_of_site and picture.stat().st_size < most_bytes
                image.draft("L", _SMALL)
                is_secure = may_be_secure and is_blacked_out(image.convert("L"))
        except OSError:
            return _NO_SCREENSHOT
        return _SECURE if is_secure else ""

    def _unpack(self, screen: str) -> Snapshot:
        first = "select packed from dumps where screen = ? order by rowid limit 1"
        dumps = self._store.query(first, screen)
        return codec.unpack(dumps[0][0]) if dumps else Snapshot(None)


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
