"""Other people's plugins, good and bad, found through their entry points."""

import json
import sys
from dataclasses import replace

import pytest

from tapwalk import api
from tapwalk.drive.extensions import Sight
from tapwalk.hooks import loader
from tapwalk_plugins.accessibility.checks import labels, touch_targets
from tests import harness
from tests.harness import settings_with, tapwalk
from tests.screens import button, field, listing, page, row, snapshot

GUEST = """
import sys
from dataclasses import replace
from tapwalk.api import *

class GuestSettings(Table):
    name: str = "Guest"

def strategy(choose):
    return type("Odd", (Strategy,), {"choose": choose})

def spin(self, survey):
    while True:
        pass

def forge(self, survey):
    from tapwalk.explore.work.checklist import item_id
    key = survey.here[0].key.partition(" in ")[0]
    key = "tap res:org.tapwalk.course:id/sign_out|Sign out"
    return Try(replace(survey.here[0], key=key, id=item_id(survey.screen.id, key)))

def blame(self, survey):
    raise DeviceError("not me")

def hoard(self, survey):
    self.memory["seen"] = {survey.screen}
    return Try(survey.here[0])

def forget(self, survey, tried={}):
    item = survey.heading or next(iter(survey.nearby()))[1]
    if "last" in self.memory:
        tried[self.memory["last"]]
    self.memory["last"] = tried[item.id] = item.id
    return Try(item)

heard = []

@hookimpl
def tapwalk_settings():
    return {"guest": GuestSettings}

@hookimpl
def tapwalk_strategies():
    return {
        "raises": strategy(lambda self, survey: 1 / 0),
        "blames": strategy(blame),
        "exits": strategy(lambda self, survey: sys.exit()),
        "babbles": strategy(lambda self, survey: "left"),
        "idles": strategy(lambda self, survey: Goto(survey.screen.id)),
        "spins": strategy(spin),
        "forges": strategy(forge),
        "hoards": strategy(hoard),
        "forgets": strategy(forget),
        "quits": strategy(lambda self, survey: Finish()),
        "missing": "guest:Missing",
    }

@hookimpl
def tapwalk_guard_rules():
    return {"no-shelf": lambda sight, verb, node: "too high" if node.label == "Shelf" else None}

@hookimpl
def tapwalk_input_values():
    return {"names": lambda sight, field: sight.settings[GuestSettings].name}

@hookimpl
def tapwalk_screen_checks():
    return {"dusty": lambda sight: [Remark("dust")] * (sight.screen.name == "Attic")}

@hookimpl
def tapwalk_listeners():
    return {"ear": lambda event, settings: heard.append(event)}
"""
HOOK = "from tapwalk.api import hookimpl\n@hookimpl\ndef tapwalk_{}(): return {}"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(**modules):
        folder = tmp_path / "site" / "others-1.0.dist-info"
        folder.mkdir(parents=True)
        (folder / "METADATA").write_text("Name: others\nVersion: 1.0\n")
        entries = "".join(f"{name} = {name}\n" for name in modules)
        (folder / "entry_points.txt").write_text(f"[tapwalk]\n{entries}")
        for name, source in modules.items():
            (folder.parent / f"{name}.py").write_text(source)
            sys.modules.pop(name, None)
        monkeypatch.syspath_prepend(folder.parent)
        monkeypatch.setenv("PYTHONPATH", str(folder.parent), prepend=":")
        loader.plugins.cache_clear()

    yield install
    loader.plugins.cache_clear()


def test_one_that_cannot_load_is_explained_and_stops_no_other(install):
    install(
        broken="import no_such_module",
        exiting="raise SystemExit(4)",
        misspelt=HOOK.format("strategys", {}),
        listing=HOOK.format("strategies", []),
        lazy=HOOK.format("commands", {"lazy": "lazy:absent"}),
        guest=GUEST,
    )
    found = {plugin["name"]: plugin for plugin in tapwalk("plugins", "--json").json}
    problems = {name: " ".join(plugin["problems"]) for name, plugin in found.items()}
    assert (
        "No module named 'no_such_module'" in problems["broken"]
        and "broken.py" in problems["broken"]
    )
    assert "SystemExit" in problems["exiting"] and "must return a dict" in problems["listing"]
    assert "Did you mean tapwalk_strategies?" in problems["misspelt"]
    assert (
        "strategy missing" in problems["guest"]
        and "raises" in found["guest"]["offers"]["strategies"]
    )
    result = tapwalk("--help")
    assert result.returncode == 0 and "bench" in result.stdout and "lazy" in result.stderr


def test_each_hook_takes_part_in_a_run(install, explore):
    install(guest=GUEST)
    run = explore("course", "guest.name=Zoë", "explore.second_pass=false", "require.checks=dusty")
    assert "shelf" not in run.visited and run.item("Shelf").reason == "guarded, no-shelf: too high"
    assert {line["text"] for line in run.journal if line["event"] == "type"} == {"Zoë"}
    assert run.report.unmet == ["require.checks: the check dusty has 1 remark"]
    first, *heard, last = sys.modules["guest"].heard
    assert (type(first), last.exit_status) == (api.RunStarted, 1)
    kinds = [type(event) for event in heard]
    assert kinds.count(api.ScreenFound) == len(run.report.screens) and api.FindingMade in kinds
    assert len({e.number for e in heard if isinstance(e, api.ActionDone)}) == len(run.inputs)


@pytest.mark.long
def test_a_faulty_strategy_is_named_and_another_can_take_over(install, tmp_path):
    install(guest=GUEST)
    faults = {
        "raises": "failed: ZeroDivisionError",
        "blames": "failed: tapwalk.device.errors.DeviceError: not me",
        "exits": "failed: SystemExit",
        "babbles": "gave 'left', which is no choice",
        "spins": "gave no answer in 0.5 s",
        "forges": 'chose "Sign out", which is skipped: guarded',
        "hoards": "keeps a memory that is not JSON",
        "idles": "made 500 choices without trying anything",
    }
    with harness.attached(tmp_path, "course", "explore.max_actions=1") as phone:
        api.explore(phone.package, out=tmp_path, settings=phone.settings)
        for name, fault in faults.items():
            changes = [
                f"explore.strategy={name}",
                f"plugins.timeout_s={0.5 if name == 'spins' else 20}",
            ]
            report = api.resume(tmp_path, change=lambda s, c=changes: s.with_assignments(c))
            assert f"The strategy {name} of the plugin guest {fault}" in report.run.why
            assert report.exit_status == 3
        result = tapwalk("resume", tmp_path, "--strategy=frontier", "--json")
    assert result.json["outcome"] == "complete" and not harness.Explored(tmp_path).effects


@pytest.mark.parametrize(
    ("hook", "thing", "fault"),
    [
        ("guard_rules", "lambda *_: 1 / 0", "guard rule odd of the plugin faulty failed"),
        ("screen_checks", "lambda sight: [7]", "gave 7, and must give a Remark"),
        ("listeners", "lambda event, _: event.app", "listener odd of the plugin faulty failed"),
    ],
)
def test_a_run_can_go_on_without_what_failed(install, tmp_path, hook, thing, fault):
    install(faulty=HOOK.format(hook, f"{{'odd': {thing}}}"))
    with harness.attached(tmp_path, "corridor", "explore.max_actions=3") as phone:
        report = api.explore(phone.package, out=tmp_path, settings=phone.settings)
        assert report.exit_status == 3 and fault in report.run.why
        without = api.resume(
            tmp_path, change=lambda s: s.with_assignments(["plugins.disabled=odd"])
        )
    assert without.exit_status == 0 and without.screens


def test_no_run_goes_on_without_a_guard_rule_that_it_began_with(install, tmp_path):
    rule = "{{'mine': lambda sight, verb, node: 'no' * (node.label == {!r})}}"
    install(**{name: HOOK.format("guard_rules", rule.format(name)) for name in ("Shelf", "Form")})
    brief = settings_with("explore.max_actions=1")
    api.explore(device="virtual:course", out=tmp_path / "run", settings=brief)
    reasons = {item.label: item.reason for item in api.read_report(tmp_path / "run").items.values()}
    assert reasons["Shelf"] == reasons["Form"] == "guarded, mine: no"
    (tmp_path / "site" / "Shelf.py").write_text("import no_such_module")
    (tmp_path / "site" / "Form.py").write_text(HOOK.format("guard_rules", {"mine": "Form:no"}))
    for without, fault in [("", "Shelf is required"), ("Shelf", "mine of the plugin Form failed")]:
        result = tapwalk(
            "resume", tmp_path / "run", f"--set=plugins.disabled={without or 'labels'}"
        )
        assert result.returncode == 3 and fault in result.stderr
    assert len(harness.Explored(tmp_path / "run").inputs) == 1


@pytest.mark.parametrize("reader", ["lambda path: None", "lambda path: [('a', 5)]"])
def test_a_reader_that_gives_nonsense_is_named(install, tmp_path, reader):
    install(faulty=HOOK.format("readers", f"{{'.odd': {reader}}}"))
    (tmp_path / "a.odd").touch()
    with pytest.raises(api.TapwalkError, match=r"The reader \.odd of the plugin faulty"):
        api.read_screens(tmp_path / "a.odd")


@pytest.mark.long
@pytest.mark.parametrize(("name", "fault"), [("quits", "missed attic"), ("forgets", "KeyError")])
def test_the_kit_fails_a_strategy_that_gives_up_or_cannot_resume(install, name, fault):
    install(guest=GUEST)
    result = tapwalk("check-strategy", name, "--json")
    assert result.returncode == 1 and fault in json.dumps(result.json)


def test_the_built_in_checks_see_missing_labels_and_small_targets():
    cut_off = listing(
        row("Last", at=(0, 1960, 1080, 2000)), scrollable=True, at=(0, 1500, 1080, 2000)
    )
    shown = snapshot(
        page(
            button("Fine", at=(0, 300, 400, 444)),
            button("", id="star", at=(0, 500, 144, 644)),
            button("Tiny", at=(0, 700, 400, 790)),
            field("Name", at=(0, 900, 900, 1050)),
            cut_off,
        )
    )
    sight = Sight(replace(shown, density=3), api.identify(shown), settings_with())
    assert [remark.message for remark in labels(sight)] == ["Button star has no label"]
    assert [r.message for r in touch_targets(sight)] == ['Button "Tiny" is 133 × 30 dp, under 48']
