"""Turns Maestro's selectors into targets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from tapwalk.flows.maestro import patterns
from tapwalk.flows.maestro.document import Node
from tapwalk.flows.maestro.env import Env
from tapwalk.flows.maestro.remarks import Invalid, Remarks, Unsupported
from tapwalk.flows.target import STATES

Keys = dict[str, Any]

_SIDES = {"above": "above", "below": "below", "leftOf": "left_of", "rightOf": "right_of"}
_BY_SHAPE = ("width", "height", "tolerance", "traits")
_FAMILY = ("childOf", "containsChild", "containsDescendants")
# Maestro accepts these in every selector, and only a tap reads them all.
_OF_THE_COMMAND = (
    *("label", "optional", "point", "start", "end", "repeat", "delay"),
    *("retryTapIfNoChange", "waitUntilVisible", "waitToSettleTimeoutMs"),
)
SELECTOR_KEYS = (
    *("text", "id", "css", "index"),
    *(*STATES, *_SIDES, *_FAMILY, *_BY_SHAPE, *_OF_THE_COMMAND),
)
_POINT = re.compile(r"\s*(\d{1,7}(?:\.\d+)?)\s*(%?)\s*,\s*(\d{1,7}(?:\.\d+)?)\s*(%?)\s*")


def options_of(selector: Node) -> dict[str, Node]:
    return selector.options(SELECTOR_KEYS, bare="text")


class Selectors:
    """Translates the selectors of one file."""

    def __init__(self, env: Env, remarks: Remarks) -> None:
        self._env = env
        self._remarks = remarks

    def touched(self, options: Mapping[str, Node]) -> Keys:
        """Return the target of a finger, which may be a bare point."""
        target = self.target(options)
        if "point" not in options:
            return target
        point = self.point(options["point"])
        if target and point != {"percent": [50, 50]}:
            raise Unsupported(options["point"].line, "a flow cannot aim at a point within a target")
        return target or point

    def seen(self, options: Mapping[str, Node]) -> Keys:
        """Return the target of a check, where a part of a label must not do."""
        target = self.target(options)
        return target | {"exact": True} if "text" in target else target

    def point(self, node: Node) -> Keys:
        if not (found := _POINT.fullmatch(self._env.fixed(node))):
            raise Invalid(node.line, 'a point is "x, y" in pixels, or "x%, y%"')
        place = [float(found[1]), float(found[3])]
        return {"percent": place} if found[2] or found[4] else {"point": list(map(int, place))}

    def target(self, options: Mapping[str, Node]) -> Keys:
        target: Keys = {}
        for key, node in options.items():
            if key not in _OF_THE_COMMAND:
                keys = self._keys(key, node)
                if "holds" in keys:
                    keys["holds"] += target.get("holds", [])
                target |= keys
        return target

    def _keys(self, key: str, node: Node) -> Keys:
        match key:
            case "text":
                return self._env.selector(node, patterns.for_text)
            case "id":
                return self._env.selector(node, patterns.for_id)
            case "css":
                return {"css": self._env.text(node)}
            case "index":
                text = "index counts in the order of the tree, and only controls if any match"
                self._remarks.differs(node.line, text)
                index = int(self._env.number(node))
                return {"nth": index if index < 0 else index + 1}
            case "childOf":
                return {"inside": self._anchor(node)}
            case "containsChild":
                self._remarks.differs(node.line, "containsChild finds a child at any depth")
                return {"holds": [self._anchor(node)]}
            case "containsDescendants":
                return {"holds": [self._anchor(each) for each in node.items]}
            case _ if key in _SIDES:
                text = "to be on one side of another, a target's middle must be past that edge"
                self._remarks.differs(node.line, text)
                return {_SIDES[key]: self._anchor(node)}
            case _ if key in STATES:
                return {key: node.flag}
        raise Unsupported(node.line, f"a target cannot be chosen by its {key}")

    def _anchor(self, node: Node) -> Keys:
        return self.target(options_of(node))
