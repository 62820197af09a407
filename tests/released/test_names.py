"""A program that was written against a release keeps working: every name it used is still there."""

import json
from pathlib import Path

import pytest

from tapwalk import api
from tapwalk.hooks import specs
from tests.released import surface

RELEASES = sorted(Path(__file__).parent.glob("*/names.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def released(request):
    return json.loads(request.param.read_text())


def takes_the_same_calls(now, then):
    """Return True if the parameters `now` take every call that the parameters `then` took."""

    def positional(parameters):
        return [name.rstrip("=") for name in parameters[: [*parameters, "*"].index("*")]]

    return (
        positional(now)[: len(positional(then))] == positional(then)
        and all(name in now or f"{name}=" in now or name == "*" for name in then)
        and all(name in then for name in now if not name.endswith(("=", "*")))
    )


@pytest.mark.parametrize(
    ("now", "is_compatible"),
    [
        (["a", "b=", "new=", "*", "c=", "other="], True),
        (["a=", "b=", "c="], True),
        (["b=", "a=", "*", "c="], False),
        (["a", "b", "*", "c="], False),
        (["a", "b=", "*", "c=", "new"], False),
        (["a", "b="], False),
    ],
)
def test_the_comparison_of_signatures(now, is_compatible):
    assert takes_the_same_calls(now, ["a", "b=", "*", "c="]) is is_compatible


def test_python_names_keep_their_values_and_parameters(released):
    now = surface.python_names()
    assert released["python"].keys() - now.keys() == set()
    changed = {
        name: (then, now[name])
        for name, then in released["python"].items()
        if not (takes_the_same_calls(now[name], then) if type(then) is list else then == now[name])
    }
    assert changed == {}


def test_hooks_and_plugins_remain(released):
    assert set(released["hooks"]) <= set(vars(specs))
    assert released["plugins"].items() <= surface.plugin_modules().items()


def test_commands_keep_their_options(released):
    now = surface.command_options()
    assert {
        (c, o) for c, given in released["commands"].items() for o in given if o not in now[c]
    } == set()


def test_settings_keep_their_keys(released):
    tables = api.default_settings()._tables
    for name, keys in released["settings"].items():
        assert set(keys) <= type(tables[name]).model_fields.keys()
