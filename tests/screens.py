"""Builds snapshots by way of real dumps, so that the parser takes part in every test."""

from itertools import count

from lxml import etree

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk_plugins.android.dump import parse_dump
from tapwalk_plugins.android.windows import Scene
from tests.harness import settings_with

PACKAGE = "org.example"


def view(kind, text="", *children, id="", at=None, desc="", **flags):
    attributes = {
        "class": kind if "." in kind else f"android.widget.{kind}",
        "text": text,
        "content-desc": desc,
        "resource-id": id if ":" in id or not id else f"{PACKAGE}:id/{id}",
        "package": PACKAGE,
    }
    for name, value in flags.items():
        attributes[name.replace("_", "-")] = "true" if value is True else value or "false"
    if at:
        attributes["bounds"] = "[{},{}][{},{}]".format(*at)
    element = etree.Element("node", attributes)
    element.extend(children)
    return element


def text(words, **more):
    return view("TextView", words, **more)


def button(label, **more):
    return view("Button", label, clickable=True, **more)


def field(hint, value="", **more):
    return view("EditText", value or hint, hint=hint, clickable=True, **more)


def row(*children, **more):
    parts = [text(child) if isinstance(child, str) else child for child in children]
    return view("LinearLayout", "", *parts, clickable=True, **more)


def setting(title, *more):
    return row(text(title, id="android:id/title"), *more)


def listing(*rows, **more):
    return view("androidx.recyclerview.widget.RecyclerView", "", *rows, id="list", **more)


def page(*children, title=None, up=False):
    bar = [view("ImageButton", desc="Navigate up", clickable=True, at=(0, 60, 140, 200))] * up
    bar += [text(title, at=(160, 90, 700, 170))] if title else []
    return _laid_out(view("FrameLayout", "", *bar, *children, at=(0, 0, 1080, 2400)), top=300)


def dialog(*children):
    return _laid_out(view("FrameLayout", "", *children, at=(40, 600, 1040, 2000)), top=620)


def _laid_out(root, top):
    """Stack the leaves that have no place yet, and wrap their parents round them."""
    tops = count(top, 100)

    def place(element):
        boxes = [place(child) for child in element]
        if "bounds" not in element.attrib:
            first = min(box[0] for box in boxes) if boxes else next(tops)
            last = max(box[1] for box in boxes) if boxes else first + 100
            element.set("bounds", f"[50,{first}][1030,{last}]")
        _, upper, _, lower = map(int, element.get("bounds")[1:-1].replace("][", ",").split(","))
        return upper, lower

    place(root)
    return root


def snapshot(*windows, activity=".Main"):
    hierarchy = etree.Element("hierarchy", rotation="0")
    hierarchy.extend(windows)
    scene = Scene(PACKAGE, f"{PACKAGE}/{activity}", size=(1080, 2400))
    return parse_dump(etree.tostring(hierarchy), scene)


def keyboard():
    return view("FrameLayout", at=(0, 1500, 1080, 2400), package="com.android.inputmethod.latin")


def status_bar(time):
    clock = text(time, at=(0, 0, 200, 60), package="com.android.systemui")
    return view("FrameLayout", "", clock, at=(0, 0, 1080, 60), package="com.android.systemui")


def read(*windows, settings=(), activity=".Main"):
    return ScreenAnalysis(snapshot(*windows, activity=activity), settings_with(*settings))
