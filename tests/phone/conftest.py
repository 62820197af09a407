import json
import os
import subprocess
from contextlib import ExitStack
from functools import cached_property
from itertools import count

import adbutils
import pytest
import uiautomator2
from lxml import etree

from tapwalk_plugins.phone.launcher import start_phone


class Handset:
    """A running phone, reached only through unmodified uiautomator2 and the adb program."""

    def __init__(self, running, journal):
        self.running = running
        self.package = running.package
        self.journal_path = journal
        self.device = adbutils.AdbClient(port=running.adb_port).device(running.serial)
        self.shell = self.device.shell

    @cached_property
    def u2(self):
        device = uiautomator2.connect(self.device)
        device.implicitly_wait(2)
        return device

    def adb(self, *args):
        command = [self.running.adb_path, "-P", str(self.running.adb_port), *args]
        environment = os.environ | {"HOME": str(self.journal_path.parent)}
        return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=20)

    @cached_property
    def launcher(self):
        return self.shell(f"cmd package resolve-activity --brief {self.package}").split()[-1]

    def launch(self):
        return self.shell(f"am start -W -n {self.launcher}")

    def afresh(self):
        self.shell(f"pm clear {self.package}; logcat -b all -c")
        self.launch()
        return self

    def dump(self, **options):
        return etree.fromstring(self.u2.dump_hierarchy(**options).encode())

    def texts(self):
        return self.dump().xpath("//node[@text != '']/@text")

    def tap(self, x, y):
        return self.input(f"tap {x} {y}")

    def press(self, *labels):
        """Tap the middle of each thing named, and return the last journal line."""
        for label in labels:
            node, *_ = self.dump().xpath("//node[@text=$it or @content-desc=$it]", it=label)
            left, top, right, bottom = json.loads(node.get("bounds").replace("][", ","))
            self.tap((left + right) // 2, (top + bottom) // 2)
        return self.last

    def back(self):
        return self.input("keyevent BACK")

    def input(self, arguments):
        assert self.shell(f"input {arguments}") == ""
        return self.last

    @property
    def journal(self):
        return [json.loads(line) for line in self.journal_path.read_text().splitlines()]

    @property
    def last(self):
        return self.journal[-1]


def _phones(folder):
    numbers = count()
    with ExitStack() as stack:

        def boot(app, **options):
            journal = folder / f"phone{next(numbers)}.jsonl"
            running = stack.enter_context(start_phone(str(app), journal=journal, **options))
            return Handset(running, journal)

        yield boot


@pytest.fixture
def boot(tmp_path):
    yield from _phones(tmp_path)


@pytest.fixture(scope="module")
def boot_for_module(tmp_path_factory):
    yield from _phones(tmp_path_factory.mktemp("phones"))
