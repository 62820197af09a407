"""Strategies that read the screen, type and repeat, and the example that asks a language model."""

import json
import runpy
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from tapwalk import api
from tapwalk.api import Repeat, TypeText, Verb
from tapwalk.runs import registry
from tests import harness
from tests.apps.lodge import WORD
from tests.harness import files_holding

EXAMPLE = Path(__file__).parents[2] / "plugins" / "ask-model" / "tapwalk_ask_model.py"
Frontier = api.strategy_class("frontier")
KEY = "sk-not-for-the-log"


@pytest.fixture
def explore_with(explore, monkeypatch):
    def run(strategy, app, *assignments):
        monkeypatch.setattr(registry, "find_strategy", lambda _: SimpleNamespace(thing=strategy))
        return explore(app, *assignments)

    return run


def labelled(survey, label, verb=Verb.TAP):
    return next((i for i in survey.controls if (i.label, i.verb) == (label, verb)), None)


def test_a_strategy_sees_the_screen_masked_and_its_text_is_used_on_routes(explore_with):
    seen = {}

    class Reader(Frontier):
        def choose(self, survey):
            last = survey.recent_actions[-1]
            if last.text == WORD and not seen.get("has_knocked"):
                seen["has_knocked"] = True
                return Repeat(labelled(survey, "Knock"))
            if survey.toasts and not self.memory:
                self.memory["toasts"] = seen["toasts"] = survey.toasts
                seen.update(shown=survey.snapshot, picture=survey.screenshot(), last=last)
                return TypeText(labelled(survey, "Word", Verb.TYPE), WORD)
            return super().choose(survey)

        def choose_when_stuck(self, survey):
            return None if self.memory else self.choose(survey)

    masks = "privacy.mask=[{pattern='Say|bird'}]"
    run = explore_with(Reader, "lodge", masks, "findings.replay=true")
    assert seen["toasts"] == ["Think of a •••"] and seen["last"].label == "Knock"
    assert f"••• {WORD}" in [node.text for node in seen["shown"].nodes]
    assert seen["shown"].unmasked is None and seen["picture"].startswith(b"\xff\xd8")
    assert "door" in run.visited and [f.reproduced for f in run.report.findings] == [True]


def test_a_strategy_that_always_repeats_still_ends(explore_with):
    class Stubborn(Frontier):
        def choose_when_stuck(self, survey):
            return next((Repeat(i) for i in survey.controls if i.result == "no change"), None)

        def choose(self, survey):
            return self.choose_when_stuck(survey) or super().choose(survey)

    run = explore_with(Stubborn, "lodge", "explore.max_depth=0")
    assert run.report.run.outcome == "complete" and run.touched().count("Stamp") == 20


@pytest.mark.parametrize(
    ("key", "text", "fault"),
    [
        ("type res:org.example.members:id/password", "guess", "guarded"),
        ("type res:org.example.members:id/email", "one\ntwo", "one line"),
    ],
)
def test_a_strategy_cannot_get_past_the_guard(explore_with, key, text, fault):
    class Forger(Frontier):
        def choose(self, survey):
            items = survey._checklist.on_screen(survey.screen.id)
            return TypeText(next(item for item in items if item.key.startswith(key)), text)

    run = explore_with(Forger, "members")
    assert run.report.exit_status == 3 and fault in run.report.why and not run.touched("type")


@contextmanager
def endpoint(answer):
    """`answer` gives the body of each reply, or None to hang until the test ends."""
    heard, ended = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            heard.append((self.path, self.headers["Authorization"], json.loads(body)))
            if answer is None:
                ended.wait()
                return
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(answer.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", heard
        ended.set()
        server.shutdown()


def saying(content):
    return json.dumps({"choices": [{"message": {"content": content}}]})


@pytest.fixture
def ask_model(tmp_path, monkeypatch):
    """Explores in a process that finds the example through its entry point."""
    info = tmp_path / "ask-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: ask\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[tapwalk]\nask-model = tapwalk_ask_model\n")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{EXAMPLE.parent}", prepend=":")
    monkeypatch.setenv("TAPWALK_MODEL_KEY", KEY)

    def run(url, *more):
        quick = ["probes.enabled=false", "findings.replay=false", "explore.screenshots=false"]
        harness.tapwalk(
            *("explore", "--strategy=ask-model", f"--out={tmp_path / 'run'}"),
            f"--device=virtual:{harness.app_path('lodge')}",
            *(f"--set={each}" for each in [*quick, f"model.url={url}", *more]),
        )
        return harness.Explored(tmp_path / "run")

    return run


def test_the_example_follows_advice_and_sends_only_masked_text(ask_model):
    assert "ask-model" not in api.strategy_names()
    advice = saying(f'Sure! {{"field": 1, "text": "{WORD}", "button": 1}}')
    with endpoint(advice) as (url, heard):
        run = ask_model(url, "privacy.mask=[{pattern='Say'}]")
    assert {"door", "crash"} <= run.visited and not files_holding(run.folder, KEY)
    path, key, body = heard[0]
    assert (path, key) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert f"••• {WORD}" in body["messages"][1]["content"] and "Say" not in str(heard)


def test_the_example_goes_on_without_an_endpoint_that_hangs(ask_model):
    with endpoint(None) as (url, heard):
        run = ask_model(url, "model.timeout_s=0.2")
    assert heard and run.report.run.outcome == "complete" and "gate" in run.visited


@pytest.mark.parametrize(
    "answer",
    [
        "<html>",
        '{"choices": []}',
        saying(None),
        saying("Press the button. " * 50),
        saying('{"field": 0, "text": "x", "button": 1}'),
        saying('{"field": 1, "text": "a\\nb", "button": 1}'),
        "closed",
    ],
)
def test_the_example_takes_no_advice_from_a_dead_or_babbling_endpoint(answer):
    example = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))
    survey = SimpleNamespace(
        controls=[SimpleNamespace(id="word", label="Word", verb=Verb.TYPE)],
        screen=SimpleNamespace(id="gate", name="Gate"),
        snapshot=api.Snapshot(None),
        toasts=[],
        recent_actions=[],
    )
    with endpoint(answer) as (url, heard):
        survey.settings = {example.ModelSettings: example.ModelSettings(url=url)}
        if answer != "closed":
            assert example.AskModel({}).choose_when_stuck(survey) == api.LookAgain()
            assert len(heard) == 1  # two could outlast the watchdog
    strategy = example.AskModel({})
    assert [strategy.choose_when_stuck(survey) for _ in range(3)] == [api.LookAgain()] * 2 + [None]
