"""The recording format. Loading a recording validates it, and rejects one that cannot be played."""

from __future__ import annotations

import codecs
import re
from io import BytesIO
from pathlib import Path
from typing import Annotated, Literal, Self

from lxml import etree
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from tapwalk.api import InputError, describe_invalid, suggest
from tapwalk_plugins.phone.screen.geometry import Display, Rect

EXITS = ("home", "crash", "anr")
MAX_STATES = 10_000
MAX_FILE_BYTES = 16 * 2**20
MAX_DISPLAY_PIXELS = 8192
"""The limit for both the width and the height."""

_STATE_ID = re.compile(r"[^./\\\0][^/\\\0]{0,199}")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Move(_Strict):
    """An input that a state accepts (`on`), and the state or exit that it leads to (`to`)."""

    on: Literal[
        "tap", "long_tap", "type", "scroll_down", "scroll_up", "scroll_left", "scroll_right", "back"
    ]
    to: str
    node: Annotated[int, Field(ge=0)] | None = None
    box: tuple[int, int, int, int] | None = None
    text: str | None = None
    error: str | None = None
    effect: str | None = None

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        places = (self.node is not None) + (self.box is not None)
        if self.on == "back" and places:
            raise ValueError("a back move has no node or box")
        if self.on == "type" and self.node is None:
            raise ValueError("a type move needs a node")
        if self.on != "back" and places != 1:
            raise ValueError(f"a {self.on} move needs either a node or a box")
        if self.box and Rect(*self.box).empty:
            raise ValueError("the box is empty: it is [left, top, right, bottom]")
        if self.text is not None and self.on != "type":
            raise ValueError("only a type move has a text")
        if self.error is not None and self.to != "crash":
            raise ValueError("only a move to crash has an error")
        return self


class State(_Strict):
    """One recorded dump, with its activity and its moves.

    `screen` is the name of the screen that it belongs to. A state with `then` is a loading state,
    which moves on to that state by itself.
    """

    activity: Annotated[str, Field(pattern=r"^[\w.]+/[\w.$]+$")]
    screen: str | None = None
    moves: list[Move] = []
    then: str | None = None

    @property
    def package(self) -> str:
        return self.activity.partition("/")[0]


class Recording(_Strict):
    """The contents of recording.json. Use `load_recording`, which also checks the other files."""

    package: Annotated[str, Field(pattern=r"^[\w.]+$")]
    version: Annotated[str, Field(pattern=r"^\S+$", max_length=100)] = "1.0"
    start: str
    states: Annotated[dict[str, State], Field(min_length=1, max_length=MAX_STATES)]
    _folder: Path = PrivateAttr()
    _displays: dict[str, Display] = PrivateAttr(default_factory=dict)

    def dump_path(self, state_id: str) -> Path:
        return self._folder / "states" / f"{state_id}.xml"

    def photo_path(self, state_id: str) -> Path | None:
        path = self._folder / "states" / f"{state_id}.jpg"
        return path if path.exists() else None

    def display(self, state_id: str) -> Display:
        return self._displays[state_id]


def load_recording(path: Path) -> Recording:
    """Read a recording from its folder or its recording.json, and check every file of it."""
    source = path / "recording.json" if path.is_dir() else path
    try:
        recording = Recording.model_validate_json(_read(source).removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        raise InputError(describe_invalid(source, error)) from None
    recording._folder = source.parent
    _check_names(source, recording)
    for state_id in recording.states:
        recording._displays[state_id] = _check_files(source, recording, state_id)
    return recording


def read_dump(path: Path) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        return etree.fromstring(_read(path), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: not well-formed XML: {error.msg}") from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return content


def _check_names(source: Path, recording: Recording) -> None:
    def check(place: str, name: str, exits: tuple[str, ...]) -> None:
        if name not in recording.states and name not in exits:
            # A long recording has too many states to list them all.
            hint = suggest(name, [*recording.states, *exits])
            hint = f" {hint}" if len(hint) < 200 else ""
            raise InputError(f"{source}: {place}: there is no state {name!r}.{hint}")

    for state_id, state in recording.states.items():
        if state_id in EXITS:
            raise InputError(f"{source}: states: {state_id!r} is reserved, and cannot be an id")
        if not _STATE_ID.fullmatch(state_id):
            raise InputError(f"{source}: states: the id {state_id!r} is not a plain file name")
        if state.then is not None:
            check(f"states.{state_id}.then", state.then, EXITS)
        for number, move in enumerate(state.moves):
            check(f"states.{state_id}.moves[{number}].to", move.to, EXITS)
    check("start", recording.start, ())


def _check_files(source: Path, recording: Recording, state_id: str) -> Display:
    path = recording.dump_path(state_id)
    dump = read_dump(path)
    nodes = list(dump.iter("node"))
    if dump.tag != "hierarchy" or not nodes:
        raise InputError(f"{path}: not a dump: expected <node> elements inside <hierarchy>")
    bounds = {}
    for ordinal, node in enumerate(nodes):
        try:
            if node.getparent() not in bounds and node.getparent() is not dump:
                raise ValueError("it lies inside an element that is not a node")
            bounds[node] = Rect.parse(node.get("bounds", ""))
        except ValueError as error:
            raise InputError(f"{path}: node {ordinal}: {error}") from None
    for number, move in enumerate(recording.states[state_id].moves):
        if move.node is not None and move.node >= len(nodes):
            raise InputError(
                f"{source}: states.{state_id}.moves[{number}].node: {move.node} is out of range,"
                f" as {path.name} has nodes 0 to {len(nodes) - 1}"
            )
    if photo := recording.photo_path(state_id):
        width, height = _photo_size(photo)
    else:
        roots = [bounds[root] for root in dump.iterchildren("node")]
        width, height = max(root.right for root in roots), max(root.bottom for root in roots)
    if not (0 < width <= MAX_DISPLAY_PIXELS and 0 < height <= MAX_DISPLAY_PIXELS):
        raise InputError(
            f"{photo or path}: a display of {width}x{height}; each side must be from 1 to"
            f" {MAX_DISPLAY_PIXELS} pixels"
        )
    # Some recorders write a rotation of 0 whichever way the display is turned.
    rotation = {"1": 1, "2": 2, "3": 3}.get(dump.get("rotation", ""), int(width > height))
    return Display(width, height, rotation)


def _photo_size(path: Path) -> tuple[int, int]:
    from PIL.JpegImagePlugin import JpegImageFile  # Pillow is slow to import.

    content = _read(path)
    try:
        size = JpegImageFile(BytesIO(content)).size
    except (OSError, SyntaxError):
        raise InputError(f"{path}: not a JPEG image") from None
    # Looking for the end marker after the last scan is far quicker than decoding.
    if content.rfind(b"\xff\xd9") < content.rfind(b"\xff\xda"):
        raise InputError(f"{path}: the JPEG image is cut short")
    return size
