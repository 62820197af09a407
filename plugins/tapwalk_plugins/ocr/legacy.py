"""An engine for rapidocr's old package, for users who already have it. It is an optional extra."""

from __future__ import annotations

import numpy as np
from PIL.Image import Image

from tapwalk.api import InputError, Rect, Settings, TextLine, VisionSettings
from tapwalk_plugins.ocr.models import runtime


class LegacyRapidOcr:
    """Reads text with the `rapidocr_onnxruntime` package's own pipeline."""

    def __init__(self, settings: Settings) -> None:
        chosen = settings[VisionSettings]
        runtime()
        try:
            from rapidocr_onnxruntime import RapidOCR
        except ImportError as error:
            raise InputError(
                f"The engine rapidocr-onnxruntime cannot be loaded: {error}. It needs libGL, "
                "Python below 3.13, and `pip install '.[rapidocr-onnxruntime]'` in a clone."
            ) from error
        cuda = "CUDAExecutionProvider" in chosen.providers
        self._engine = RapidOCR(
            intra_op_num_threads=chosen.threads,
            inter_op_num_threads=1,
            det_use_cuda=cuda,
            rec_use_cuda=cuda,
        )

    def read(self, image: Image, area: Rect) -> list[TextLine]:
        found, _ = self._engine(np.asarray(image.crop(area))[:, :, ::-1].copy(), use_cls=False)
        lines = []
        for corners, text, score in found or []:
            points = np.asarray(corners) + area[:2]
            bounds = Rect(*map(int, (*points.min(axis=0), *points.max(axis=0))))
            if text.strip():
                lines.append(TextLine.evenly_spread(text, 100 * float(score), bounds))
        return lines
