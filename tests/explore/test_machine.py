"""The state machine, on generated apps behind a device that fails in every way it may."""

import tempfile
from contextlib import nullcontext
from pathlib import Path
from random import Random
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from tapwalk import api
from tapwalk.explore.loop import machine
from tests.harness import settings_with
from tests.screens import PACKAGE, button, page, snapshot

NAMES = ["ash", "elm", "fir", "oak", "yew"]
HOME = api.Snapshot(
    api.Window(
        api.Node("Home", api.Rect(0, 0, 9, 9)), "home", api.Owner.FOREIGN, api.WindowKind.HOME
    )
)


class Unreliable:
    """An app given as a table of links, on a device that refuses, moves nodes and loses replies."""

    def __init__(self, links, luck, trouble):
        self.info = api.DeviceInfo("test", PACKAGE, is_instant=True)
        self.links, self.luck, self.trouble = links, luck, trouble
        self.pages = [
            snapshot(page(*map(button, NAMES[: len(targets)])), activity=f".S{number}")
            for number, targets in enumerate(links)
        ]
        self.stack, self.taps, self.has_looked = [], [], False

    def unlucky(self):
        return self.luck.random() < self.trouble

    def snapshot(self):
        self.has_looked = True
        return self.pages[self.stack[-1]] if self.stack else HOME

    def locate(self, node):
        return None if self.unlucky() else node.bounds

    def click(self, node, point):
        if self.unlucky():
            return False
        self.gesture([point], 0)
        return True

    def gesture(self, path, ms):
        assert self.has_looked, "two touches from one snapshot"
        if self.unlucky():
            raise api.NotDelivered("refused")
        self.has_looked = False
        here, number = self.stack[-1], (path[0].y - 300) // 100
        self.taps.append((here, number))
        if (target := self.links[here][number] % len(self.links)) != here:
            self.stack.append(target)
        if self.unlucky():
            raise api.DeviceError("the reply was lost")

    def key(self, name):
        self.stack = self.stack[:-1]

    def launch(self):
        self.stack = self.stack or [0]

    def stop(self):
        self.stack = []

    def bookmark(self):
        return ""

    def problems(self):
        return []


@settings(max_examples=30)
@given(
    links=st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=5), min_size=1, max_size=8),
    strategy=st.sampled_from(["frontier", "hybrid", "dfs", "random"]),
    trouble=st.sampled_from([0, 0.1]),
    seed=st.integers(0, 99),
)
def test_any_app_is_explored_to_the_end(links, strategy, trouble, seed):
    device = Unreliable(links, Random(seed), trouble)
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("tapwalk.registry.open_device", lambda request: nullcontext(device)),
        patch("tapwalk.device.clock.Clock.sleep"),
    ):
        report = api.explore(out=folder, settings=settings_with(f"explore.strategy={strategy}"))
    reachable, queue = set(), [0]
    for screen in queue:
        if screen not in reachable:
            reachable.add(screen)
            queue += [target % len(links) for target in links[screen]]
    assert report.run.outcome == "complete"
    assert report.counts["done"] == len(set(device.taps))
    if not report.counts["failed"]:
        assert set(device.taps) == {(s, n) for s in reachable for n in range(len(links[s]))}


def test_the_docs_show_the_real_table():
    page = Path(__file__).parents[2] / "docs" / "architecture.md"
    assert machine.diagram() in page.read_text()
