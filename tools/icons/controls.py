"""Draws a glyph as a control on a screen, in the many ways that apps do."""

from __future__ import annotations

import colorsys
import string
from dataclasses import dataclass
from io import BytesIO
from random import Random

from PIL import Image, ImageDraw, ImageFont

from tapwalk.ui.geometry import Rect

SIZES = (14, 18, 24, 36, 48, 72, 100, 150)  # of the glyph's own ink
STYLES = ("plain", "plain", "tight", "wide", "filled", "filled", "border", "divider")
_MARGIN = 5

Colour = tuple[int, ...]


@dataclass(frozen=True)
class Control:
    picture: Image.Image
    area: Rect
    glyph: Rect  # within the area
    style: str


def control(mask: Image.Image, size: int, is_dark: bool, dice: Random) -> Control:
    mask = mask.crop(mask.getbbox())
    scale = size / max(mask.size)
    mask = mask.resize([max(1, round(n * scale)) for n in mask.size], Image.Resampling.HAMMING)
    style = dice.choice(STYLES)
    side = round(size * (dice.uniform(1, 1.25) if style == "tight" else dice.uniform(1.7, 2.8)))
    is_round = dice.random() < 0.5
    is_wide = style == "wide" or (style != "tight" and not is_round and dice.random() < 0.3)
    width = round(side * dice.uniform(1.5, 4)) if is_wide else side
    middle = dice.randint(side // 2, width - side // 2)
    left, top = middle - mask.width // 2, (side - mask.height) // 2
    inset = dice.choice((0, 0, dice.randint(1, side // 5 + 1))) if style != "tight" else 0
    area = Rect(_MARGIN, _MARGIN, _MARGIN + width + 2 * inset, _MARGIN + side + 2 * inset)
    ground = _colour(is_dark, dice)
    picture = Image.new("RGB", (area.right + _MARGIN, area.bottom + _MARGIN), ground)
    corner = _MARGIN + inset
    radius = side // 2 if is_round else dice.randint(0, side // 4)
    if style == "filled":
        ground = _colour(dice.random() < 0.5, dice, vivid=0.8)
        picture.paste(ground, (corner, corner), _button(width, side, radius, 0))
    ink = _ink_on(ground, dice)
    if style == "border":
        pen = max(1, round(size / dice.uniform(12, 40)))
        colour = dice.choice((ink, _mix(ground, ink, dice.uniform(0.15, 0.7))))
        picture.paste(colour, (corner, corner), _button(width, side, radius, pen))
    if style == "divider":
        line = (0, area.bottom - dice.randint(1, 3), picture.width, area.bottom)
        picture.paste(_mix(ground, ink, dice.uniform(0.1, 0.8)), line)
    picture.paste(ink, (corner + left, corner + top), mask)
    glyph = Rect(inset + left, inset + top, inset + left + mask.width, inset + top + mask.height)
    return Control(_jpeg(picture, dice) if dice.random() < 0.5 else picture, area, glyph, style)


def not_an_icon(is_dark: bool, dice: Random) -> Control:
    """Return letters, a blank, or blotches that stand in for a photo or a round avatar."""
    kind = dice.choice(("letters", "letters", "photo", "avatar", "blank"))
    if kind == "letters":
        mask = Image.new("L", (200, 100))
        text = "".join(dice.choices(string.ascii_letters + string.digits, k=dice.randint(1, 2)))
        font = ImageFont.load_default(64)
        ImageDraw.Draw(mask).text((8, 8), text, 255, font, stroke_width=dice.randint(0, 3))
        return control(mask, dice.choice(SIZES[:6]), is_dark, dice)
    side, grain = dice.randint(32, 160), dice.randint(2, 14)
    picture = Image.new("RGB", (side, side), _colour(is_dark, dice))
    if kind != "blank":
        photo = Image.frombytes("RGB", (grain, grain), dice.randbytes(3 * grain * grain))
        photo = photo.convert(dice.choice(("L", "RGB"))).resize(picture.size)
        picture.paste(photo, None, _button(side, side, side // 2 if kind == "avatar" else 0, 0))
    area = Rect(0, 0, side, side)
    return Control(_jpeg(picture, dice), area, area, kind)


def _button(width: int, height: int, radius: int, pen: int) -> Image.Image:
    mask = Image.new("L", (2 * width, 2 * height))
    box = (0, 0, mask.width - 1, mask.height - 1)
    ImageDraw.Draw(mask).rounded_rectangle(box, 2 * radius, 0 if pen else 255, 255, 2 * pen)
    return mask.reduce(2)


def _colour(is_dark: bool, dice: Random, vivid: float = 0.3) -> Colour:
    if dice.random() > vivid:
        return (dice.randint(0, 60) if is_dark else dice.randint(225, 255),) * 3
    lightness = dice.uniform(0.15, 0.5) if is_dark else dice.uniform(0.65, 0.95)
    colour = colorsys.hls_to_rgb(dice.random(), lightness, dice.uniform(0.4, 1))
    return tuple(round(255 * part) for part in colour)


def _ink_on(ground: Colour, dice: Random) -> Colour:
    while True:
        grey = (dice.randint(0, 255),) * 3
        ink = dice.choice((grey, (220, 40, 40), _colour(_brightness(ground) > 128, dice)))
        if abs(_brightness(ink) - _brightness(ground)) >= 60:
            return ink


def _brightness(colour: Colour) -> float:
    return 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2]


def _mix(one: Colour, other: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(one, other, strict=True))


def _jpeg(picture: Image.Image, dice: Random) -> Image.Image:
    data = BytesIO()
    picture.save(data, "JPEG", quality=dice.randint(60, 95))
    return Image.open(data).convert("RGB")
