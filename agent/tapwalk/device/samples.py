"""The files that tapwalk brings, so that no picker is ever answered with the owner's."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import ClassVar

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
