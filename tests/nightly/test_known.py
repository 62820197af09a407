"""A known finding hides no other, and a finding can be accepted afterwards."""

import shlex
from functools import reduce

import pytest

from tapwalk import api
from tapwalk.api import Verb
from tapwalk.drive.variants import trigger_of, variant_of, with_variant
from tests import harness
from tests.harness import tapwalk

RELEASED = "81f5ed6d489a"  # what the first release printed for every crash of this app


def build(folder, bugs, *settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BROKEN", bugs)
        return harness.explore(folder, "builds", *settings).report


def messages(findings):
    return [found.error.split()[-1] for found in findings]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return build(tmp_path_factory.mktemp("first"), "invoice")


@pytest.mark.parametrize(
    ("bugs", "new"),
    [
        ("invoice", []),
        ("invoice wallet", ["wallet.card"]),
        ("wallet", ["wallet.card"]),
        ("total", ["invoice.total"]),  # the same button
        ("invoice twin", ["invoice.url"]),  # the same message, from another line
        ("invoice receipt", ["invoice.url"]),  # the same line, from another button
    ],
)
def test_an_exact_fingerprint_accepts_one_message_and_trigger(first, bugs, new, tmp_path):
    (known,) = first.findings[0].variants
    report = build(tmp_path, bugs, f"findings.known={known.fingerprint}")
    assert (messages(report.new_findings), report.exit_status) == (new, len(new))


@pytest.mark.parametrize(("bugs", "status"), [("invoice receipt", 0), ("invoice wallet", 1)])
def test_a_plain_fingerprint_accepts_one_bug(bugs, status, tmp_path):
    assert build(tmp_path, bugs, f"findings.known={RELEASED}").exit_status == status


def test_each_crash_in_a_method_has_its_own_flow_and_is_news_to_a_diff(first, tmp_path):
    both = build(tmp_path, "invoice wallet", "findings.replay=true")
    flows = {
        found.error.split()[-1]: found.steps[-1] for found in both.findings if found.reproduced
    }
    assert flows == {
        "wallet.card": 'On Home, tap "Wallet"',
        "invoice.url": 'On Home, tap "Invoice"',
    }
    (added,) = api.diff(first.folder, both.folder).failing(["findings"])
    assert added.name.endswith("wallet.card")
    twins = build(tmp_path / "twins", "invoice twin")
    assert len(api.diff(first.folder, twins.folder).failing(["findings"])) == 1


def test_a_finding_is_accepted_without_another_run(tmp_path):
    build(tmp_path, "invoice wallet")
    journal = (tmp_path / "phone.jsonl").read_text()
    offered = tapwalk("report", tmp_path).stdout.partition("To accept the new findings: ")[2]
    accepted = tapwalk(*shlex.split(offered)[1:], "--set=explore.seed=4")
    assert accepted.returncode == 0 and "explore.seed is not changed" in accepted.stderr
    assert "<failure" not in (tmp_path / "junit.xml").read_text()
    assert api.read_report(tmp_path).exit_status == 0
    assert tapwalk("resume", tmp_path, "--set=require.min_screens=9").returncode == 1
    assert (tmp_path / "phone.jsonl").read_text() == journal


def exact(error, site="", verb=Verb.TAP, label="Open", stable_id="", screen="Home", seen=()):
    trigger = trigger_of(verb, label, stable_id, screen, is_row=False)
    return variant_of(api.Problem("crash", error, "", ("one",), site=site), trigger, seen)


def test_an_exact_fingerprint_ignores_data_and_nothing_else():
    def same(one, other):
        return one.fingerprint == other.fingerprint

    assert same(exact('Bad number "abc" at 3'), exact('Bad number "Ann Ng" at 14', ":99"))
    assert same(*(exact("x", label=f"Read {book}", stable_id="res:read") for book in "AB"))
    assert not same(exact('No key "invoice.url"'), exact('No key "wallet.card"'))
    assert not same(exact("x"), exact("x", screen="Wallet"))
    first = exact("x", ":10")
    assert not same(first, exact("x", ":42", seen=[first]))


def test_travelling_to_a_broken_screen_is_no_new_trigger():
    ways = [exact("x", verb=verb) for verb in (Verb.BACK, Verb.TAP, Verb.RELOAD, Verb.OPEN)]
    assert reduce(with_variant, ways, ()) == (ways[1],)
