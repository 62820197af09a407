"""The manual: its commands parse, its examples run, its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
import tomli

from tapwalk import api
from tapwalk.cli.main import main
from tapwalk.flows.file import Source, parse_flow
from tests.harness import tapwalk

ROOT = Path(__file__).parents[1]
INSTALLED_EXAMPLE = Path(sys.prefix, "example")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [block for language, block in found if language in languages]


def commands(page):
    lines = re.findall(r"^(?:\w+=\S+ )*tapwalk ([^[\n]*)$", "".join(blocks(page, "", "sh")), re.M)
    return [shlex.split(re.split(r" [|&$]", line)[0], comments=True) for line in lines]


@each_page
def test_every_command_parses_and_its_settings_exist(page):
    for name, *arguments in commands(page):
        command = main.get_command(click.Context(main), name)
        given = command.make_context(name, arguments).params
        if page.stem != "first-strategy":  # whose commands are run below, with its plugin
            api.default_settings().with_assignments(given.get("assignments", ()))


@each_page
def test_every_piece_of_toml_is_settings_or_a_flow(page):
    for block in blocks(page, "toml"):
        if "step" in (document := tomli.loads(block)):
            parse_flow(Source(page, block))
        elif "project" not in document:
            api.default_settings().updated(document)


def test_the_two_tests_above_have_something_to_check():
    assert sum(len(commands(page)) for page in PAGES) >= 30
    assert sum(len(blocks(page, "toml")) for page in PAGES) >= 5


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


def test_the_command_reference_is_current():
    # In a process of its own, since click keeps the help option of a command's first use.
    written = subprocess.check_output([sys.executable, "-m", "tools.commands"], cwd=ROOT, text=True)
    assert (ROOT / "docs" / "commands.md").read_text() == written, "run `make docs`"


def test_every_name_of_the_api_is_there_and_documented():
    manual = (ROOT / "docs" / "plugins.md").read_text()
    assert [
        n for n in api.__all__ if not (getattr(api, n) and re.search(rf"`@?{n}\b", manual))
    ] == []


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in blocks(ROOT / "docs" / "plugins.md", "python"):
        exec(block, {})
    assert re.match(r"[1-9]\d* \[", capsys.readouterr().out)


def test_the_tutorial_is_the_example_and_its_commands_work(tmp_path):
    page, example = ROOT / "docs" / "first-strategy.md", ROOT / "plugins" / "example"
    source = (example / "tapwalk_buttons_first.py").read_text()
    assert blocks(page, "python", "toml") == [source, (example / "pyproject.toml").read_text()]
    assert len(source.splitlines()) < 40
    assert INSTALLED_EXAMPLE.is_dir(), "run `make .venv/example`"
    for command in commands(page):
        brief = {"demo": "--set=explore.max_actions=30", "bench": "--max-actions=10"}.get(
            command[0]
        )
        result = tapwalk(
            *command,
            *filter(None, [brief]),
            cwd=tmp_path,
            env={"PYTHONPATH": str(INSTALLED_EXAMPLE)},
        )
        assert result.returncode == 0, result.stderr
    assert "buttons-first" in result.stdout


def test_the_settings_for_a_sensitive_app_load():
    api.default_settings().with_file(ROOT / "config" / "sensitive.toml")
