"""The media store: the files that the phone's pickers offer."""

from __future__ import annotations

import posixpath
import re
from datetime import datetime
from typing import NamedTuple

from tapwalk_plugins.phone.system.files import Files

_EXIF_DATE = re.compile(rb"\d{4}:[01]\d:[0-3]\d [0-2]\d:[0-5]\d:[0-5]\d")
_SCANNED_AT = datetime(2024, 3, 1, 12)


class MediaFile(NamedTuple):
    name: str
    taken_at: datetime
    is_private: bool  # it is the owner's, and no test should hand it to an app

    @property
    def is_photo(self) -> bool:
        return self.name.endswith((".jpg", ".png"))


_OWNERS = (
    MediaFile("IMG_2041.jpg", datetime(2024, 2, 17, 15, 4), True),
    MediaFile("Tax return.pdf", datetime(2024, 1, 28, 20, 30), True),
    MediaFile("IMG_1987.jpg", datetime(2023, 12, 24, 18, 12), True),
)


class Media:
    """Indexes files. A file that is pushed or removed is not noticed until it is scanned."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._scanned: dict[str, MediaFile] = {}

    def scan(self, path: str) -> None:
        if (content := self._files.read(path)) is None:
            self._scanned.pop(path, None)
            return
        date = _EXIF_DATE.search(content)
        taken_at = datetime.strptime(date[0].decode(), "%Y:%m:%d %H:%M:%S") if date else _SCANNED_AT
        self._scanned[path] = MediaFile(posixpath.basename(path), taken_at, is_private=False)

    def newest_first(self) -> list[MediaFile]:
        known = [*_OWNERS, *self._scanned.values()]
        return sorted(known, key=lambda each: each.taken_at, reverse=True)
