"""Loads the models that come in rapidocr's wheel. Nothing is downloaded."""

from __future__ import annotations

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tapwalk.api import InputError, VisionSettings, suggest


def runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reads this on import
    import onnxruntime

    return onnxruntime


def load_model(kind: str, settings: VisionSettings) -> Any:
    """Return an ONNX session for the text detector (`det`) or the recogniser (`rec`)."""
    package = find_spec("rapidocr")  # do not import it, as only its model files are used
    folder = Path(package.origin).with_name("models") if package and package.origin else Path()
    path = max(folder.glob(f"PP-OCR*_{kind}_*.onnx"), default=None)
    if path is None:
        raise InputError("rapidocr's models are missing. Install tapwalk again.")
    onnx = runtime()
    available = onnx.get_available_providers()
    for name in set(settings.providers) - set(available):
        raise InputError(
            f"vision.providers: this onnxruntime has no {name}. {suggest(name, available)}"
        )
    options = onnx.SessionOptions()
    options.intra_op_num_threads = settings.threads
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would cache a memory plan for every line width
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnx.InferenceSession(path, options, providers=list(settings.providers))
