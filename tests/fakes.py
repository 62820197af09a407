"""A device with no phone behind it, for tests of the engine's own rules."""

from contextlib import nullcontext
from random import Random
from unittest.mock import patch

from tapwalk import api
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

    def __init__(self, links, seed=0, trouble=0):
        self.info = api.DeviceInfo("test", PACKAGE, is_instant=True)
        self.links, self.luck, self.trouble = links, Random(seed), trouble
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

    def explore(self, folder, *assignments):
        with (
            patch("tapwalk.runs.registry.open_device", lambda request: nullcontext(self)),
            patch("tapwalk.device.clock.Clock.sleep"),
        ):
            return api.explore(out=folder, settings=settings_with(*assignments))
