"""Writes windows as XML, in the format of uiautomator2's dumper."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tapwalk_plugins.phone.screen.views import View, Window

HEADER = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\r\n"
FLAGS = {
    "checkable": "checkable",
    "checked": "checked",
    "clickable": "clickable",
    "enabled": "enabled",
    "focusable": "focusable",
    "focused": "focused",
    "scrollable": "scrollable",
    "long-clickable": "long_clickable",
    "password": "password",
    "selected": "selected",
}
"""A dump's boolean attributes in order, each mapped to the name of its `View` field."""

_UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_SURROGATE_PAIR = re.compile("[\U00010000-\U0010ffff]")
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)


def hierarchy(roots: list[tuple[Window, View]], rotation: int, api: int, max_depth: int) -> str:
    if not roots:
        return f'{HEADER}<hierarchy rotation="{rotation}" />'
    for window, root in roots:
        if (root, max_depth) not in window.dumps:
            window.dumps[root, max_depth] = "".join(_lines(root, 0, 0, api, max_depth))
    body = "".join(window.dumps[root, max_depth] for window, root in roots)
    return f'{HEADER}<hierarchy rotation="{rotation}">\r\n{body}</hierarchy>'


def _lines(view: View, depth: int, order: int, api: int, max_depth: int) -> Iterator[str]:
    indent = "  " * (depth + 1)
    opening = f"{indent}<node {' '.join(_attributes(view, order, api))}"
    if not view.children or depth >= max_depth:
        yield f"{opening} />\r\n"
        return
    yield f"{opening}>\r\n"
    for place, child in enumerate(view.children, 1):
        yield from _lines(child, depth + 1, place, api, max_depth)
    yield f"{indent}</node>\r\n"


def _attributes(view: View, order: int, api: int) -> Iterator[str]:
    if view.clickable and view.enabled and not any(v.text or v.description for v in view.walk()):
        yield 'NAF="true"'
    yield f'index="{view.index or 0}"'
    yield f'text="{_escaped(view.text)}"'
    yield f'resource-id="{_escaped(view.resource_id)}"'
    yield f'class="{_escaped(view.class_name)}"'
    yield f'package="{_escaped(view.package)}"'
    yield f'content-desc="{_escaped(view.description)}"'
    for attribute, flag in FLAGS.items():
        yield f'{attribute}="{"true" if getattr(view, flag) else "false"}"'
    yield f'visible-to-user="true" bounds="{view.bounds}" drawing-order="{order}"'
    if api >= 26:
        yield f'hint="{_escaped(view.hint)}"'
    if api >= 30:
        yield 'display-id="0"'


def _escaped(text: str) -> str:
    # The dumper works on UTF-16 units, and treats each half of an emoji as an invalid character.
    return text and _SURROGATE_PAIR.sub("..", _UNWRITABLE.sub(".", text)).translate(_ESCAPES)
