"""What is refused before a phone is needed. tests/android has the APKs and mapping files."""

import shutil
from pathlib import Path

import pytest

from tapwalk import api
from tapwalk.flows.csv_file import open_csv
from tapwalk.flows.driver import StepFailed
from tapwalk.flows.file import step_from
from tapwalk.flows.secrets import Secrets
from tests.harness import settings_with, tapwalk


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("findings.log_patterns=Sync(", "log_patterns.0.: not a regular expression: missing"),
        ("privacy.mask=[{pattern='[0-9'}]", "mask.0..pattern: not a regular expression"),
        ("privacy.mask=[{pattern='x*'}]", "fits an empty text"),
        ("findings.known=crash", "a fingerprint is 12"),
    ],
)
def test_an_invalid_setting_is_named(assignment, message):
    with pytest.raises(api.InputError, match=message):
        settings_with(assignment)


def test_a_file_that_is_no_mapping_is_refused_with_no_phone_and_is_not_quoted(tmp_path):
    (tmp_path / "secrets.env").write_text("# mine\nBANK_PIN=739184\n")
    result = tapwalk("explore", "org.example", "--set=android.mapping=secrets.env", cwd=tmp_path)
    assert (result.returncode, "739184" in result.stderr) == (2, False)
    assert "secrets.env: line 2: not an R8 mapping file: expected a class" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["secrets.env"]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("PW=Tr0ub#4dor", "Tr0ub#4dor"),
        ("PW='Tr0ub #4dor' #mine", "Tr0ub #4dor"),
        ("export PW = Tr0ub # see #4", "Tr0ub"),
        ("PW=Tr0ub #4dor", None),
    ],
)
def test_a_secret_is_never_silently_cut_at_a_hash(tmp_path, line, value):
    (tmp_path / "secrets.env").write_text(f"#mine\n\n{line}\n")
    secrets = Secrets(settings_with(f"flows.secrets={tmp_path / 'secrets.env'}"))
    step = step_from({"do": "type", "env": "PW"})
    if value:
        assert secrets.value_of(step) == value
    else:
        with pytest.raises(StepFailed, match="line 3: its # may be part of the value"):
            secrets.value_of(step)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("plugins.disabled=acessibility", "called acessibility. Did you mean accessibility?"),
        (
            f"explore.start=x://{'é' * 1998}a",
            "--start x://é.*…: a link is one line of at most 4,000",
        ),
    ],
    ids=["plugin", "link"],
)
def test_a_run_with_a_wrong_name_or_link_does_not_begin(assignment, message, tmp_path):
    with pytest.raises(api.InputError, match=message):
        api.explore(device="virtual:demo", out=tmp_path / "run", settings=settings_with(assignment))
    assert not (tmp_path / "run").exists()


def test_a_csv_file_that_is_one_endless_line_is_refused_unread(tmp_path):
    (tmp_path / "rows.csv").write_text("Name," + "x," * 2_000_000)
    with pytest.raises(api.InputError, match="line 1: a line may hold at most 2,000,000"):
        open_csv(tmp_path / "rows.csv", ["Name"])


def test_paths_in_a_settings_file_work_from_wherever_it_is_copied(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "config", tmp_path / "ci")
    monkeypatch.chdir(tmp_path)

    def before():
        return settings_with().with_file(Path("ci/sensitive.toml")).given()["explore"]["before"]

    assert before() == ["ci/flows/bank-login.toml", "ci/flows/bank-pin.toml"]
    shutil.copytree("ci/flows", "flows")  # what the current folder has comes first
    assert before() == ["flows/bank-login.toml", "flows/bank-pin.toml"]
