"""What an OCR engine is, and what it gives."""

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
    text: str
    bounds: Rect


@dataclass(frozen=True, slots=True)
class TextLine:
    text: str
    confidence: float  # from 0 to 100
    bounds: Rect
    words: tuple[Word, ...]
    contrast: int = 255  # in grey levels. tapwalk measures it, so an engine need not.

    @classmethod
    def of_words(cls, words: Sequence[Word], confidence: float) -> TextLine:
        text = " ".join(word.text for word in words)
        return cls(text, confidence, Rect.around(word.bounds for word in words), tuple(words))

    @classmethod
    def evenly_spread(cls, text: str, confidence: float, bounds: Rect) -> TextLine:
        """For an engine that does not say where the words of a line are."""
        words = (
            Word(found[0], bounds.columns(found.start() / len(text), found.end() / len(text)))
            for found in re.finditer(r"\S+", text)
        )
        return cls(text, confidence, bounds, tuple(words))

    def scaled(self, factor: float) -> TextLine:
        words = tuple(Word(word.text, word.bounds.scaled(factor)) for word in self.words)
        return replace(self, bounds=self.bounds.scaled(factor), words=words)


class OcrEngine(Protocol):
    """Made from the `Settings`, once in a process and when first needed. Threads share it."""

    def read(self, image: Image, area: Rect) -> list[TextLine]:
        """The text inside one area of an RGB image, with bounds in the whole image."""
