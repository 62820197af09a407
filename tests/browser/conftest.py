import os
import shutil

import pytest

from tests import sites


def _require(is_there, advice):
    if not is_there:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(advice)


@pytest.fixture(scope="session", autouse=True)
def chromium():
    _require(shutil.which("chromium") or shutil.which("google-chrome"), "install Chromium")


@pytest.fixture
def installed_sites():
    _require((sites.INSTALLED / "monaco").is_dir(), "run `make sites`")


@pytest.fixture
def pages():
    with sites.static() as server:
        yield server
