"""Getting everywhere in apps that make it hard."""

from collections import Counter

import pytest

from tests import harness
from tests.phone.recordings import move, node, state, write_recording


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    return harness.explore(tmp_path_factory.mktemp("lists"), "lists")


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    return harness.explore(tmp_path_factory.mktemp("forms"), "forms", "inputs.values.city=Zürich")


def test_ticking_text_makes_no_screen_and_unfolded_controls_are_tried(explore):
    run = explore("ticking")
    assert {"Ruler", "Level", "counter"} == set(run.effects)
    assert len(run.report.screens) <= 2
    assert len(run.inputs) < 15


@pytest.mark.long
def test_rows_out_of_sight_enter_the_checklist_once_each(lists):
    songs = Counter(i.label for i in lists.report.items.values() if i.label.startswith("Song"))
    assert songs == {f"Song {number}": 1 for number in range(40)}


def test_an_endless_list_stops_at_a_cap_that_the_report_mentions(lists):
    assert lists.report.run.outcome == "complete"
    assert (
        "stopped after 20 scrolls (limits.scrolls)" in (lists.folder / "checklist.md").read_text()
    )


def test_rows_that_lead_to_one_screen_are_sampled(lists):
    stories = {label for label in lists.touched() if label and label.startswith("Story")}
    assert 5 <= len(stories) <= 9
    assert "5 rows in a row led to the same screen" in lists.item("Story 12").reason


def test_the_second_pass_finds_an_odd_last_row(lists):
    assert "surprise" in lists.visited


def test_rows_that_lead_to_different_screens_are_all_tried(lists):
    assert {"sound", "display", "battery", "storage", "language", "privacy"} <= lists.visited


def test_unflagged_rows_long_taps_carousels_and_pagers(lists):
    assert {"viewer", "classic/options", "last_card", "paged"} <= lists.visited


def test_a_covered_control_is_touched_only_where_it_is_uncovered(lists):
    assert set(lists.effects) == set("ABCDEFGHIJKLMN")
    meant = [sent.label for sent in lists.actions if sent.verb == "tap"]
    assert [label for label in lists.touched() if label.startswith("Slot")] == [
        label for label in meant if label.startswith("Slot")
    ]


def test_each_list_is_swiped_across_its_axis(lists):
    sideways = {line["from"] for line in lists.journal if line["event"] == "scroll_right"}
    assert {"tall", "endless", "classic", "topics"} <= sideways


def test_a_form_is_filled_with_fitting_values_before_it_is_submitted(forms):
    first_save = next(line for line in forms.journal if line.get("label") == "Save")
    assert first_save["to"] == "joined"
    typed = {line["text"] for line in forms.journal if line["event"] == "type"}
    assert {"tapwalk@example.com", "30", "Zürich"} <= typed


def test_the_keyboard_takes_no_touch(forms):
    assert not [line for line in forms.journal if line.get("window") and "x" in line]


def test_a_wizard_a_switch_and_enter_all_open_their_screens(forms):
    assert {"finished", "expert", "results"} <= forms.visited


def test_the_second_pass_can_be_switched_off(explore):
    assert "expert" not in explore("forms", "explore.second_pass=false").visited


@pytest.mark.parametrize("strategy", ["frontier", "hybrid", "dfs"])
def test_a_trap_gets_a_bounded_share(explore, strategy):
    run = explore("trap", f"explore.strategy={strategy}")
    assert {"maps", "notes", "tools"} <= run.visited
    assert run.report.run.outcome == "complete"
    spent = Counter(line["from"] for line in run.inputs)
    assert max(spent["renewing"], spent["maze"]) < 50


def pages(tmp_path, on, control, words):
    """Five pages that one control turns, and a door on the last."""
    states = {
        f"p{n}": state(
            f"p{n}", [control, node(700, words(n), kind="TextView")], [move(on, f"p{n + 1}", 1)]
        )
        for n in range(4)
    }
    states["p4"] = state("p4", [control, node(700, "Door")], [move("tap", "end", 2)])
    return write_recording(tmp_path / "app", states | {"end": state("end", [node(100, "Fin")])})


@pytest.mark.parametrize(
    ("on", "control", "words"),
    [
        (
            "scroll_down",
            node(0, kind="ScrollView", height=960, scrollable=True),
            "Clause {}".format,
        ),
        ("scroll_right", node(0, kind="ViewPager", height=650, scrollable=True), lambda n: ""),
        ("tap", node(300, "Next"), "Question {}".format),
        ("tap", node(300, "Avanti"), lambda n: "abcde"[n] * 5),
    ],
    ids=["numbered text", "pictures", "numbered wizard", "wizard in any language"],
)
def test_pages_are_turned_to_the_end(explore, tmp_path, on, control, words):
    assert "end" in explore(pages(tmp_path, on, control, words)).visited


def test_a_long_path_is_followed_if_back_works_and_left_if_it_does_not(explore, tmp_path):
    def path(name, ignores_back):
        states = {}
        for n in range(40):
            links = [node(100 + 200 * k, f"Story {2 * n + k}") for k in range(2)]
            moves = [move("tap", f"s{(n + 1) % 40}", 1), *[move("back", f"s{n}")] * ignores_back]
            states[f"s{n}"] = state(f"s{n}", links, moves)
        return explore(write_recording(tmp_path / name, states)).visited

    assert len(path("honest", False) - {"home"}) == 40
    assert len(path("trap", True) - {"home"}) <= 12


def test_a_choice_a_corrected_field_and_a_second_look_at_the_bag_reach_the_checkout(explore):
    run = explore("outfitter", "inputs.values.size=M")
    assert "ready" in run.visited and "Wrap size M" in run.touched()
    assert run.report.run.outcome == "complete" and not run.report.form_troubles


def test_a_loop_of_dialogs_is_left_by_a_restart_and_a_link_in_a_text_is_touched(explore):
    run = explore("riddle")
    assert set(run.effects) == {"scores", "rules"} and run.report.run.outcome == "complete"
