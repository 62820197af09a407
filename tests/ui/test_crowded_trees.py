"""The work of one step grows in line with its tree. It is counted in calls, and not timed."""

import sys

import pytest

from tapwalk import api
from tapwalk.api import Node, Place, Rect, Role, Snapshot, Verb, Window, WindowKind
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.explore.work import ranking
from tapwalk.explore.work.shown_forms import forms_among
from tapwalk.flows.finder import Want, target_for
from tapwalk.ui import forms
from tapwalk.vision.blind_spots import blind_spots
from tapwalk.vision.icon_reader import IconReader


def box(n):
    left, top = n % 40 * 30, 100 + n // 40 * 30
    return Rect(left, top, left + 28, top + 28)


def text(n, said=None):
    return Node("span", box(n), Role.TEXT, text=said or f"mark {n}")


def control(n, **values):
    return Node("a", box(n), **{"clickable": True, "text": f"Open {n}", **values})


def group(n, *children, **values):
    return Node("div", box(n), children=children, **values)


CHILDREN = {
    "marks": text,
    "links": control,
    "twins": lambda n: control(n, text="Open"),
    "icons": lambda n: control(n, text="", role=Role.BUTTON),
    "tabs": lambda n: control(n, selected=n == 3),
    "fields": lambda n: control(n, role=Role.FIELD, text=""),
    "switches": lambda n: control(n, role=Role.TOGGLE, checkable=True),
    "mixed": lambda n: [text, control, CHILDREN["fields"], CHILDREN["icons"]][n % 4](n),
    "rows": lambda n: group(n, text(n), control(n, text="OK"), clickable=True),
    "lists": lambda n: group(n, control(n, text="One"), control(n, text="Two"), role=Role.LIST),
    "questions": lambda n: control(n, text="OK") if n % 2 else text(n, f"Delete {n}?"),
}


def step_on(children, count, role, kind, place):
    holder = Node(
        "div", Rect(0, 100, 1200, 99_000), role, children=tuple(map(children, range(count)))
    )
    root = Node("page", Rect(0, 0, 1200, 100_000), children=(holder,))
    window = Window(root, "org.example", kind=kind, place=place)
    shown = Snapshot(window, activity="Main", display=root.bounds)
    settings = api.default_settings().with_assignments(["guard.mode=strict"])

    def step():
        analysis = ScreenAnalysis(shown, settings)
        for element in analysis.elements:
            ranking.rank(element, window), forms.commits(element, window)
        for element in [each for each in analysis.elements if each.verb is Verb.TAP][-1:]:
            target_for(element.node, shown, Want.CONTROL)
        forms_among(analysis.elements), blind_spots(shown), IconReader(Blind()).on(shown)
        return analysis.view

    return step


class Blind:
    def screenshot(self):
        return None


def calls_of(work):
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("name", CHILDREN)
@pytest.mark.parametrize(
    "setting",
    [
        (Role.GROUP, WindowKind.PAGE, None),
        (Role.LIST, WindowKind.POPUP, None),
        (Role.GROUP, WindowKind.POPUP, Place("Page", "Page", ())),
    ],
    ids=["page", "list", "site"],
)
def test_four_times_the_children_take_about_four_times_the_work(name, setting):
    step_on(CHILDREN[name], 160, *setting)()  # this fills the caches of words
    few, many = (calls_of(step_on(CHILDREN[name], count, *setting)) for count in (40, 160))
    assert many < 5 * few
