"""The hooks that register the built-in OCR engines."""

from tapwalk.api import Offer, hookimpl


@hookimpl
def tapwalk_ocr_engines() -> Offer:
    return {
        "rapidocr": "tapwalk_plugins.ocr.rapid:RapidOcr",
        "rapidocr-onnxruntime": "tapwalk_plugins.ocr.legacy:LegacyRapidOcr",
        "tesseract": "tapwalk_plugins.ocr.tesseract:Tesseract",
    }


@hookimpl
def tapwalk_settings() -> Offer:
    return {"tesseract": "tapwalk_plugins.ocr.tesseract:TesseractSettings"}
