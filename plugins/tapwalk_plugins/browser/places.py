"""Decides which screen a page or a dialog is."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from tapwalk.api import Node, Place, Role, words
from tapwalk_plugins.browser.addresses import DATA, Site

_TABS_IN_A_NAME = 2
_LONGEST_MARK = 2000  # the patterns below take quadratic time
_NUMBERING = re.compile(r"[\W_]*\d+")
_SITE_SEPARATOR = re.compile(r"\s[-–—|·]\s")
_QUOTED = re.compile(r"""["“„«「‘].*?["”“»」’]|\(\d.*?\)|(?<!\w)'.*?'(?!\w)|\S*@\S+""")
# An id that is glued to a word, as in `/issue12`. The other numbers name parts of the app.
_GLUED_ID = re.compile(
    r"(?<=/)(?!(?:v|step|page|level|part|stage|tab)\d)([^\W\d]+[-_]?)\d+(?=[/.#]|$)"
)
_ROUTE = re.compile(r"!?[a-z][\w/?=&-]*")  # other fragments name data
_TICKET = re.compile(rf"[A-Z]{{2,}}-{re.escape(DATA)}")  # `PROJ-12`
# A folder of records has a plural for its name, or one of these words.
_COLLECTION = re.compile(
    r"/(w|p|\w*wiki|blog|view|page|post|article|note|doc|tag|topic|category|item|product|recipe"
    r"|(?!settings|preferences|options|tools|reports)\w+s)$"
)
_WRITTEN_NAME = re.compile(r".*[^a-z.-].*|[^-]+(-[^-]+){2,}")  # `Main_Page` or `how-to-bake`


def whole(text: str | None) -> str:
    """Replace any lone surrogate, which JavaScript leaves when it cuts a character in half."""
    return text.encode(errors="replace").decode() if text else ""


def place_of_page(root: Node, tree: Mapping[str, Any], activity: str, site: Site) -> Place:
    """Return the name and the marks of the screen that a scrape shows."""
    is_dialog = bool(tree["dialog"])
    outside_lists = root.walk(unless=lambda node: node.role is Role.LIST)
    first_words = next((node.wording for node in outside_lists if node.wording), "")
    heading = whole(tree["heading"]) or (first_words if is_dialog else "")
    tabs = [node.label for node in root.walk() if node.selected and node.class_name != "option"]
    is_detail = DATA in activity and not is_dialog
    title = _SITE_SEPARATOR.split(whole(tree["title"]))[0]
    title = (is_detail and heading) or title  # such a title begins with the item's name
    shown = whole(tree["marks"]["heading"]) if tree["marks"] else ""
    said = (is_dialog and not tree["heading"] and shown) or heading
    said = said or next((node.wording for node in root.walk() if node.wording), "")
    name = f"Dialog: {said}" if is_dialog else title or heading or activity
    # The first release made its ids of these marks, and users keep those ids in their settings.
    fields = {_NUMBERING.sub("", whole(name)) for name in tree["fields"]}
    build = (tree["kind"] or "", "popup" if is_dialog else "", *sorted(fields))
    former = (*build, *(() if is_detail else (_NUMBERING.sub("", heading), *tabs)))
    family = (activity.rstrip("/").rpartition("/")[0], *build)
    marks = _marks_of(root, tree, site) if tree["marks"] else ()
    if len(tabs) > _TABS_IN_A_NAME and marks:  # the one that tells it from its siblings
        tabs = [tabs[0], whole(tree["marks"]["tab"]) or tabs[1]]
    return Place(
        " › ".join([name, *tabs[:_TABS_IN_A_NAME]]), heading or shown, former, family, marks
    )


def place_of_popup(title: str, first_choices: Sequence[str]) -> Place:
    """Return the place of an alert or an open select, which is one screen over every page."""
    marks = ("popup", *map(_without_data, (title, *first_choices)))
    return Place(f"Dialog: {title}", title, ("popup", _NUMBERING.sub("", title)), (), marks)


def _marks_of(root: Node, tree: Mapping[str, Any], site: Site) -> tuple[str, ...]:
    """A page is its address, heading, and open tab or main form. A dialog has no address."""
    marks, url = tree["marks"], tree["url"]
    heading = _without_data(whole(marks["heading"]))
    own = tuple(
        _without_data(whole(each)) for each in ([marks["tab"]] if marks["tab"] else marks["form"])
    )
    if tree["dialog"]:
        fixed = root.walk(unless=lambda node: node.role is Role.LIST)
        controls = [node for node in fixed if node.role is Role.BUTTON] or root.walk()
        labels = [_without_data(node.label) for node in controls if node.clickable]
        return ("dialog", heading, *own, *(labels[:3] if not heading else ()))
    if marks["isErrorPage"]:  # it stands in for a page at any address
        return ("error", heading, *own)
    is_on_page = tree["isAtAnchor"] or marks["isAtPanel"]
    is_route = _ROUTE.fullmatch(urlsplit(url).fragment) and not is_on_page
    place = _GLUED_ID.sub(rf"\1{DATA}", site.place_of(url, is_at_anchor=not is_route))
    path, _, route = place.partition("?")
    parent, _, last = path.rstrip("/").rpartition("/")
    may_be_name = parent.strip("/#") and DATA not in last and not marks["isInNavigation"]
    if _TICKET.fullmatch(last) or (may_be_name and _names(parent, last, heading, tree["title"])):
        last = DATA
    address = f"{parent}/{last}?{route}"
    if DATA in address:  # the heading of such a page is data too
        return (address, *own)
    for _, asked in parse_qsl(urlsplit(url).query):  # as in "Results for tea"
        heading = heading.removesuffix(f" {_without_data(asked)}")
    return (address, heading, *own)


def _names(parent: str, segment: str, heading: str, title: str) -> bool:
    """Whether an address ends in the name of a record: `/wiki/tea` does, and `/admin/users` not."""
    name = _without_data(unquote(segment).removesuffix(".html"))
    said = f" {heading} {_without_data(whole(title))} "
    is_within = _WRITTEN_NAME.fullmatch(segment) and f" {name} " in said
    return bool(name) and bool(is_within or (name == heading and _COLLECTION.search(parent)))


def _without_data(text: str) -> str:
    return words(_NUMBERING.sub(" ", _QUOTED.sub("", text[:_LONGEST_MARK])))
