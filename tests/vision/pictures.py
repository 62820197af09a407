"""Draws small screenshots with text at known places."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from tapwalk.api import Rect

FONT = ImageFont.load_default(36)


def picture(*rows, size=(720, 1280), ink="black", paper="white", kind="PNG"):
    """Each row is a text, or several side by side. Returns the bytes, and where each text is."""
    image = Image.new("RGB", size, paper)
    draw, places = ImageDraw.Draw(image), {}
    for number, row in enumerate(rows):
        for column, text in enumerate([row] if isinstance(row, str) else row):
            corner = (40 + 300 * column, 100 + 120 * number)
            draw.text(corner, text, ink, FONT)
            places[text] = Rect(*draw.textbbox(corner, text, FONT))
    data = BytesIO()
    image.save(data, kind)
    return data.getvalue(), places
