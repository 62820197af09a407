"""Loading recordings, and refusing broken ones."""

import json

import pytest
from PIL import Image

from tapwalk.api import InputError
from tapwalk_plugins.phone.recording import MAX_FILE_BYTES, load_recording
from tests.phone.recordings import move, node, state, write_recording


@pytest.fixture
def folder(tmp_path):
    return write_recording(tmp_path, {"main": state("main", [node(100, "Open")])})


def test_a_byte_order_mark_is_accepted(folder):
    source = folder / "recording.json"
    source.write_text(source.read_text(), encoding="utf-8-sig")
    assert load_recording(source).dump_path("main") == folder / "states" / "main.xml"


def test_every_recording_of_the_corpus_loads(corpus):
    assert [load_recording(app) for app in (corpus / "apps").iterdir()]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (move("tap", "mian", 1), r"moves\[0\].to: there is no state 'mian'. Did you mean main"),
        (move("tap", "main", 2), r"moves\[0\].node: 2 is out of range"),
        (move("tap", "main", -1), r"moves\[0\].node"),
        (move("tap", "main"), "needs either a node or a box"),
        (move("tap", "main", box=[5, 5, 5, 9]), "the box is empty"),
        (move("pinch", "main", 1), r"moves\[0\].on"),
        (move("tap", "main", 1, efect="x"), "efect: unknown key"),
        (move("tap", "main", 1, error="x"), "only a move to crash"),
    ],
)
def test_a_bad_move_is_named(tmp_path, bad, message):
    write_recording(tmp_path, {"main": state("main", [node(100)], [bad])})
    with pytest.raises(InputError, match=f"recording.json: states.main.*{message}"):
        load_recording(tmp_path)


@pytest.mark.parametrize("state_id", ["../main", "/main", "a\\b", "..", "", "home"])
def test_an_id_must_be_a_plain_file_name(folder, state_id):
    source = folder / "recording.json"
    recording = json.loads(source.read_text())
    recording["states"][state_id] = recording["states"]["main"]
    source.write_text(json.dumps(recording))
    with pytest.raises(InputError, match=r"not a plain file name|reserved"):
        load_recording(folder)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("recording.json", None, "No such file"),
        ("recording.json", b'{"package": ', "Invalid JSON"),
        ("recording.json", b"[]", "should be an object"),
        ("states/main.xml", None, "No such file"),
        ("states/main.xml", b"<hierarchy><node", "not well-formed"),
        ("states/main.xml", b"<hierarchy/>", "not a dump"),
        ("states/main.xml", b'<hierarchy><node bounds="7"/></hierarchy>', "node 0: bounds"),
        ("states/main.xml", b'<hierarchy><node bounds="[0,0][9,0]"/></hierarchy>', "9x0"),
        ("states/main.jpg", b"GIF89a", "not a JPEG"),
    ],
)
def test_a_bad_file_is_named(folder, name, content, message):
    if content is None:
        (folder / name).unlink()
    else:
        (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load_recording(folder)


def test_a_photo_that_is_cut_short_is_refused(folder):
    path = folder / "states" / "main.jpg"
    Image.new("RGB", (540, 960)).save(path)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="cut short"):
        load_recording(folder)


def test_an_oversized_file_is_refused(folder):
    (folder / "states" / "main.xml").write_bytes(b" " * (MAX_FILE_BYTES + 1))
    with pytest.raises(InputError, match="limit of 16 MiB"):
        load_recording(folder)
