"""The interface of an OCR engine, and the values that it returns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from tapwalk.ui.geometry import Rect

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, slots=True)
class Word:
    """One word that OCR read: its `text`, and its `bounds` in the image."""

    text: str
    bounds: Rect


@dataclass(frozen=True, slots=True)
class TextLine:
    """One line that OCR read.

    - `text`, `bounds`: the whole line, and where it is in the image.
    - `confidence`: from 0 to 100.
    - `words`: each `Word` of the line.
    - `contrast`: in grey levels. tapwalk measures it, so an engine need not.
    """

    text: str
    confidence: float
    bounds: Rect
    words: tuple[Word, ...]
    contrast: int = 255

    @classmethod
    def of_words(cls, words: Sequence[Word], confidence: float) -> TextLine:
        text = " ".join(word.text for word in words)
        return cls(text, confidence, Rect.around(word.bounds for word in words), tuple(words))

    @classmethod
    def evenly_spread(cls, text: str, confidence: float, bounds: Rect) -> TextLine:
        """Make a line with estimated word bounds, for an engine that does not report them."""
        words = (
            Word(found[0], bounds.columns(found.start() / len(text), found.end() / len(text)))
            for found in re.finditer(r"\S+", text)
        )
        return cls(text, confidence, bounds, tuple(words))

    def scaled(self, factor: float) -> TextLine:
        words = tuple(Word(word.text, word.bounds.scaled(factor)) for word in self.words)
        return replace(self, bounds=self.bounds.scaled(factor), words=words)


class OcrEngine(Protocol):
    """Reads text in images.

    It is created from the `Settings` on first use, and threads share it.
    """

    def read(self, image: Image, area: Rect) -> list[TextLine]:
        """Return the text inside one area of an RGB image, with bounds in the whole image."""
