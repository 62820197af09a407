"""`tapwalk play` over rows: results, secrets, crashes and kills."""

import csv
import subprocess
import time
from collections import Counter
from functools import partial

from lxml import etree

from tapwalk import api
from tests import harness
from tests.harness import files_holding, flow_file, tapwalk

DEVICE = f"--device=virtual:{harness.app_path('orders')}"
ORDER = [
    {"do": "launch"},
    {"do": "tap", "on": "Order"},
    {"do": "type", "on": "Name", "label": "Name"},
    {"do": "type", "on": "Code", "label": "Code"},
    {"do": "tap", "on": "Submit"},
    {"do": "tap", "on": {"id": "another"}, "timeout_seconds": 0.2},
]


def results_of(run):
    with (run / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_row_has_its_result_and_a_failure_spoils_no_other(tmp_path):
    flow, rows, out = (
        flow_file(tmp_path, *ORDER, loop_start=3),
        tmp_path / "in.csv",
        tmp_path / "run",
    )
    rows.write_text('\ufeffName,Code\n"Ng, <Ann>",007\nbad,1\n=1+1,2\nboom,3\nZoë,4\nend,5\n')
    result = tapwalk("play", flow, DEVICE, "--csv", rows, "--out", out, "--json")
    run = harness.Explored(out)
    ordered = ["Ng, <Ann>|007", "=1+1|2", "Zoë|4", "end|5"]
    assert run.effects == [f"ordered {each}" for each in ordered]
    assert run.touched().count("Order") == 3  # for row 1, and after each of the two failures
    assert (result.returncode, result.json["outcome"]) == (1, "failed")
    assert result.json["rows"] == {
        "total": 6,
        "passed": 4,
        "failed": 2,
        "uncertain": 0,
        "pending": 0,
    }

    first, bad, formula, boom, *_ = results_of(out)
    assert (first["result"], first["Code"], formula["Name"]) == ("passed", "007", "'=1+1")
    assert (bad["step"], boom["step"]) == ("6", "5") and "Out of stock" in bad["message"]
    assert (out / bad["screenshot"]).read_bytes().startswith(b"\xff\xd8")
    cases = etree.parse(out / "junit.xml").findall(".//testcase")
    assert [len(case) for case in cases] == [0, 1, 0, 1, 0, 0, 1]

    (finding,) = result.json["findings"]
    again = api.play(out / finding["flow"], device=DEVICE[9:], out=tmp_path / "again")
    assert [found.id for found in again.findings] == [finding["fingerprint"]]


def test_the_example_passes_and_a_dry_run_needs_no_device(tmp_path):
    example = ["play", "config/flows/add-plants.toml", "--csv=config/flows/plants.csv"]
    dry = tapwalk(*example, "--dry-run", f"--out={tmp_path / 'run'}")
    assert 'column 2, "Room"' in dry.stdout and not (tmp_path / "run").exists()
    result = tapwalk(*example, "--device=virtual:demo", f"--out={tmp_path / 'run'}")
    assert result.returncode == 0 and "3: 3 passed" in result.stdout
    assert harness.Explored(tmp_path / "run").effects == ["plant-added"] * 3


def test_a_secret_is_stored_nowhere(tmp_path):
    flow = flow_file(
        tmp_path,
        {"do": "launch"},
        {"do": "tap", "on": "Account"},
        {"do": "type", "on": "Token", "env": "TOKEN"},
        {"do": "type", "on": "Word", "label": "Word"},
        {"do": "tap", "label": "Press", "timeout_seconds": 0},
    )
    (tmp_path / "in.csv").write_text("Word,Press\nopensesame,Token is in use\nabracadabra,Check\n")
    out = tmp_path / "run"
    options = ["--csv", tmp_path / "in.csv", "--out", out, "-v", "--json"]
    result = tapwalk("play", flow, DEVICE, *options, env={"TOKEN": "tk-48151623"})
    secrets = ("tk-48151623", "opensesame", "abracadabra")
    assert not files_holding(out, *secrets)
    assert not any(secret in result.stdout + result.stderr for secret in secrets)
    assert '"Token ••• is in use"' in result.json["results"][0]["message"]
    assert result.json["findings"][0]["error"].endswith("bad password •••")
    assert 'env = "WORD"' in (out / result.json["findings"][0]["flow"]).read_text()
    seen = tapwalk("ocr", out / result.json["results"][0]["screenshot"]).stdout
    assert "Check" in seen and "48151623" not in seen


def test_a_killed_play_sends_no_row_twice_and_accounts_for_all(tmp_path):
    flow, rows, out = (
        flow_file(tmp_path, *ORDER, loop_start=3),
        tmp_path / "in.csv",
        tmp_path / "run",
    )
    rows.write_text("Name,Code\n" + "".join(f"n,{number}\n" for number in range(1, 41)))
    run = harness.Explored(out)
    command = ["play", flow, DEVICE, "--csv", rows, "--out", out]
    for orders in (5, 15):
        with subprocess.Popen([*harness.TAPWALK, *command], stderr=subprocess.DEVNULL) as engine:
            while not (out / "phone.jsonl").exists() or len(run.effects) < orders:
                assert engine.poll() is None
                time.sleep(0.002)
            engine.kill()
        command = ["resume", out]
    assert api.read_report(out).summary()["outcome"] == "interrupted"

    original = rows.read_text()
    rows.write_text(original.replace("n,1\n", ""))
    refused = tapwalk("resume", out)
    assert refused.returncode == 2 and "has changed" in refused.stderr
    rows.write_text(original)

    result = tapwalk("resume", out, "--json")
    sent = Counter(int(effect.partition("|")[2]) for effect in run.effects)
    verdicts = {each["row"]: each["result"] for each in result.json["results"]}
    assert set(sent.values()) == {1} and list(verdicts) == list(range(1, 41))
    assert all(row in sent for row, verdict in verdicts.items() if verdict == "passed")
    assert 1 <= result.json["rows"]["uncertain"] == 40 - result.json["rows"]["passed"] <= 2


def test_a_wrong_password_is_not_tried_again_for_every_row(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", "not-this")
    flow = flow_file(
        tmp_path,
        {"do": "launch"},
        {"do": "type", "on": "Password", "env": "PASSWORD"},
        {"do": "tap", "on": "Let me in"},
        {"do": "tap", "on": {"id": "reports"}, "timeout_seconds": 0},
        {"do": "tap", "label": "Page"},
    )
    (tmp_path / "in.csv").write_text("Page\n" + "Yearly\n" * 9)
    device = f"virtual:{harness.app_path('members')}"
    report = api.play(flow, device=device, csv=tmp_path / "in.csv", out=tmp_path / "run")
    assert harness.Explored(tmp_path / "run").effects == ["refused"] * 2
    assert (report.exit_status, report.summary()["rows"]["pending"]) == (1, 7)


def play_rows(folder, app, steps, rows, **top):
    (folder / "in.csv").write_text(rows)
    flow = flow_file(folder, {"do": "launch"}, *steps, timeout_seconds=0.1, **top)
    device = f"virtual:{harness.app_path(app)}"
    return api.play(flow, device=device, csv=folder / "in.csv", out=folder / "run")


def test_a_late_crash_belongs_to_the_row_that_caused_it(tmp_path):
    digits = {"do": "type", "on": "Digits", "label": "Digits", "delay_seconds": 0.5}
    steps = [{"do": "tap", "on": "Picky"}, digits, {"do": "tap", "on": "Send"}]
    report = play_rows(tmp_path, "orders", steps, "Digits\n13\n7\n", loop_start=3)
    assert [row.verdict for row in report.rows] == ["failed", "passed"]
    assert 'value = "13"' in report.findings[0].flow


def test_a_late_crash_is_waited_for_before_the_next_row_and_after_the_last(tmp_path):
    (tmp_path / "in.csv").write_text("Digits\n7\n13\n8\n13\n")
    digits = {"do": "type", "on": "Digits", "label": "Digits"}
    steps = [{"do": "launch"}, {"do": "tap", "on": "Picky"}, digits, {"do": "tap", "on": "Send"}]
    play = partial(
        api.play,
        device=f"virtual:{harness.app_path('orders')}",
        settings=harness.settings_with("settle.late_ms=1000"),
    )
    flow = flow_file(tmp_path, *steps, loop_start=3)
    report = play(flow, csv=tmp_path / "in.csv", out=tmp_path / "run")
    assert [row.verdict for row in report.rows] == ["passed", "failed", "passed", "failed"]
    (found,) = report.findings
    again = play(tmp_path / "run" / "findings" / f"{found.id}.toml", out=tmp_path / "again")
    assert found.actions == (2, 4) and [each.id for each in again.findings] == [found.id]


def test_a_wrong_password_is_tried_twice_and_an_empty_one_gives_none_away(tmp_path):
    steps = [
        {"do": "type", "on": "Email", "label": "Email"},
        {"do": "type", "on": "Password", "label": "Word"},
        *({"do": "tap", "on": label} for label in ("Let me in", "Reports")),
    ]
    rows = "Email,Word\nbo,\n" + "".join(f"ann,hunter22{n}\n" for n in range(4))
    assert play_rows(tmp_path, "members", steps, rows).exit_status == 1
    assert api.resume(tmp_path / "run").exit_status == 1
    assert harness.Explored(tmp_path / "run").effects == ["refused"] * 3
    assert not files_holding(tmp_path / "run", "hunter22")


def test_a_value_that_fits_a_mask_is_not_in_a_findings_flow(tmp_path):
    (tmp_path / "in.csv").write_text("Digits\n13\n")
    digits = {"do": "type", "on": "Digits", "label": "Digits"}
    steps = [{"do": "launch"}, {"do": "tap", "on": "Picky"}, digits, {"do": "tap", "on": "Send"}]
    report = api.play(
        flow_file(tmp_path, *steps, {"do": "back", "delay_seconds": 0.5}),
        device=f"virtual:{harness.app_path('orders')}",
        csv=tmp_path / "in.csv",
        out=tmp_path / "run",
        settings=harness.settings_with(
            "privacy.mask=[{pattern='^13$'}]", "explore.screenshots=false"
        ),
    )
    assert 'env = "DIGITS"' in report.findings[0].flow and '"13"' not in report.findings[0].flow
