"""Decodes the bytes of a screenshot, or says why they are not a usable image."""

from __future__ import annotations

import re
import warnings
from io import BytesIO

from PIL import Image, ImageOps, UnidentifiedImageError

from tapwalk.errors import InputError

LARGEST_FILE = 64 * 2**20
MOST_PIXELS = 40_000_000
# Some phones print a warning before the image.
_IMAGE_START = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff")
_LONGEST_PREAMBLE = 4096


class BadPicture(InputError):
    """A capture that must not be taken for a screen with nothing on it."""


def decode(data: bytes | None) -> Image.Image:
    if not data:
        raise BadPicture("the image is empty")
    if len(data) > LARGEST_FILE:
        raise BadPicture(f"an image may be at most {LARGEST_FILE // 2**20} MB")
    start = _IMAGE_START.search(data, 0, _LONGEST_PREAMBLE)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(BytesIO(data[start.start() :] if start else data))
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        ImageOps.exif_transpose(image, in_place=True)
        picture = _opaque(image)
    except Image.DecompressionBombError:
        raise BadPicture(f"an image may have at most {MOST_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise BadPicture("not an image, or one that is cut short at its start") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise BadPicture(f"the image is cut short or damaged ({error})") from error
    return picture


def _opaque(image: Image.Image) -> Image.Image:
    image.load()
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return image if image.mode == "RGB" else image.convert("RGB")
