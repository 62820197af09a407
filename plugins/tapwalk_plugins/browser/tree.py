"""Builds snapshots from a page's scrape, and synthetic windows for the browser's own dialogs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from tapwalk.api import Demands, Drop, Node, Owner, Rect, Region, Role, Snapshot, Window, WindowKind
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.places import place_of_page, place_of_popup, whole

Json = Mapping[str, Any]

_ROW = 32
_LONGEST_MESSAGE = 2000


@dataclass
class Scraped:
    """One frame's tree. `inner` holds its child frames, keyed by the `ref` of their elements."""

    frame: Any
    tree: Json
    inner: dict[int, Scraped] = field(default_factory=dict)

    @property
    def is_busy(self) -> bool:
        return self.tree["busy"] or any(each.is_busy for each in self.inner.values())


@dataclass(frozen=True)
class Ref:
    """The element behind a node, given as its frame and its number in that frame's scrape."""

    frame: Any
    number: int


class Builder:
    """Builds one snapshot, and records in `refs` which element each node came from."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._indexes = count()
        self.refs: dict[int, Ref] = {}  # by the index of the node

    def page(
        self, page: Scraped, *, is_busy: bool = False, notice: str = "", at: Sequence[int] = (0, 0)
    ) -> Snapshot:
        tree = page.tree
        display = Rect(0, 0, *tree["size"])
        bounds = Rect(*tree["dialog"]).moved(*at) if tree["dialog"] else display
        index = next(self._indexes)
        children = [self._node(each, page, at) for each in tree["nodes"]]
        if notice:
            children.append(self._made_up(Role.NOTICE, Rect(0, 0, 2, 2), notice))
        if is_busy or page.is_busy:
            children.append(self._made_up(Role.SPINNER, Rect(0, 0, 2, 2)))
        root = Node("page", bounds, Role.WEB, index=index, children=tuple(children))
        kind = WindowKind.POPUP if tree["dialog"] else WindowKind.PAGE
        activity = self._site.place_of(tree["url"], is_at_anchor=tree["isAtAnchor"])
        place = place_of_page(root, tree, activity, self._site)
        window = Window(root, self._site.host, Owner.APP, kind, place=place)
        return Snapshot(window, activity=activity, display=display)

    def popup(
        self,
        under: Snapshot,
        title: str,
        choices: Sequence[tuple[str, bool]],
        typed: str | None,
        within: Sequence[str] = (),
    ) -> Snapshot:
        """Build a snapshot for an alert or an open select, which the page's tree does not contain.

        `choices` holds each label and whether it is enabled. A choice's ref is its position in that
        list. `typed` is the text of a prompt's field, or None if there is no field. `within` holds
        the ids of a select and its ancestors, so that masks and rules can match them.
        """
        index, tops = next(self._indexes), count(_ROW, _ROW)
        title = whole(title[:_LONGEST_MESSAGE])
        choices = [(whole(label), enabled) for label, enabled in choices]

        def line() -> Rect:
            top = next(tops)
            return Rect(_ROW, top, 20 * _ROW, top + _ROW)

        parts = [self._made_up(Role.TEXT, line(), title)]
        if typed is not None:
            entry = Node(
                "input",
                line(),
                Role.FIELD,
                "answer",
                whole(typed),
                hint=title,
                index=next(self._indexes),
            )
            parts.append(entry)
        is_list = [label for label, _ in choices] not in (["OK"], ["OK", "Cancel"])
        list_index = next(self._indexes) if is_list else 0
        rows = []
        for number, (label, enabled) in enumerate(choices):
            name, role = ("option", Role.GROUP) if is_list else ("button", Role.BUTTON)
            row = Node(
                name,
                line(),
                role,
                text=label,
                clickable=True,
                enabled=enabled,
                index=next(self._indexes),
            )
            self.refs[row.index] = Ref(None, number)
            rows.append(row)
        bounds = Rect(_ROW, _ROW, 20 * _ROW, line().top)
        if is_list:
            rows = [Node("select", bounds, Role.LIST, index=list_index, children=tuple(rows))]
        children = (*parts, *rows)
        for name in filter(None, within):
            frame = Node(
                "div", bounds, resource_id=name, index=next(self._indexes), children=children
            )
            children = (frame,)
        root = Node("dialog", bounds, Role.WEB, index=index, children=children)
        place = place_of_popup(title, [label for label, _ in choices[:2]])
        window = Window(root, self._site.host, Owner.APP, WindowKind.POPUP, place=place)
        display = Rect.around([bounds, under.display or bounds])
        return Snapshot(window, activity=under.activity, display=display)

    def _made_up(self, role: Role, bounds: Rect, text: str = "") -> Node:
        return Node(role.value, bounds, role, text=text, index=next(self._indexes))

    def _node(self, given: Json, owner: Scraped, at: Sequence[int]) -> Node:
        get, index = given.get, next(self._indexes)
        self.refs[index] = Ref(owner.frame, given["ref"])
        role = Role(given["role"])
        children = [self._node(child, owner, at) for child in get("children") or ()]
        scrollable = bool(get("scrollable"))
        if inner := owner.inner.get(given["ref"]) if "frame" in given else None:
            within = (at[0] + given["frame"][0], at[1] + given["frame"][1])
            children = [self._node(child, inner, within) for child in inner.tree["nodes"]]
            role, scrollable = Role.SCROLL, inner.tree["scrolls"]
            self.refs[index] = Ref(inner.frame, -1)
        return Node(
            class_name=given["class"],
            bounds=Rect(*given["box"]).moved(*at),
            role=role,
            resource_id=whole(get("id")),
            text=whole(get("text")),
            description=whole(get("description")),
            hint=whole(get("hint")),
            link=self._site.relative(whole(given["link"])) if get("link") else "",
            submits=bool(get("submits")),
            form=int(get("form") or 0),
            markup=whole(get("markup")),
            demands=Demands(*given["demands"]) if "demands" in given else None,
            clickable=bool(get("clickable")),
            checkable=role in (Role.TOGGLE, Role.CHOICE),
            checked=bool(get("checked")),
            scrollable=scrollable,
            selected=bool(get("selected")),
            focused=bool(get("focused")),
            password=bool(get("password")),
            enabled=not get("disabled"),
            read_only=bool(get("readOnly")),
            is_invalid=bool(get("isInvalid")),
            is_current=bool(get("isCurrent")),
            group=whole(get("group")),
            hoverable=bool(get("hoverable")),
            drop=_drop(given["drop"], at) if "drop" in given else None,
            region=Region(get("region") or ""),
            index=index,
            layer=int(get("layer") or 0),
            children=tuple(children),
        )


def elsewhere(name: str, display: Rect, kind: WindowKind = WindowKind.PAGE) -> Snapshot:
    """Return a snapshot for a tab that does not show the site."""
    return Snapshot(Window(Node("page", display), name, Owner.FOREIGN, kind), display=display)


def frames_in(nodes: Sequence[Json]) -> Iterator[int]:
    for node in nodes:
        if "frame" in node:
            yield node["ref"]
        yield from frames_in(node.get("children") or ())


def _drop(given: Sequence[Any], by: Sequence[int]) -> Drop:
    x, y, label, moves = given
    return Drop(x + by[0], y + by[1], whole(label), moves)
