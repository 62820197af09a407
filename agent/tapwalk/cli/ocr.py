"""`tapwalk ocr`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tapwalk import api
from tapwalk.runs import registry

if TYPE_CHECKING:
    from PIL.Image import Image

    from tapwalk.api import Settings


@click.command()
@click.argument("images", nargs=-1, type=click.Path(path_type=Path), metavar="[IMAGE]...")
@click.option("--device", metavar="DEVICE", help="Read what this device shows now.")
@click.option(
    "--find",
    "wanted",
    multiple=True,
    metavar="TEXT",
    help="Say where to tap for TEXT. May be repeated.",
)
@click.option("--engine", metavar="NAME", help="rapidocr (the default), tesseract or a plugin's.")
@click.option(
    "--boxes",
    type=click.Path(path_type=Path),
    metavar="PATH",
    help="Write each picture with its boxes drawn: into this folder, or to this .png file.",
)
@api.settings_options
@api.json_option
def ocr(
    images: tuple[Path, ...],
    device: str | None,
    wanted: tuple[str, ...],
    engine: str | None,
    boxes: Path | None,
    config: api.SettingsSource,
    as_json: bool,
) -> None:
    """Read the text in screenshots, or on a device's screen.

    With no image, this reads the screen of the only attached device.
    """
    from tapwalk.settings.tables import VisionSettings
    from tapwalk.vision import drawing, matching
    from tapwalk.vision.picture import BadPicture
    from tapwalk.vision.reader import FrameReader

    settings = config.load().updated({"vision": {"engine": engine} if engine else {}})
    registry.check_ocr_engine(settings)
    if boxes and boxes.suffix and len(images) + (device is not None) > 1:
        raise api.InputError(f"--boxes {boxes}: several pictures need a folder, not a file.")
    reader = FrameReader(lambda: registry.ocr_engine(settings))
    results: list[dict[str, Any]] = []
    for name, data in _pictures(images, device, settings):
        try:
            frame = reader.read(data)
        except BadPicture as error:
            raise api.InputError(f"{name}: {error}") from error
        lines = [
            line for line in frame.lines if line.confidence >= settings[VisionSettings].confidence
        ]
        matches = {text: matching.find(lines, [text]) for text in wanted}
        found = {text: match.point if match else None for text, match in matches.items()}
        texts = [
            {"text": line.text, "confidence": round(line.confidence, 1), "bounds": line.bounds}
            for line in lines
        ]
        results.append({"image": name, "texts": texts, "found": found})
        if boxes:
            drawn = drawing.with_boxes(frame.image, lines, filter(None, found.values()))
            stem = f"{len(results)}-{Path(name).stem if images else 'screen'}"
            _save(drawn, boxes if boxes.suffix else boxes / f"{stem}.png", images)
        if not as_json:
            _print(results[-1])
    if as_json:
        api.print_json(results)


def _pictures(
    images: tuple[Path, ...], address: str | None, settings: Settings
) -> Iterator[tuple[str, bytes | None]]:
    from tapwalk.cli.screen import showing
    from tapwalk.vision.picture import LARGEST_FILE

    for path in images:
        try:
            with path.open("rb") as file:
                yield str(path), file.read(LARGEST_FILE + 1)
        except OSError as error:
            raise api.InputError(f"{path}: {error.strerror}") from error
    if address is not None or not images:
        with showing(address or "", settings) as device:
            yield device.info.address, device.screenshot()


def _save(picture: Image, path: Path, originals: tuple[Path, ...]) -> None:
    if any(path.resolve() == original.resolve() for original in originals):
        raise api.InputError(f"--boxes {path} would overwrite the image that is being read.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path)
    except (OSError, ValueError) as error:
        raise api.InputError(f"Cannot write {path}: {error}") from error
    click.echo(f"Wrote {path}", err=True)


def _print(result: dict[str, Any]) -> None:
    from tapwalk.ui.text import one_line

    click.secho(result["image"], bold=True)
    for text in result["texts"]:
        bounds = "[{},{}][{},{}]".format(*text["bounds"])
        click.echo(f"  {text['confidence']:3.0f}  {bounds:<24}{one_line(text['text'], 200)}")
    if not result["texts"]:
        click.echo("  No text.")
    for wanted, point in result["found"].items():
        click.echo(f'  "{wanted}": ' + ("tap at {}, {}".format(*point) if point else "not found"))
