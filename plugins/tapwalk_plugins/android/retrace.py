"""Restores the names in an obfuscated stack trace."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from tapwalk_plugins.android.mapping import Class, Mapping, Method

FRAME = re.compile(
    r"(?P<lead>\s*at )(?P<owner>[^\s(]+)\.(?P<method>[^\s(.]+)\(.*?(?::(?P<line>\d{1,9}))?\)\s*"
)
_THROWN = re.compile(r"(?P<lead>\s*(?:Caused by: |Suppressed: )?)(?P<type>[\w.$]+)(?P<rest>:.*|)")
_REMOVAL = re.compile(r"removeInnerFrames\((\d+)\)")


def retrace(texts: Sequence[str], mapping: Mapping) -> list[list[str]]:
    """Return a list of restored lines for each line of an obfuscated trace.

    A list is empty for a frame that R8 added, and has several lines if methods were inlined.
    """
    restored: list[list[str]] = []
    thrown = ""  # the exception's type, until the frame that threw it has been read
    in_outline: int | None = None
    for text in texts:
        if frame := FRAME.fullmatch(text):
            lines, in_outline = _frames(frame, mapping, thrown, in_outline)
            restored.append(lines)
            thrown = thrown if in_outline is not None else ""
        elif header := _THROWN.fullmatch(text):
            known = mapping.find(header["type"])
            thrown = known.name if known else header["type"]
            restored.append([header["lead"] + thrown + header["rest"]])
        else:
            restored.append([text])
    return restored


def _frames(
    frame: re.Match[str], mapping: Mapping, thrown: str, in_outline: int | None
) -> tuple[list[str], int | None]:
    """Return the restored lines for one frame, and the outline position for the next frame.

    An outline is code that R8 moved out of several methods into a shared one. Its frame gives no
    lines, only a position that is needed to restore the frame of its caller.
    """
    owner = mapping.find(frame["owner"])
    if owner is None:
        return [frame[0]], None
    line = int(frame["line"]) if frame["line"] else None
    methods = owner.methods.get(frame["method"], [])
    if any("outline" in method.notes for method in methods):
        return [], line
    for method in _at(methods, line) if in_outline is not None else ():
        with suppress(KeyError, TypeError, ValueError):
            line = int(method.notes["outlineCallsite"]["positions"][str(in_outline)])
    fitting = _at(methods, line)
    if fitting:
        stack = _without_additions(fitting, thrown)
        return [frame["lead"] + _place(each, line, owner) for each in stack], None
    # Without a matching line number, it could be any method with this obfuscated name.
    guesses = [method for method in methods if method.lines is None] or _outermost(methods)
    guesses = guesses or [Method(owner.name, frame["method"], None, None, None)]
    first, *others = sorted({_place(m, None if m.lines else line, owner) for m in guesses})
    return [frame["lead"] + first, *(f"\t<OR> at {other}" for other in others)], None


def _at(methods: list[Method], line: int | None) -> list[Method]:
    """Return the methods that were inlined at a line, innermost first."""
    fitting = [method for method in methods if method.lines and (line or 0) in method.lines]
    return [method for method in fitting if method.lines == fitting[0].lines]


def _outermost(methods: list[Method]) -> list[Method]:
    return [list(stack)[-1] for _, stack in groupby(methods, lambda method: method.lines)]


def _without_additions(stack: list[Method], thrown: str) -> list[Method]:
    """Remove the frames that R8 added: bridges, and null checks that replace an inlined call."""
    notes = stack[-1].notes
    rewrite = str(notes.get("rewriteFrame", ""))
    removal = _REMOVAL.search(rewrite)
    applies = f"throws(L{thrown.replace('.', '/')};)" in rewrite
    inner = int(removal[1]) if removal and applies else 0
    return stack[inner : -1 if "synthesized" in notes else None]


def _place(method: Method, line: int | None, host: Class) -> str:
    outer = method.owner.partition("$")[0]
    stated = host.notes.get("sourceFile", {}).get("fileName")
    name = outer.rpartition(".")[2]
    is_stated = stated and outer == host.name.partition("$")[0] and "$$" not in str(stated)
    file = stated if is_stated else f"{name[:-2]}.kt" if name.endswith("Kt") else f"{name}.java"
    number = method.source_line(line)
    return f"{method.owner}.{method.name}({file}{f':{number}' if number else ''})"
