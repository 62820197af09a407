"""The state machine, on generated apps behind a device that fails in every way it may."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tapwalk.explore.loop import machine
from tests.fakes import Unreliable


@settings(max_examples=30)
@given(
    links=st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=5), min_size=1, max_size=8),
    strategy=st.sampled_from(["frontier", "hybrid", "dfs", "random"]),
    trouble=st.sampled_from([0, 0.1]),
    seed=st.integers(0, 99),
)
def test_any_app_is_explored_to_the_end(links, strategy, trouble, seed):
    device = Unreliable(links, seed, trouble)
    with tempfile.TemporaryDirectory() as folder:
        report = device.explore(folder, f"explore.strategy={strategy}")
    reachable, queue = set(), [0]
    for screen in queue:
        if screen not in reachable:
            reachable.add(screen)
            queue += [target % len(links) for target in links[screen]]
    assert report.run.outcome == "complete"
    assert report.counts["done"] == len(set(device.taps))
    assert trouble or not report.counts["failed"]
    if not report.counts["failed"]:
        assert set(device.taps) == {(s, n) for s in reachable for n in range(len(links[s]))}


def test_the_docs_show_the_real_table():
    page = Path(__file__).parents[2] / "docs" / "architecture.md"
    assert machine.diagram() in page.read_text()
