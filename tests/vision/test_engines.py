"""The real engines, the reader over them, and `tapwalk ocr`."""

import os
import shutil
from importlib.util import find_spec
from io import BytesIO

import pytest
from PIL import Image

from tapwalk import api
from tapwalk.runs import registry
from tapwalk.vision import matching
from tapwalk.vision.picture import BadPicture, decode
from tapwalk.vision.reader import FrameReader
from tests.harness import settings_with, tapwalk
from tests.vision.pictures import picture
from tools.labels import labels_of
from tools.ocr import is_found

HAS_OLD_ENGINE = find_spec("rapidocr_onnxruntime") is not None
HAS_TESSERACT = shutil.which("tesseract") or os.environ.get("CI") == "true"
ENGINES = [
    "rapidocr",
    pytest.param("tesseract", marks=pytest.mark.skipif(not HAS_TESSERACT, reason="not installed")),
    pytest.param(
        "rapidocr-onnxruntime",
        marks=pytest.mark.skipif(not HAS_OLD_ENGINE, reason="make test-old-ocr"),
    ),
]
ROWS = ["Welcome back", ("Cancel", "Sign in"), "Create your account today"]
SCREEN, PLACES = picture(*ROWS)


def engine(name="rapidocr", *settings):
    return registry.ocr_engine(settings_with(f"vision.engine={name}", *settings))


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize(
    "colours", [{}, {"ink": "#dddddd", "paper": "#121212"}], ids=["light", "dark"]
)
def test_ocr_extracts_text_with_coordinates(name, colours):
    lines = FrameReader(lambda: engine(name)).read(picture(*ROWS, **colours)[0]).lines
    assert all(60 <= line.confidence <= 100 for line in lines)
    for text, place in PLACES.items():
        assert place.contains(matching.find(lines, [text]).point)
    sentence = PLACES["Create your account today"]
    assert sentence.columns(0.78, 1).contains(matching.find(lines, ["today"]).point)


def test_an_engine_is_loaded_once():
    assert engine() is engine("rapidocr", "vision.confidence=80")


def test_only_what_changed_is_read_again():
    areas = []

    class Watched:
        def read(self, image, area):
            areas.append(area)
            return engine().read(image, area)

    reader = FrameReader(Watched)
    first = reader.read(SCREEN)
    assert reader.read(SCREEN) is first
    assert reader.read(picture(*ROWS, kind="BMP")[0]).lines == first.lines
    changed = reader.read(picture("Welcome back", ("Cancel", "Sign up"), "")[0])
    assert [line.text for line in changed.lines] == ["Welcome back", "Cancel", "Sign up"]
    assert areas[0].height == 1280 and sum(area.height for area in areas[1:]) < 200


def test_a_very_tall_picture_is_read_in_tiles_and_nothing_twice():
    data, places = picture(*(f"Line {number}" for number in range(45)), size=(480, 5600))
    assert [line.text for line in FrameReader(engine).read(data).lines] == list(places)


def test_labels_on_real_screenshots_are_found(corpus):
    reader = FrameReader(engine)
    names = ["compose-settings", "form-with-delete-icon", "long-list-file-manager", "terms-agree"]
    pictures = [corpus / "dumps" / f"{name}.jpg" for name in names]
    found = [
        is_found(label, reader.read(p.read_bytes()).lines)
        for p in pictures
        for label in labels_of(p)
    ]
    assert len(found) > 10 and sum(found) >= len(found) - 1


def test_text_before_the_image_is_skipped():
    assert decode(b"WARNING: linker: unused DT entry\r\n" + SCREEN).size == (720, 1280)


def with_status_bar(screen):
    image, data = Image.open(BytesIO(screen)), BytesIO()
    image.paste("white", (20, 10, 200, 50))
    image.save(data, "PNG")
    return data.getvalue()


def enormous():
    data = BytesIO()
    Image.new("1", (9000, 9000)).save(data, "PNG")
    return data.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"error: device offline", "not an image"),
        (lambda: SCREEN[: len(SCREEN) // 2], "cut short"),
        (lambda: picture(*ROWS, kind="JPEG")[0][:9000], "cut short"),
        (lambda: picture(paper="black")[0], "secure window"),
        (lambda: with_status_bar(picture(paper="black")[0]), "secure window"),
        (enormous, "at most 40,000,000 pixels"),
    ],
)
def test_a_bad_picture_is_never_a_blank_screen(content, cause):
    with pytest.raises(BadPicture, match=cause):
        FrameReader(engine).read(content())


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3)])
def test_a_tiny_picture_has_no_text(size):
    assert FrameReader(engine).read(picture(size=size)[0]).lines == []


def test_the_command_finds_text_and_draws_boxes(tmp_path):
    (tmp_path / "shot.png").write_bytes(SCREEN)
    options = ["--find=signin", "--find=Missing", "--boxes=boxes.png", "--json"]
    (result,) = tapwalk("ocr", "shot.png", *options, cwd=tmp_path).json
    assert [text["text"] for text in result["texts"]] == list(PLACES)
    assert PLACES["Sign in"].contains(api.Point(*result["found"]["signin"]))
    assert (result["image"], result["found"]["Missing"]) == ("shot.png", None)
    left, top, _, _ = result["texts"][0]["bounds"]
    assert Image.open(tmp_path / "boxes.png").getpixel((left, top)) == (230, 0, 126)


def test_the_command_reads_a_device():
    (result,) = tapwalk("ocr", "--device=virtual:demo", "--find=Good morning", "--json").json
    assert result["found"]["Good morning"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty.png"], "empty.png: the image is empty"),
        (["none.png"], "none.png: No such file"),
        (["shot.png", "--engine=tesserakt"], "Did you mean tesseract?"),
        (["shot.png", "--engine=tesseract", "--set=tesseract.program=nowhere"], "apt install"),
        (["shot.png", '--set=vision.providers=["Abacus"]'], "has no Abacus"),
        (["shot.png", "--boxes=shot.png"], "would overwrite"),
        (["shot.png", "--engine=rapidocr-onnxruntime"], "pip install"),
    ],
)
def test_bad_input_or_a_missing_engine_gets_one_message(tmp_path, arguments, message):
    (tmp_path / "shot.png").write_bytes(SCREEN)
    (tmp_path / "empty.png").touch()
    result = tapwalk("ocr", *arguments, cwd=tmp_path)
    assert (result.returncode, message in result.stderr, len(result.stderr.splitlines())) == (
        2,
        True,
        1,
    )
