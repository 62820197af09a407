import os
import shutil
from itertools import count
from pathlib import Path
from random import Random

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# adbutils starts an adb server on the default port whenever it cannot connect. With these set
# before it is imported, no test can reach or start any server but its own.
os.environ.update(
    ADB_USB="0",
    ADB_EMU="0",
    ADB_MDNS="0",
    ANDROID_ADB_SERVER_PORT="1",
    ADBUTILS_ADB_PATH=shutil.which("false"),
)


def pytest_addoption(parser):
    parser.addoption("--slice", metavar="SEED", help="Run only a fifth of the long tests.")


def pytest_collection_modifyitems(config, items):
    if (seed := config.getoption("--slice")) is not None:
        long = [item for item in items if item.get_closest_marker("long")]
        kept = len(long) // 5
        left_out = Random(seed).sample(long, len(long) - kept)
        items[:] = [item for item in items if item not in left_out]
        config.hook.pytest_deselected(items=left_out)


@pytest.fixture(scope="session")
def corpus():
    default = Path(__file__).parents[2] / "shared" / "corpus"
    folder = Path(os.environ.get("TAPWALK_CORPUS", default))
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"no corpus at {folder}: set TAPWALK_CORPUS")
    return folder


@pytest.fixture
def explore(tmp_path):
    """Explores an app of tests/apps, or a recording, through the real adb server."""
    from tests import harness

    numbers = count()
    return lambda app, *settings: harness.explore(tmp_path / f"run{next(numbers)}", app, *settings)
