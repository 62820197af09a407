"""An OCR engine that runs the Tesseract program."""

from __future__ import annotations

import csv
import os
import shutil
import subprocess
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from tapwalk.api import InputError, Rect, Settings, Table, TextLine, VisionSettings, Word

if TYPE_CHECKING:
    from PIL.Image import Image

_TIMEOUT = 120
_SPARSE_TEXT = "11"


class TesseractSettings(Table):
    """The `[tesseract]` settings table."""

    program: str = "tesseract"
    languages: Annotated[str, Field(pattern=r"^\w+(\+\w+)*$")] = "eng"


class Tesseract:
    """Reads text by starting one `tesseract` process for each image."""

    def __init__(self, settings: Settings) -> None:
        chosen = settings[TesseractSettings]
        program = shutil.which(chosen.program)
        if program is None:
            raise InputError(
                f"The program {chosen.program} was not found. Install it (apt install "
                "tesseract-ocr, or brew install tesseract), or set tesseract.program."
            )
        self._command = [
            program,
            "stdin",
            "stdout",
            "-l",
            chosen.languages,
            "--psm",
            _SPARSE_TEXT,
            "tsv",
        ]
        self._environment = os.environ | {"OMP_THREAD_LIMIT": str(settings[VisionSettings].threads)}

    def read(self, image: Image, area: Rect) -> list[TextLine]:
        grey = BytesIO()
        image.crop(area).convert("L").save(grey, "PPM")
        try:
            run = subprocess.run(
                self._command,
                input=grey.getvalue(),
                env=self._environment,
                capture_output=True,
                timeout=_TIMEOUT,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"Tesseract did not finish: {error}") from error
        if run.returncode:
            raise InputError(
                f"Tesseract failed: {' '.join(run.stderr.decode(errors='replace').split())}"
            )
        return list(_lines(run.stdout.decode(errors="replace"), area))


def _lines(table: str, area: Rect) -> Iterator[TextLine]:
    rows = csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    written = (row for row in rows if (row["text"] or "").strip())
    for _, group in groupby(
        written, lambda row: (row["block_num"], row["par_num"], row["line_num"])
    ):
        line = list(group)
        words = [Word(row["text"], _bounds(row, area)) for row in line]
        yield TextLine.of_words(words, fmean(float(row["conf"]) for row in line))


def _bounds(row: dict[str, str], area: Rect) -> Rect:
    left, top = area.left + int(row["left"]), area.top + int(row["top"])
    return Rect(left, top, left + int(row["width"]), top + int(row["height"]))
