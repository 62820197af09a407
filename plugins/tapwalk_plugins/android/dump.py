"""Parses a window dump, in uiautomator's XML format or Appium's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from lxml import etree

from tapwalk.api import InputError, Node, Rect, Role, Snapshot
from tapwalk_plugins.android.roles import is_open_drawer, role_of
from tapwalk_plugins.android.windows import Scene, arrange

LARGEST_DUMP = 16 * 2**20
MOST_NODES = 20_000
DEEPEST = 200
_FOCUSABLE = etree.XPath("(//*[@focusable='true'])[1]")
_BOUNDS = re.compile(r"\[(-?\d{1,9}),(-?\d{1,9})\]\[(-?\d{1,9}),(-?\d{1,9})\]")
# These parser errors lose nodes. Others, such as a stray byte, only spoil a label and are ignored.
_LOSSES = ("ERR_TAG_NOT_FINISHED", "ERR_TAG_NAME_MISMATCH", "ERR_GT_REQUIRED", "ERR_RESOURCE_LIMIT")


class BadDump(ValueError):
    """The XML is not a window dump, is damaged, or exceeds a limit."""


def parse_dump(xml: bytes, scene: Scene) -> Snapshot:
    hierarchy = _hierarchy(xml)
    roots = [
        (_node(window, count(), depth=1), window.get("package", ""))
        for window in hierarchy.iterchildren("*")
    ]
    return arrange(roots, scene, is_rotated=hierarchy.get("rotation") in ("1", "3"))


def read_dump(path: Path) -> Iterator[tuple[str, Snapshot]]:
    try:
        with path.open("rb") as file:
            snapshot = parse_dump(file.read(LARGEST_DUMP + 1), Scene())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except BadDump as error:
        raise InputError(f"{path}: {error}") from error
    yield path.name, snapshot


def _hierarchy(xml: bytes) -> etree._Element:
    if len(xml) > LARGEST_DUMP:
        raise BadDump(f"a dump may be at most {LARGEST_DUMP // 2**20} MB")
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    try:
        root: etree._Element | None = etree.fromstring(xml, parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None or root.tag != "hierarchy":
        raise BadDump("not a window dump: expected XML that starts with <hierarchy>")
    for fault in parser.error_log:
        if fault.type_name in _LOSSES:
            raise BadDump(f"line {fault.line}: cut short or damaged: {fault.message}")
    if sum(1 for _ in root.iter()) > MOST_NODES:
        raise BadDump(f"a dump may hold at most {MOST_NODES:,} nodes")
    return root


def _bounds(element: etree._Element) -> Rect:
    written = element.get("bounds", "[0,0][0,0]")
    if match := _BOUNDS.fullmatch(written):
        return Rect(*map(int, match.groups()))
    raise BadDump(f"line {element.sourceline}: bounds {written[:40]!r} are not [l,t][r,b]")


def _node(
    element: etree._Element,
    indexes: Iterator[int],
    depth: int,
    parent: tuple[Role, Rect] | None = None,
) -> Node:
    if depth > DEEPEST:
        raise BadDump(f"line {element.sourceline}: nodes may be nested at most {DEEPEST} deep")
    given: dict[str, str] = dict(element.items())  # type: ignore[arg-type]
    get = given.get
    index = next(indexes)
    class_name, resource_id, text = get("class", ""), get("resource-id", ""), get("text", "")
    bounds = _bounds(element)
    scrollable = get("scrollable") == "true"
    role = role_of(class_name, resource_id, text, scrollable=scrollable)
    if parent and is_open_drawer(bounds, *parent):
        role = Role.DRAWER
    layer = get("drawing-order", "")
    children = [
        _node(child, indexes, depth + 1, (role, bounds)) for child in element.iterchildren("*")
    ]
    return Node(
        class_name=class_name,
        bounds=bounds,
        role=role,
        resource_id=resource_id,
        text=text,
        description=get("content-desc", ""),
        hint=get("hint", ""),
        clickable=get("clickable") == "true",
        long_clickable=get("long-clickable") == "true",
        checkable=get("checkable") == "true",
        checked=get("checked") == "true",
        scrollable=scrollable,
        selected=get("selected") == "true",
        focused=get("focused") == "true",
        password=get("password") == "true",
        read_only=role is Role.FIELD and _only_takes_taps(element),
        enabled=get("enabled") != "false",
        index=index,
        layer=int(layer) if layer.isdecimal() and len(layer) < 9 else 0,
        children=tuple(children),
    )


def _only_takes_taps(field: etree._Element) -> bool:
    """Whether a field refuses the focus. In an exported run every node does, which says nothing."""
    refuses = (field.get("focusable"), field.get("clickable")) == ("false", "true")
    return refuses and bool(_FOCUSABLE(field))
