"""Telling a bin, a sign-out door and a paper plane from other pictures. None was trained on."""

from io import BytesIO
from random import Random

import pytest
from PIL import Image, ImageDraw, ImageFont

from tapwalk.api import Rect
from tapwalk.vision.icons import icon_in
from tapwalk_plugins.phone.screen.icons import ICONS
from tapwalk_plugins.phone.screen.paint import _icon

MEANT = {"delete": "bin", "exit": "sign out", "plane": "send"}
POLYGONS = {
    "plane": [(2, 3), (23, 12), (2, 21), (3, 14), (15, 12), (3, 10)],
    "play": [(7, 4), (20, 12), (7, 20)],
    "navigation": [(12, 2), (20, 21), (12, 17), (4, 21)],
}
BUTTON = Rect(40, 40, 160, 160)


def glyph(name, size):
    if name in ICONS:
        return _icon(name, size)
    mask = Image.new("L", (240, 240))
    ImageDraw.Draw(mask).polygon([(10 * x, 10 * y) for x, y in POLYGONS[name]], 255)
    return mask.resize((size, size))


def screen(name, size=60, ink="#444", paper="white", behind=None):
    """A glyph in the middle of BUTTON, over whatever `behind` draws."""
    image = Image.new("RGB", (600, 200), paper)
    if behind:
        behind(ImageDraw.Draw(image))
    image.paste(ink, (100 - size // 2,) * 2, glyph(name, size))
    return image


@pytest.mark.parametrize("name", [*ICONS, *POLYGONS])
def test_only_the_three_are_recognised_at_any_size_on_light_and_dark(name):
    answers = {
        icon_in(screen(name, size, ink, paper), Rect(0, 0, 200, 200))
        for size in (20, 48, 180)
        for ink, paper in (("#444", "white"), ("#eee", "#121212"))
    }
    assert answers == {MEANT.get(name, "")}


LOOKS = {
    "red": {"ink": "#d32f2f"},
    "round": {"ink": "white", "behind": lambda draw: draw.ellipse(BUTTON, "#6200ee")},
    "square": {"ink": "black", "behind": lambda draw: draw.rounded_rectangle(BUTTON, 24, "#fb0")},
    "ring": {"behind": lambda draw: draw.ellipse((46, 46, 154, 154), None, "#444", 2)},
    "frame": {"behind": lambda draw: draw.rectangle((40, 40, 159, 159), None, "#888", 2)},
    "divider": {"behind": lambda draw: draw.line((0, 158, 600, 158), "#999", 3)},
}


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("name", [*MEANT, "add", "play"])
def test_the_button_and_jpeg_noise_make_no_difference(name, look):
    data = BytesIO()
    screen(name, **LOOKS[look]).save(data, "JPEG", quality=60)
    assert icon_in(Image.open(data), BUTTON) == MEANT.get(name, "")


@pytest.mark.parametrize(
    "area",
    [Rect(80, 77, 120, 123), Rect(40, 40, 590, 160), Rect(-50, -50, 900, 900)],
    ids=["no padding", "off centre", "beyond the picture"],
)
def test_the_glyph_is_found_wherever_it_is_in_the_area(area):
    assert icon_in(screen("delete"), area) == "bin"


@pytest.mark.parametrize("mode", ["L", "RGBA", "P"])
def test_any_kind_of_picture_will_do(mode):
    assert icon_in(screen("delete").convert(mode), BUTTON) == "bin"


@pytest.mark.parametrize(
    "area",
    [
        Rect(100, 100, 100, 100),
        Rect(160, 160, 40, 40),
        Rect(700, 0, 800, 100),
        Rect(100, 0, 101, 200),
        Rect(300, 40, 420, 160),
    ],
    ids=["empty", "inside out", "outside", "a sliver", "blank"],
)
def test_an_area_with_nothing_in_it(area):
    assert icon_in(screen("delete"), area) == ""


def test_initials_and_blotches_are_not_icons():
    for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ":
        avatar = Image.new("RGB", (120, 120), "white")
        draw = ImageDraw.Draw(avatar)
        draw.ellipse((0, 0, 119, 119), "teal")
        draw.text((60, 60), letter, "white", ImageFont.load_default(64), anchor="mm")
        photo = Image.frombytes("RGB", (6, 6), Random(letter).randbytes(108)).resize((120, 120))
        assert icon_in(avatar, Rect(0, 0, 120, 120)) == ""
        assert icon_in(photo, Rect(0, 0, 120, 120)) == ""
