"""Recognises the system's pickers, and finds tapwalk's own sample in them."""

from __future__ import annotations

import re

from tapwalk.api import Node, Sample

PICKER = re.compile(r".*\.(documentsui|providers\.media\.module|photopicker|camera2)$")


def way_to_sample(root: Node, *, may_use_camera: bool) -> Node | None:
    """Return what to tap next. It is never one of the owner's files, and None if nothing fits."""
    by_id = {node.id_name: node for node in root.walk() if node.enabled}
    if may_use_camera and (button := by_id.get("done_button") or by_id.get("shutter_button")):
        return button
    if confirming := by_id.get("button_add"):  # it shows once a photo of several is chosen
        return confirming
    for node in root.walk():
        if node.text.startswith(Sample.STEM) or re.search(rf"\b{Sample.YEAR}\b", node.description):
            control = next((part for part in (node, *node.ancestors()) if part.clickable), node)
            if node.enabled and control.enabled:  # a file of the wrong type is disabled
                return control
    return None
