"""The files that tapwalk brings, so that no picker is ever answered with the owner's."""

from __future__ import annotations

import mimetypes
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import ClassVar

from tapwalk.errors import InputError

LARGEST_UPLOAD = 50 * 2**20
_EXIF, _TAKEN_AT = 0x8769, 0x9003


@dataclass(frozen=True)
class Sample:
    """A small, harmless file: its `name`, its `mime_type` and its `content`.

    Every name begins with `STEM`. A photo picker shows no names, so the photo was taken in `YEAR`,
    which is before any phone's own photos.
    """

    STEM: ClassVar[str] = "tapwalk-sample"
    YEAR: ClassVar[str] = "1987"

    name: str
    mime_type: str
    content: bytes


def read_upload(path: Path) -> Sample:
    try:
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        if path.stat().st_size > LARGEST_UPLOAD:
            raise InputError(f"{path}: an upload may hold at most {LARGEST_UPLOAD // 2**20} MB")
        mime_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
        return Sample(path.name, mime_type, path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@cache
def samples() -> tuple[Sample, ...]:
    """Return a photo, a PDF, a text and a table, in that order."""
    from PIL import Image

    image, photo, document = Image.new("RGB", (320, 240), "teal"), BytesIO(), BytesIO()
    exif = image.getexif()
    exif.get_ifd(_EXIF)[_TAKEN_AT] = f"{Sample.YEAR}:06:15 12:00:00"
    image.save(photo, "JPEG", exif=exif)
    image.save(document, "PDF")
    return (
        Sample(f"{Sample.STEM}.jpg", "image/jpeg", photo.getvalue()),
        Sample(f"{Sample.STEM}.pdf", "application/pdf", document.getvalue()),
        Sample(f"{Sample.STEM}.txt", "text/plain", b"A sample from tapwalk.\n"),
        Sample(f"{Sample.STEM}.csv", "text/csv", b"name,amount\ntapwalk,2\n"),
    )
