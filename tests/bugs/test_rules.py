"""Users' own rules, from a file."""

import shlex
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwalk import api
from tests.bugs.steps import step_to
from tests.harness import flow_file, settings_with, tapwalk
from tests.screens import page, text
from tests.test_docs import blocks, commands

ROOT = Path(__file__).parents[2]
RULES, SHOP = (ROOT / "config" / "rules" / name for name in ("cart_rules.py", "tea_shop.py"))
TUTORIAL = ROOT / "docs" / "first-rule.md"


@pytest.mark.long
def test_the_tutorial_ends_in_a_finding_whose_flow_passes_once_the_app_is_mended(tmp_path):
    (tmp_path / "config").symlink_to(ROOT / "config")
    assert blocks(TUTORIAL, "python")[0] == RULES.read_text()
    assert len(RULES.read_text().splitlines()) <= 10
    (command,) = commands(TUTORIAL)
    result = tapwalk(*command, "--json", cwd=tmp_path)
    (finding,) = result.json["findings"]
    assert blocks(TUTORIAL, "text") == [f"{finding['kind']}  {finding['error']}\n"]
    assert (result.returncode, finding["screen"], len(finding["steps"])) == (1, "Cart", 3)

    report = api.read_report(tmp_path / "tea-run")
    _, *again = shlex.split(report.replay_command(report.findings[0]))
    assert tapwalk(*again, cwd=tmp_path).returncode == 1
    mended = tmp_path / "mended.py"
    mended.write_text(SHOP.read_text().replace('"Total $24.50"', 'f"Total ${20 + 4.5 * teas:.2f}"'))
    again[again.index("--device") + 1] = f"virtual:{mended}"
    assert tapwalk(*again, cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(("total", "is_broken"), [("Total $29.00", True), ("Total $24.50", False)])
def test_a_flow_is_played_whenever_its_text_shows(tmp_path, total, is_broken):
    expect = {"do": "expect", "on": total, "timeout_seconds": 0, "note": "It did not add up"}
    flow_file(tmp_path, {"do": "tap", "on": "One more tea"}, expect, name="more.toml")
    rules = tmp_path / "rules.py"
    rules.write_text(
        "from tapwalk.api import whenever\nmore = whenever('Teapot', play='more.toml')"
    )
    settings = settings_with(f"plugins.files=['{rules}']", "findings.replay=true")
    report = api.explore(device=f"virtual:{SHOP}", out=tmp_path / "run", settings=settings)
    assert report.probe_counts == {"done": 1}
    found = [(each.kind, each.error, each.reproduced) for each in report.findings]
    assert found == [("property", "It did not add up", True)] * is_broken


@pytest.mark.parametrize(
    ("source", "status", "cause"),
    [
        (None, 2, "no such file"),
        ("def broken(:", 2, "line 1"),
        ("def forgot_the_decorator(step): pass", 2, "@rule"),
        ("from tapwalk.api import whenever\nx = whenever('a', play='gone.toml')", 2, "gone.toml"),
        ("from tapwalk.api import rule\n@rule\ndef r(step): return 1 / 0", 3, "division by zero"),
        ("from tapwalk.api import rule\n@rule\ndef r(step): return False", 3, "returned False"),
    ],
)
def test_a_file_that_is_wrong_is_named_with_its_cause(tmp_path, source, status, cause):
    if source:
        (tmp_path / "mine.py").write_text(source)
    result = tapwalk("explore", f"--device=virtual:{SHOP}", "--plugin=mine.py", cwd=tmp_path)
    said = result.stdout + result.stderr
    assert result.returncode == status and cause in said and ("mine" in said or ".toml" in cause)


def explore_shop(tmp_path, *options, rules=None):
    if rules:
        (tmp_path / "mine.py").write_text(f"from tapwalk.api import rule, whenever\n{rules}")
    files = [f"--plugin={'mine.py' if rules else RULES}", "--set=probes.enabled=false"]
    arguments = [f"--device=virtual:{SHOP}", "--out=run", "--json", *files, *options]
    return tapwalk("explore", *arguments, cwd=tmp_path)


@pytest.mark.long
def test_a_run_that_cannot_replay_what_it_suspects_is_not_complete(tmp_path):
    result = explore_shop(tmp_path, '--set=findings.reset_command="test -e mended"')
    assert (result.returncode, result.json["suspected"]) == (3, 1)
    assert "findings.reset_command" in result.json["why"]
    (tmp_path / "mended").touch()
    result = tapwalk("resume", "run", "--json", cwd=tmp_path)
    assert (result.returncode, len(result.json["findings"]), result.json["suspected"]) == (1, 1, 0)


def test_each_assert_is_a_finding_and_a_rule_that_never_applies_is_named(tmp_path):
    flow_file(tmp_path, {"do": "back"}, name="back.toml")
    rules = """
coffee = whenever("Coffee", play="back.toml")
@rule
def both(step):
    assert step.screen.name != "Cart", "A"
    assert step.screen.name == "Cart", "B"
"""
    summary = explore_shop(tmp_path, rules=rules).json
    assert sorted(each["error"] for each in summary["findings"]) == ["A", "B"]
    assert "coffee" in {each["check"] for each in summary["remarks"]}


def test_two_rules_of_one_name_are_refused(tmp_path):
    result = explore_shop(tmp_path, f"--plugin={RULES}", rules="@rule\ndef total_is_the_sum(s): 0")
    assert result.returncode == 2 and "total_is_the_sum" in result.stderr


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", "\u00a0,"]))
def test_an_amount_is_read_in_the_usual_notations(amount, signs):
    written = f"{amount:,.2f}".translate(str.maketrans(",.", signs))
    assert step_to(page(text(f"Total {written} €", id="sum"))).numbers("sum") == [Decimal(amount)]
