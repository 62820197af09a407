"""The built-in strategies, with the specifications' named tests for `hybrid` and `dfs`."""

from itertools import chain
from types import SimpleNamespace

import pytest

from tapwalk import api
from tapwalk.ui.node import Region
from tapwalk_plugins.strategies.dfs import DepthFirst
from tapwalk_plugins.strategies.frontier import Frontier
from tapwalk_plugins.strategies.hybrid import Hybrid


def item(screen, number, score=0):
    return SimpleNamespace(screen=screen, number=number, score=score)


def survey(screen, *pending):
    return SimpleNamespace(
        screen=SimpleNamespace(id=screen),
        here=[each for each in pending if each.screen == screen],
        heading=None,
        pending=lambda name: [each for each in pending if each.screen == name],
        nearby=lambda: ((1, each) for each in pending),
    )


def test_stability_sorting_clicks_resource_id_elements_first():
    items = [item("a", 0, score=0), item("a", 1, score=100), item("a", 2, score=60)]
    assert Hybrid({}).choose(survey("a", *items)) == api.Try(items[1])


def test_loop_leaves_a_screen_after_3_consecutive_empty_scrapes():
    hybrid, elsewhere = Hybrid({}), item("b", 1)
    hybrid.choose(survey("a", item("a", 0), elsewhere))
    choices = [hybrid.choose(survey("a", elsewhere)) for _ in range(3)]
    assert choices == [api.LookAgain(), api.LookAgain(), api.Try(elsewhere)]


def test_an_element_that_appears_resets_the_count_of_empty_scrapes():
    hybrid, elsewhere = Hybrid({}), item("b", 9)
    for number in range(3):
        hybrid.choose(survey("a", item("a", number), elsewhere))
        assert hybrid.choose(survey("a", elsewhere)) == api.LookAgain()


@pytest.mark.parametrize(
    ("rank", "most_views"), [(api.Rank.NAVIGATION, 1), (api.Rank.LEAVING, 700)]
)
def test_frontier_stops_searching_a_large_map_once_it_has_work(rank, most_views):
    work = api.Item("id", "a", "tap x", api.Verb.TAP, "", "", "", 0, rank, 0)
    idle_views = iter(range(100_000))
    large = SimpleNamespace(
        screen=SimpleNamespace(id="a", address=""),
        snapshot=SimpleNamespace(front=None),
        here=[],
        heading=None,
        best_rank=api.Rank.NAVIGATION,
        surroundings=lambda: chain([(0, [work])], ((1, []) for _ in idle_views)),
        kin_results=lambda item: {},
        yield_of=lambda screen: (0, 0),
    )
    assert Frontier({}).choose(large) == api.Try(work)
    assert next(idle_views) <= most_views


def test_frontier_finds_a_sites_menu_entry_beyond_many_pages_of_switches():
    def pending(number, rank, **fields):
        return api.Item(
            str(number), "a", "tap x", api.Verb.TAP, "", "", "", 0, rank, number, **fields
        )

    pages = [(1, [pending(number, api.Rank.UNLIKELY)] * 30) for number in range(60)]
    entry = pending(60, api.Rank.NAVIGATION, link="redirects", region=Region.SITE)
    site = SimpleNamespace(
        screen=SimpleNamespace(id="a", address="/"),
        snapshot=SimpleNamespace(front=SimpleNamespace(place="home")),
        here=[],
        heading=None,
        best_rank=api.Rank.NAVIGATION,
        surroundings=lambda: [*pages, (2, [entry])],
        kin_results=lambda item: {},
        yield_of=lambda screen: (0, 0),
    )
    assert Frontier({}).choose(site) == api.Try(entry)


def test_frame_initialization():
    dfs = DepthFirst({})
    dfs.choose(survey("a", item("a", 0)))
    assert dfs.memory == {"stack": [{"screen": "a", "depth": 0, "parent": None}]}


def test_element_iteration():
    dfs, items = DepthFirst({}), [item("a", number) for number in range(3)]
    assert [dfs.choose(survey("a", *items[done:])).item for done in range(3)] == items


def test_empty_frame():
    dfs, left = DepthFirst({}), item("a", 1)
    dfs.choose(survey("a", item("a", 0), left))
    assert dfs.choose(survey("empty", left)) == api.Try(left)
    assert [frame["screen"] for frame in dfs.memory["stack"]] == ["a"]


def test_parent_child_relationship():
    dfs, left, child = DepthFirst({}), item("a", 1), item("b", 2)
    dfs.choose(survey("a", left))
    assert dfs.choose(survey("b", left, child)) == api.Try(child)
    assert dfs.memory["stack"][1] == {"screen": "b", "depth": 1, "parent": "a"}


def test_partial_iteration():
    dfs, parent, child = DepthFirst({}), item("a", 1), item("b", 3)
    dfs.choose(survey("a", parent))
    dfs.choose(survey("b", parent, item("b", 2), child))
    # Thrown back to the parent, it returns to the unfinished child.
    assert DepthFirst(dfs.memory).choose(survey("a", parent, child)) == api.Try(child)


def test_deep_nesting():
    dfs, items = DepthFirst({}), [item(f"s{depth}", depth) for depth in range(500)]
    for depth in range(500):
        dfs.choose(survey(f"s{depth}", *items))
    assert dfs.memory["stack"][-1] == {"screen": "s499", "depth": 499, "parent": "s498"}
    assert dfs.choose(survey("s499", items[0])) == api.Try(items[0])
    assert len(dfs.memory["stack"]) == 1
