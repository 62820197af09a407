"""The search for a flow, on the stored history of a real run, with a fake for the device."""

import pytest

from tapwalk.explore.replay.drafts import Drafts
from tapwalk.explore.replay.shrink import OutOfActions, ReplayResult, Search
from tests import harness


class FakeReplays:
    """It reproduces a finding by any draft that has steps with all these words, in this order."""

    is_fresh = True

    def __init__(self, *words, allowance=99):
        self.words, self.allowance, self.calls = words, allowance, 0

    def with_pictures(self, finding):
        return finding

    def reproduces(self, finding, draft, proof):
        if self.calls >= self.allowance:
            raise OutOfActions("it ran out")
        self.calls += 1
        sentences = iter(step.sentence for step in draft)
        has_all = all(any(words in each for each in sentences) for words in self.words)
        return ReplayResult(len(draft)) if has_all else ReplayResult(None, "nothing happened")


@pytest.fixture
def searched(tmp_path, monkeypatch):
    def search_with(replays, error="turbo"):
        def instead(state, replayer, may_play):
            state.commit()
            (finding,) = (each for each in state.findings.unfinished() if error in each.error)
            searches.append(search := Search(finding, Drafts(finding, state), replays))
            try:
                search.confirm()
                search.shrink()
            except OutOfActions as failure:
                search.note_failure(str(failure))

        searches = []
        monkeypatch.setattr("tapwalk.explore.run.verify_findings", instead)
        harness.explore(tmp_path, "stateful")
        return searches[0].finding

    return search_with


def switched(finding):
    return [step.split('"')[1] for step in finding.steps if "switch on" in step]


def test_the_shortest_route_is_tried_first(searched):
    finding = searched(FakeReplays("Tools", "Export", allowance=1))
    assert (finding.replay, len(finding.steps)) == ("reproduced by the shortest route", 4)


def test_switches_are_cut_down_to_the_one_that_matters(searched):
    finding = searched(FakeReplays('switch on "Turbo"', "Export"))
    assert (finding.reproduced, switched(finding)) == (True, ["Turbo"])


def test_the_history_is_tried_when_no_switch_helps(searched):
    finding = searched(FakeReplays('tap "Stage"', "Render"), "staged")
    assert finding.reproduced and "longer history" in finding.replay


def test_running_out_keeps_the_best_flow_so_far(searched):
    finding = searched(FakeReplays('switch on "Turbo"', "Export", allowance=2))
    assert finding.reproduced and len(switched(finding)) == 3


@pytest.mark.parametrize(("allowance", "why"), [(99, "nothing happened"), (1, "it ran out")])
def test_a_failure_says_why(searched, allowance, why):
    finding = searched(FakeReplays("no such step", allowance=allowance))
    assert (finding.reproduced, finding.replay) == (False, f"not reproduced: {why}")
