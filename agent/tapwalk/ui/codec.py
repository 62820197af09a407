"""Converts a snapshot to bytes and back, for keeping in a run. Only the front window is kept."""

from __future__ import annotations

import json
import zlib
from dataclasses import astuple, fields
from typing import Any

from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import Node, Region, Role
from tapwalk.ui.snapshot import Owner, Place, Snapshot, Window, WindowKind

# The last three are needed only while a node is on screen, and are never masked.
_NOT_PLAINLY_KEPT = ("children", "parent", "_facts", "markup", "demands", "drop")
_DEFAULTS = {f.name: f.default for f in fields(Node) if f.name not in _NOT_PLAINLY_KEPT}


def pack(snapshot: Snapshot) -> bytes:
    document: dict[str, Any] = {"activity": snapshot.activity, "display": snapshot.display}
    if front := snapshot.front:
        document |= {"package": front.package, "owner": front.owner, "kind": front.kind}
        document["root"] = _to_json(front.root)
        if snapshot.icons:
            document["icons"] = list(snapshot.icons.items())
        if front.place:
            document["place"] = astuple(front.place)
    return zlib.compress(json.dumps(document, separators=(",", ":")).encode())


def unpack(packed: bytes) -> Snapshot:
    document = json.loads(zlib.decompress(packed))
    front = None
    if "root" in document:
        owner, kind = Owner(document["owner"]), WindowKind(document["kind"])
        place = None
        if "place" in document:
            name, heading, *marks = document["place"]
            place = Place(name, heading, *map(tuple, marks))
        front = Window(_from_json(document["root"]), document["package"], owner, kind, place=place)
    display = document["display"] and Rect(*document["display"])
    return Snapshot(
        front, activity=document["activity"], display=display, icons=dict(document.get("icons", ()))
    )


def _to_json(node: Node) -> dict[str, Any]:
    values = {
        name: value
        for name, default in _DEFAULTS.items()
        if (value := getattr(node, name)) != default
    }
    if node.children:
        values["children"] = list(map(_to_json, node.children))
    return values


def _from_json(values: dict[str, Any]) -> Node:
    typed: dict[str, Any] = {
        "bounds": Rect(*values["bounds"]),
        "role": Role(values.get("role", Role.GROUP)),
        "region": Region(values.get("region", "")),
        "children": tuple(map(_from_json, values.get("children", ()))),
    }
    return Node(**(values | typed))
