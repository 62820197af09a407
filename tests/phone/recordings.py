"""Writes small recordings for tests."""

import json

from lxml import etree

PACKAGE = "org.example.notes"


def node(top, text="", *, kind="Button", height=100, **flags):
    """A full-width node. Flags are attributes of the dump."""
    attributes = {
        "text": text,
        "class": f"android.widget.{kind}",
        "bounds": f"[0,{top}][540,{top + height}]",
        "clickable": kind in ("Button", "EditText"),
    } | flags
    return {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in attributes.items()
    }


def state(screen, nodes=(), moves=(), package=PACKAGE, **more):
    """The nodes go under a root of 540 by 960, so the first has the ordinal 1."""
    activity = f"{package}/.Main"
    return {"activity": activity, "screen": screen, "nodes": nodes, "moves": list(moves), **more}


def move(on, to, node=None, **more):
    return {"on": on, "to": to, **({} if node is None else {"node": node}), **more}


def write_recording(folder, states):
    (folder / "states").mkdir(parents=True)
    listed = {}
    for state_id, content in states.items():
        listed[state_id] = {key: value for key, value in content.items() if key != "nodes"}
        package = content["activity"].partition("/")[0]
        dump = etree.Element("hierarchy", rotation="0")
        frame = node(0, kind="FrameLayout", height=960)
        root = etree.SubElement(dump, "node", frame, package=package)
        for attributes in content["nodes"]:
            etree.SubElement(root, "node", attributes, package=package)
        (folder / "states" / f"{state_id}.xml").write_bytes(etree.tostring(dump))
    recording = {"package": PACKAGE, "start": next(iter(states)), "states": listed}
    (folder / "recording.json").write_text(json.dumps(recording))
    return folder
