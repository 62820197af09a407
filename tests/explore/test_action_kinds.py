"""What each kind of action does to the map, which action is blamed, and what oracles are told."""

import pytest

from tapwalk import api
from tapwalk.explore.work.planned_action import ActionKind, PlannedAction, action_kind
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import ActionRecord, Edge, Purpose
from tapwalk.ui.action import Action, Verb
from tests.fakes import Unreliable

CRASH = api.Problem("crash", "Error: boom", "", ("boom",))
OTHER_APP = api.Snapshot(
    api.Window(api.Node("Page", api.Rect(0, 0, 9, 9)), "org.other", api.Owner.FOREIGN)
)
ONCE = "explore.second_pass=false"


class Scripted(Unreliable):
    """It crashes once, at the nth input of one kind. Its first tap can open another app."""

    def __init__(self, links, crash_at=None, *, leaves=False):
        super().__init__(links)
        self.crash_at, self.leaves = crash_at, leaves
        self.inputs, self.crashes, self.is_outside = [], [], False

    def note(self, kind):
        self.inputs.append(kind)
        if self.crash_at == (kind, self.inputs.count(kind)):
            self.stack, self.crashes = [], [CRASH]

    def snapshot(self):
        shown = super().snapshot()
        return OTHER_APP if self.is_outside else shown

    def gesture(self, path, ms):
        super().gesture(path, ms)
        self.is_outside = self.leaves and "tap" not in self.inputs
        self.note("tap")

    def key(self, name):
        if not self.is_outside:
            super().key(name)
        self.is_outside = False
        self.note(name)

    def launch(self):
        super().launch()
        self.note("launch")

    def stop(self):
        super().stop()
        self.note("stop")

    def problems(self):
        found, self.crashes = self.crashes, []
        return found


def stored(folder, kind):
    with RunFolder(folder).open() as store:
        return list(store.select(kind))


def blamed(report):
    ((number,),) = (finding.actions for finding in report.findings)
    return stored(report.folder, ActionRecord)[number - 1]


@pytest.mark.parametrize(
    ("verb", "purpose", "key", "app_is_down", "kind"),
    [
        (Verb.TAP, Purpose.TRY, "tap ok", False, ActionKind.MOVE),
        (Verb.BACK, Purpose.ROUTE, "back", False, ActionKind.MOVE),
        (Verb.OPEN, Purpose.FLOW, "flow login", False, ActionKind.MOVE),
        (Verb.OPEN, Purpose.TRY, "open a://b", False, ActionKind.ENTRY),
        (Verb.LAUNCH, Purpose.RECOVER, "", True, ActionKind.ENTRY),
        (Verb.STOP, Purpose.ROUTE, "", False, ActionKind.RESET),
        (Verb.CLEAR, Purpose.RECOVER, "", True, ActionKind.RESET),
        (Verb.LAUNCH, Purpose.RECOVER, "", False, ActionKind.DETOUR),
        (Verb.BACK, Purpose.RECOVER, "", False, ActionKind.DETOUR),
        (Verb.OPEN, Purpose.FLOW, "", False, ActionKind.DETOUR),
    ],
)
def test_the_kind_of_an_action(verb, purpose, key, app_is_down, kind):
    planned = PlannedAction(Action(verb), purpose, key=key)
    assert action_kind(planned, app_is_down=app_is_down) is kind


def test_a_move_makes_an_edge_and_is_blamed(tmp_path):
    report = Scripted([[1, 0], [1]], ("tap", 1)).explore(tmp_path, ONCE)
    tap = blamed(report)
    assert (tap.verb, tap.result) == ("tap", "crash")
    (edge,) = (edge for edge in stored(tmp_path, Edge) if edge.via)
    assert (edge.source, edge.key, edge.target, edge.via) == (tap.view, tap.key, "", "crash")


def test_an_entry_makes_an_edge_from_nowhere_and_is_blamed(tmp_path):
    report = Scripted([[0]], ("launch", 1)).explore(tmp_path, ONCE)
    assert (blamed(report).id, blamed(report).verb) == (1, "launch")
    launches = [edge for edge in stored(tmp_path, Edge) if edge.key == "launch"]
    assert [(e.source, bool(e.target), e.via) for e in launches] == [
        ("", False, "crash"),
        ("", True, ""),
    ]


def test_a_reset_makes_no_edge_and_shields_the_move_before_it(tmp_path):
    device = Scripted([[1, 2], [1], [2]], ("stop", 1))
    device.key = device.note  # BACK does nothing, so the way back is a restart
    report = device.explore(tmp_path, ONCE)
    assert blamed(report).verb == "stop" and report.counts == {"done": 4}
    assert not any(edge.via or edge.key == "stop" for edge in stored(tmp_path, Edge))


def test_a_detour_extends_the_edge_of_the_open_move(tmp_path):
    Scripted([[1], [1]], leaves=True).explore(tmp_path, ONCE)
    _, tap, back, onward = stored(tmp_path, ActionRecord)
    (edge,) = (edge for edge in stored(tmp_path, Edge) if edge.source == tap.view)
    assert (back.verb, back.key) == ("back", "")
    assert (edge.target, edge.via, edge.detour) == (onward.view, "org.other", 1)


def test_a_crash_in_a_detour_is_blamed_on_the_open_move(tmp_path):
    report = Scripted([[1], [1]], ("back", 1), leaves=True).explore(tmp_path, ONCE)
    assert (blamed(report).verb, blamed(report).result) == ("tap", "crash")


ORACLE = """
from tapwalk.api import Problem, hookimpl

def stays_put(step):
    with open(__file__ + ".told", "a") as told:
        print(step.verb, file=told)
    is_elm = step.action and step.action.node and step.action.node.label == "elm"
    if is_elm and all(shown.activity.endswith(".S1") for shown in (step.before, step.after)):
        yield Problem("idle", "elm did nothing", "", ("idle",))

@hookimpl
def tapwalk_oracles():
    return {"stays-put": stays_put}
"""


@pytest.fixture
def oracle(tmp_path):
    (tmp_path / "oracle.py").write_text(ORACLE)
    return f"plugins.files=['{tmp_path / 'oracle.py'}']"


def test_an_oracle_is_not_told_of_a_tap_that_did_not_land(tmp_path, oracle):
    def refuse(*arguments):
        raise api.NotDelivered("no")

    device = Unreliable([[0, 1], [1, 1]])
    device.click = device.gesture = refuse
    device.explore(tmp_path / "run", ONCE, oracle)
    assert set((tmp_path / "oracle.py.told").read_text().split()) == {"None", "launch"}


def test_an_oracles_problem_gets_a_flow_and_is_replayed(tmp_path, oracle):
    device = Unreliable([[0, 1], [1, 1]])
    (finding,) = device.explore(tmp_path / "run", ONCE, oracle, "findings.replay=true").findings
    assert (finding.kind, len(finding.actions), finding.reproduced) == ("idle", 1, True)
    assert len(finding.steps) == 3 and 'oracles = ["stays-put"]' in finding.flow


def test_an_oracles_problem_that_is_not_replayed_is_only_a_remark(tmp_path, oracle):
    report = Unreliable([[0, 1], [1, 1]]).explore(tmp_path / "run", ONCE, oracle)
    assert (report.findings, report.exit_status) == ([], 0)
    assert [each.checker for each in report.remarks if "elm did" in each.message] == ["stays-put"]
