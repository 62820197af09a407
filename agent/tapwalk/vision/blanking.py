"""Paints over parts of a screenshot."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO

from PIL import ImageDraw

from tapwalk.ui.geometry import Rect
from tapwalk.vision.camera import scale_of
from tapwalk.vision.picture import decode

_GREY = (128, 132, 140)
_MARGIN = 3
_JPEG_QUALITY = 70


def blanked(picture: bytes, boxes: Sequence[Rect], display: Rect | None) -> bytes:
    """Paint over boxes that are given in display pixels. Raises `BadPicture`."""
    if not boxes:
        return picture
    image = decode(picture)
    brush = ImageDraw.Draw(image)
    for box in boxes:
        left, top, right, bottom = box.scaled(1 / scale_of(image, display))
        if box.area:
            brush.rectangle(
                (left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN), _GREY
            )
    encoded = BytesIO()
    image.save(encoded, "JPEG", quality=_JPEG_QUALITY)
    return encoded.getvalue()
