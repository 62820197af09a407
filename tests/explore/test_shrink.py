"""Shrinking, on the stored history of a real run, with a fake in place of the device."""

import pytest

from tapwalk.explore.map.flow_builder import FlowBuilder
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.replay.shrink import OutOfActions, ReplayResult, shrink
from tapwalk.explore.work.checklist import Checklist
from tapwalk.store.folder import RunFolder
from tests import harness


class FakeReplays:
    """It reproduces a finding by any draft that has a step with these words."""

    def __init__(self, words, allowance=99):
        self.words, self.allowance = words, allowance
        self.calls = []

    def reproduces(self, finding, draft, sets):
        if len(self.calls) >= self.allowance:
            raise OutOfActions("it ran out")
        self.calls.append(len(sets))
        return ReplayResult(any(self.words in step.sentence for step in draft), "nothing happened")

    def restore_switches(self, keeping):
        self.calls.append("restore")


@pytest.fixture(scope="module")
def shrunk(tmp_path_factory):
    run = harness.explore(tmp_path_factory.mktemp("run"), "stateful")
    with RunFolder(run.folder).open() as store:
        builder, commits = FlowBuilder(store, Graph(store)), Checklist(store).commits

        def by(replays, error="turbo"):
            (finding,) = (each for each in run.report.findings if error in each.error)
            return shrink(finding, builder, replays, commits)

        yield by


def switched(finding):
    return [step.split('"')[1] for step in finding.steps if "switch on" in step]


def test_the_shortest_route_is_tried_first_and_ends_the_search(shrunk):
    finding = shrunk(replays := FakeReplays("Export"))
    assert (finding.replay, replays.calls) == ("reproduced by the shortest route", [0])


def test_switches_are_halved_down_to_the_one_that_matters(shrunk):
    finding = shrunk(replays := FakeReplays('switch on "Turbo"'))
    assert (finding.reproduced, switched(finding)) == (True, ["Turbo"])
    assert replays.calls[:4] == [0, 3, "restore", 2]


def test_the_history_is_tried_when_no_switch_helps(shrunk):
    finding = shrunk(FakeReplays('tap "Stage"'), "staged")
    assert finding.reproduced and "longer history" in finding.replay


def test_running_out_keeps_the_best_flow_so_far(shrunk):
    finding = shrunk(FakeReplays('switch on "Turbo"', allowance=2))
    assert finding.reproduced and len(switched(finding)) == 3


@pytest.mark.parametrize(("allowance", "why"), [(99, "nothing happened"), (1, "it ran out")])
def test_a_failure_says_why(shrunk, allowance, why):
    finding = shrunk(FakeReplays("no such step", allowance))
    assert (finding.reproduced, finding.replay) == (False, f"not reproduced: {why}")
