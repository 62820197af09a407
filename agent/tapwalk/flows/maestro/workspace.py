"""Finds the YAML files of a folder, and remarks on those that are no flows."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tapwalk.errors import InputError
from tapwalk.flows.maestro.document import Document
from tapwalk.flows.maestro.remarks import Kind, Remark
from tapwalk.flows.suite import MOST_FLOWS
from tapwalk.ui.text import one_line

_UNUSED = "this setting of the workspace is left out"
_IN_PLACE_OF = {
    "flows": "play takes every flow of a folder and its subfolders that is no subflow",
    "includeTags": "give these tags to play, each with --tag",
    "excludeTags": "give these tags to play, each with --skip-tag",
    "executionOrder": "play takes flows in the order of their paths, and goes on after a failure",
}


def yaml_files(folder: Path) -> list[Path]:
    found = list(islice(_walk(folder), MOST_FLOWS + 1))
    if len(found) > MOST_FLOWS:
        raise InputError(f"{folder}: a folder may hold at most {MOST_FLOWS:,} YAML files.")
    return sorted(found)


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if name == ".maestro" or not name.startswith(".")]
        yield from (Path(parent, n) for n in names if n.lower().endswith((".yaml", ".yml")))


def is_no_flow(path: Path, document: Document) -> bool:
    """Settings and data lie among the flows. Whatever may be meant as a flow must fail as one."""
    if len(document.parts) != 1:
        return not document.parts
    value = document.parts[0].value
    is_header = isinstance(value, dict) and bool(value.keys() & {"appId", "url"})
    return isinstance(value, dict) and (path.stem == "config" or not is_header)


def remarks_on_other(path: Path, document: Document) -> list[Remark]:
    if path.stem != "config" or not document.parts:
        return [Remark(path, 1, "", Kind.DIFFERENT, "this file is left out, since it is no flow")]
    return [
        Remark(path, node.line, one_line(key), Kind.DIFFERENT, _IN_PLACE_OF.get(key, _UNUSED))
        for key, node in document.parts[0].entries.items()
    ]
