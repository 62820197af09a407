"""uiautomator2's selectors."""

from __future__ import annotations

import re
from collections.abc import Callable
from operator import contains, eq
from typing import Any

from tapwalk_plugins.phone.screen.views import View


class JavaException(Exception):
    """An error that is reported to the client as a Java exception of the class `class_name`."""

    def __init__(self, class_name: str, detail: str) -> None:
        super().__init__(class_name, detail)
        self.class_name = class_name
        self.detail = detail


def _matches(text: str, pattern: str) -> bool:
    return re.fullmatch(pattern, text, re.DOTALL) is not None


# In the order of their bits in a selector's mask.
_CRITERIA: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "text": ("text", eq),
    "textContains": ("text", contains),
    "textMatches": ("text", _matches),
    "textStartsWith": ("text", str.startswith),
    "className": ("class_name", eq),
    "classNameMatches": ("class_name", _matches),
    "description": ("description", eq),
    "descriptionContains": ("description", contains),
    "descriptionMatches": ("description", _matches),
    "descriptionStartsWith": ("description", str.startswith),
    "checkable": ("checkable", eq),
    "checked": ("checked", eq),
    "clickable": ("clickable", eq),
    "longClickable": ("long_clickable", eq),
    "scrollable": ("scrollable", eq),
    "enabled": ("enabled", eq),
    "focusable": ("focusable", eq),
    "focused": ("focused", eq),
    "selected": ("selected", eq),
    "packageName": ("package", eq),
    "packageNameMatches": ("package", _matches),
    "resourceId": ("resource_id", eq),
    "resourceIdMatches": ("resource_id", _matches),
    "index": ("index", lambda index, wanted: bool((index or 0) == wanted)),
}
_FIELDS = [*_CRITERIA, "instance"]


class Selector:
    """A selector as a client sends it in JSON, which can be matched against views."""

    def __init__(self, fields: dict[str, Any]) -> None:
        mask = fields.get("mask") or 0
        self._wanted = {
            name: fields.get(name) for bit, name in enumerate(_FIELDS) if mask >> bit & 1
        }
        self._instance: int | None = self._wanted.pop("instance", None)
        relations = fields.get("childOrSibling") or []
        relatives = map(Selector, fields.get("childOrSiblingSelector") or [])
        self._chain = list(zip(relations, relatives, strict=False))

    @property
    def structural(self) -> bool:
        return "index" in self._wanted or bool(self._chain)

    @property
    def positional(self) -> bool:
        """Whether the server must use its older finder, which behaves differently."""
        return self.structural or self._instance is not None

    def find_all(self, views: list[View], *, any_instance: bool = False) -> list[View]:
        """Return the views that match. `views` must be in document order."""
        try:
            found = [view for view in views if self._accepts(view)]
            if self._instance is not None and not any_instance:
                found = found[self._instance : self._instance + 1]
        except (re.error, TypeError) as error:
            raise JavaException("java.lang.IllegalArgumentException", str(error)) from None
        for relation, relative in self._chain:
            if relation == "sibling":
                found = [view for view in views if any(each in view.children for each in found)]
            below = {each for view in found for child in view.children for each in child.walk()}
            found = relative.find_all([view for view in views if view in below])
        return found

    def find(self, views: list[View]) -> View:
        if found := self.find_all(views):
            return found[0]
        terms = ", ".join(f"{name}={value}" for name, value in self._wanted.items())
        raise JavaException(
            "androidx.test.uiautomator.UiObjectNotFoundException", f"Selector [{terms}]"
        )

    def _accepts(self, view: View) -> bool:
        for name, wanted in self._wanted.items():
            attribute, test = _CRITERIA[name]
            if not test(getattr(view, attribute), wanted):
                return False
        return True
