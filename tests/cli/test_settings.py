"""Settings files and `--set`."""

from pathlib import Path

import pytest
import tomli
from hypothesis import given
from hypothesis import strategies as st

from tapwalk import api
from tapwalk.settings.tables import ExploreSettings, GuardSettings, InputSettings

EXAMPLE = Path(__file__).parents[2] / "config" / "tapwalk.toml"


def from_file(tmp_path, content):
    (tmp_path / "my.toml").write_bytes(content)
    return api.default_settings().with_file(tmp_path / "my.toml")


def test_later_sources_win(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tapwalk.toml").write_text("[explore]\nseed = 1\nmax_depth = 1\nstrategy = 'dfs'")
    source = api.SettingsSource(None, ("explore.seed=2", "explore.max_depth=2"))
    chosen = source.load(max_depth=3, max_actions=None)[ExploreSettings]
    assert (chosen.strategy, chosen.seed, chosen.max_depth) == ("dfs", 2, 3)


def test_a_file_from_windows_reads_the_same(tmp_path):
    settings = from_file(tmp_path, b"\xef\xbb\xbf[guard]\r\nenabled = false\r\n")
    assert settings[GuardSettings].enabled is False


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[guard\n", "line 1, column 7"),
        (b"[gaurd]\n", "unknown table gaurd. Did you mean guard?"),
        (b"guard = 1\n", "guard must be a table"),
        (
            b"[limits]\nscrolls = 0\n",
            "[limits]: scrolls: Input should be greater than or equal to 1",
        ),
        (b"[[guard.deny]]\ntxt = 'Pay'\n", "[guard]: deny[0].txt: unknown key"),
        (b"[[guard.deny]]\n", "deny[0]: a rule needs at least one of"),
        (b"[permissions]\ndeny = ['smss']\n", "deny[0]: Input should be"),
        (b"# caf\xe9\n", "byte 5 is not UTF-8"),
        (b"#" * 1_000_001, "may hold 1,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, content, message):
    with pytest.raises(api.InputError) as raised:
        from_file(tmp_path, content)
    assert str(raised.value).startswith(f"{tmp_path / 'my.toml'}: ") and message in str(
        raised.value
    )


def test_values_keep_their_leading_zeros_and_add_up():
    settings = api.default_settings().with_assignments(
        ["inputs.values.zip=01234", "inputs.values.age=7"]
    )
    assert settings[InputSettings].values == {"zip": "01234", "age": "7"}


@given(st.sampled_from(["", "guard.", "guard.deny=", "explore.seed=", "inputs.values."]), st.text())
def test_any_assignment_is_taken_or_refused_and_survives_storing(start, rest):
    try:
        settings = api.default_settings().with_assignments([start + rest])
    except api.InputError as error:
        assert str(error).startswith("--set")
    else:
        assert api.default_settings().updated(settings.given()).given() == settings.given()


def test_the_example_file_shows_every_setting_with_its_default():
    defaults = api.default_settings()
    shown = defaults.with_file(EXAMPLE)
    text = EXAMPLE.read_text()
    for name, table in defaults._tables.items():
        assert shown._tables[name].model_dump() == table.model_dump()
        assert name in tomli.loads(text)
        assert all(
            f"{key} = " in text or f"{name}.{key}]" in text for key in type(table).model_fields
        )
