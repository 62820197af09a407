"""Builds the selectors that the automation server uses to find a node of a dump again."""

from __future__ import annotations

from tapwalk.api import Node, Role, Window

_BITS = {
    "text": 0,
    "className": 4,
    "description": 6,
    "focused": 17,
    "packageName": 19,
    "resourceId": 21,
    "instance": 24,
}


def landmark(node: Node) -> Node:
    """Return the part of a control that best identifies it, such as a row's title."""
    return next((part for part in node.walk() if _usable_text(part) or part.description), node)


def selector_for(node: Node, window: Window) -> dict[str, object]:
    wanted = {name: value for name, value in _traits(node).items() if value}
    earlier = window.nodes[: node.index]
    fields: dict[str, object] = {
        **wanted,
        "packageName": window.package,
        # Always give an instance: setText then does not tap the field, and reports if it worked.
        "instance": sum(wanted.items() <= _traits(other).items() for other in earlier),
    }
    return _selector(fields)


def selector_for_focused(field: Node) -> dict[str, object]:
    """Return a selector that still finds this field after a keyboard has changed the layout."""
    return _selector({"className": field.class_name, "focused": True, "instance": 0})


def _selector(fields: dict[str, object]) -> dict[str, object]:
    mask = sum(1 << _BITS[name] for name in fields)
    return {"mask": mask, "childOrSibling": [], "childOrSiblingSelector": [], **fields}


def _traits(node: Node) -> dict[str, str]:
    return {
        "className": node.class_name,
        "resourceId": node.resource_id,
        "text": _usable_text(node),
        "description": "" if _is_garbled(node.description) else node.description,
    }


def _usable_text(node: Node) -> str:
    is_value = node.role in (Role.FIELD, Role.SLIDER)
    return "" if is_value or _is_garbled(node.text) else node.text


def _is_garbled(text: str) -> bool:
    """Return True if the dump may have mangled this text.

    A dump shows most emoji as two dots, and a selector with those matches nothing on the phone.
    """
    return ".." in text
