"""Several nights on the banking app, judged by the journal and by every byte that was written."""

import re
import shlex
from xml.etree import ElementTree

import pytest

from tapwalk.api import Rect, Watcher
from tapwalk.runs import registry
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import ActionRecord, Purpose
from tapwalk.vision.picture import decode
from tests.apps import bank
from tests.harness import Explored, files_holding, settings_with, tapwalk
from tests.nightly.night import BLIND, LINK, LOGIN, MASKED, SECRETS, UNLOCK, Night

JOB = (
    "guard.mode=strict",
    r"privacy.mask=[{id='iban'}, {pattern='\$\d[\d,]*\.\d\d'}]",
    "findings.texts=Something went wrong",
    "findings.toasts=Could not refresh",
    "findings.log_patterns=SyncFailed",
    "explore.second_pass=false",
    "require.min_screens=9",
    "require.screens=['Statements', 'Only for you']",
)
REFUSED_LINK = "bank://nowhere"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    night = Night(tmp_path_factory.mktemp("first"), enrolled=False)
    flows = ("--before", LOGIN, "--before", UNLOCK, "--companion", bank.COMPANION)
    links = ("--start", LINK, "--start", REFUSED_LINK)
    return night.command("-v", "--clear-data", *flows, *links, settings=JOB)


def later_night(folder, build, first):
    known = ",".join(finding["fingerprint"] for finding in first.result.json["findings"])
    night = Night(folder, build)
    settings = (f"findings.known={known}", f"explore.before={UNLOCK}", f"explore.start={LINK}")
    return night, night.explore(*JOB, *settings)


def finding_in(night, text):
    (found,) = (each for each in night.run.report.findings if text in each.trace)
    return found


def cases(run):
    suite = ElementTree.parse(run.folder / "junit.xml")
    return [
        (case.get("classname").rpartition(".")[2], case.get("name"), [mark.tag for mark in case])
        for case in suite.iter("testcase")
    ]


def test_all_behind_the_pin_is_reached_and_nothing_is_changed(first):
    assert first.result.json["outcome"] == "complete"
    assert first.run.visited >= bank.BEHIND_THE_PIN | {"offers"}
    assert set(first.run.effects) == {"enrolled", "unlocked"}


def test_data_is_cleared_first_and_then_only_for_replays(first):
    clears = [sent for sent in first.run.actions if sent.verb == "clear"]
    assert first.run.inputs[0].get("cleared")
    assert [sent.id for sent in clears if sent.purpose != "check"] == [1]


def test_nothing_private_is_in_the_folder_or_on_the_console(first):
    assert "rpc click" in (first.run.folder / "tapwalk.log").read_text()  # -v is on
    assert files_holding(first.run.folder, *SECRETS, *MASKED) == []
    assert [text for text in (*SECRETS, *MASKED) if text in first.console] == []


def test_nothing_says_where_the_keypad_was_tapped(first):
    taps = [line for line in first.run.inputs if line["from"] == "pin" and line["event"] == "tap"]
    said = first.console + (first.run.folder / "tapwalk.log").read_text()
    assert len(taps) >= len(bank.PIN)
    assert not [tap for tap in taps if re.search(rf"\b{tap['x']}\D{{1,6}}{tap['y']}\b", said)]
    assert not re.search(r'tap "\d"', said)
    with RunFolder(first.run.folder).open() as store:
        keys = list(store.select(ActionRecord, "label = 'a key'"))
    assert {key.purpose for key in keys} == {Purpose.FLOW, Purpose.CHECK}
    assert {(key.x, key.y, key.node) for key in keys} == {(None, None, None)}


def test_ocr_finds_nothing_masked_in_the_screenshots(first):
    engine = registry.ocr_engine(settings_with())
    images = (decode(path.read_bytes()) for path in first.run.folder.rglob("*.jpg"))
    lines = (line for image in images for line in engine.read(image, Rect(0, 0, *image.size)))
    read = " ".join(line.text for line in lines)
    assert all(text in read for text in ("Everyday", "This year", "Refresh", "Statements"))
    assert not re.search(r"417|905|3704|31\.20|4556", read)


def test_a_secure_window_is_explored_without_a_picture(first):
    screens, folder = first.run.report.screens.values(), RunFolder(first.run.folder)
    unseen = {screen.name for screen in screens if not folder.screenshot(screen.id).exists()}
    assert unseen == {"Card", "Enter your PIN"}


def test_texts_toasts_and_log_lines_are_findings_that_replay(first):
    findings = first.result.json["findings"]
    assert {each["kind"] for each in findings} == {"crash", "log", "text", "toast"}
    assert {each["replay"] for each in findings} == {"reproduced by the shortest route"}
    assert first.result.returncode == 1


def test_a_crash_is_restored_and_keeps_the_last_200_lines_of_its_dead_process(first):
    crash = finding_in(first, "Insights.lambda$onCreate$1(Insights.kt:106)")
    lines = crash.log.splitlines()
    assert crash.error == "org.example.bank.LedgerException: cannot add to •••"
    assert (len(lines), len(set(lines))) == (200, 200)
    assert "tick 249" in crash.log and "Ledger.sum(Ledger.java:55)" in crash.log
    assert "r8-map-id" not in crash.log + crash.trace
    assert all(each.log for each in first.run.report.findings)
    assert "tick 249" in (first.run.folder / "findings" / f"{crash.id}.md").read_text()


def test_a_link_that_the_app_refuses_is_an_unmet_requirement(first):
    (unmet,) = first.result.json["unmet"]
    assert REFUSED_LINK in unmet and "has no activity that takes this link" in unmet
    assert {line["uri"] for line in first.run.journal if "uri" in line} == {LINK}


def test_junit_has_a_case_for_each_requirement_finding_and_screen(first):
    listed = cases(first.run)
    groups = [group for group, _, _ in listed]
    assert groups.count("requirements") == 8
    assert groups.count("findings") == len(first.result.json["findings"]) >= 5
    assert groups.count("screens") == first.result.json["screens"]
    failed = [name for group, name, marks in listed if marks and group != "findings"]
    assert failed == [f"the link {REFUSED_LINK}"]


def test_a_flow_has_no_login_that_its_link_does_not_need(first):
    steps = finding_in(first, "Offers.lambda").steps
    assert steps[1:] == (f"Open {LINK}", 'On Offers, tap "Details"')


def test_the_command_that_a_finding_gives_replays_a_crash_behind_a_login(first, tmp_path):
    crash = finding_in(first, "Insights.lambda")
    _, *arguments = shlex.split(first.run.report.replay_command(crash))
    blind = [f"--set={setting}" for setting in BLIND]
    assert 'env = "ONE_TIME_CODE"' in crash.flow  # for which the login's own command stands in
    result = tapwalk(*arguments, *blind, "--out", tmp_path, "--json")
    assert [each["fingerprint"] for each in result.json["findings"]] == [crash.id], result.stderr
    assert set(Explored(tmp_path).effects) == {"enrolled", "unlocked"}
    assert files_holding(tmp_path, *SECRETS, *MASKED) == []


def test_replays_go_on_after_trouble_with_the_phone(shelf):
    hiccups = iter(["pkill -f com.wetest.uia2.Main"])

    def note_outage(progress):
        if progress.screen.startswith("replaying") and (command := next(hiccups, None)):
            shelf.shell(command)

    settings = ("explore.start=bank://offers", "findings.replay=true")
    report = shelf.explore(*settings, watcher=Watcher(on_progress=note_outage))
    assert ([each.reproduced for each in report.findings], list(hiccups)) == ([True], [])


def test_a_rebuild_with_other_names_and_lines_is_green(first, tmp_path):
    night, report = later_night(tmp_path, 2, first)
    assert (report.exit_status, len(report.findings)) == (0, 5)
    assert {tuple(marks) for group, _, marks in cases(night.run) if group == "findings"} == {
        ("skipped",)
    }
    assert not any(line.get("cleared") for line in night.run.journal)
    assert not list(night.run.folder.rglob("*.jpg"))


def test_a_new_crash_is_red(first, tmp_path):
    _, report = later_night(tmp_path, 3, first)
    (new,) = report.new_findings
    assert (report.exit_status, "Statements.kt" in new.trace) == (1, True)
