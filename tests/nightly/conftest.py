import pytest

from tapwalk import api
from tapwalk_plugins.android.adb import AdbServer, Link
from tests.apps import bank
from tests.harness import Explored, attached
from tests.nightly.night import BLIND, Night


class Shelf(Explored):
    """A phone that tests share, each seeing the app at its PIN pad and only its own journal."""

    def __init__(self, folder, night, phone):
        super().__init__(folder)
        self._night, self._phone, self._earlier = night, phone, 0
        self.shell = Link(AdbServer("127.0.0.1", phone.adb_port, False), phone.serial, 10).shell
        self.shell(f"pm clear {bank.PACKAGE}; dumpsys battery reset")
        self._earlier = len(self.journal)

    @property
    def journal(self):
        return Explored(self._night.folder).journal[self._earlier :]

    def explore(self, *assignments, watcher=None):
        own = (*BLIND, f"flows.secrets={self._night.secrets}", "explore.second_pass=false")
        settings = self._phone.settings.with_assignments([*own, *assignments])
        return api.explore(bank.PACKAGE, out=self.folder, settings=settings, watcher=watcher)


@pytest.fixture(scope="session")
def bank_phone(tmp_path_factory):
    night = Night(tmp_path_factory.mktemp("shelf"))
    with attached(night.folder, night.app) as phone:
        yield night, phone


@pytest.fixture
def shelf(bank_phone, tmp_path):
    return Shelf(tmp_path / "run", *bank_phone)
