"""A strategy that works like `frontier`, and asks a language model when that has run out of work.

It goes back to each screen that has a field, and asks what to type there and what to press.
"""

import json
import logging
import os
import re
from contextlib import suppress
from http.client import HTTPException
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any
from urllib.request import Request, urlopen

from tapwalk import api
from tapwalk.api import Choice, Goto, Item, LookAgain, Repeat, Survey, TypeText, Verb

log = logging.getLogger("tapwalk.ask_model")

TASK = """You are testing an app, and want to get past the screen below. Choose a field, the text \
to type into it, and the button to press then. Answer with one JSON object and nothing else, \
such as {"field": 1, "text": "hello", "button": 2}."""
MOST_HOPS = 30
MOST_FAILURES = 6  # in a row
LONGEST_TEXT = 200
LARGEST_REPLY = 100_000


class ModelSettings(api.Table):
    url: str = "http://127.0.0.1:8080/v1"
    name: str = "default"
    key_env: str = "TAPWALK_MODEL_KEY"  # the variable that holds the key, if one is needed
    timeout_s: float = 15  # keep it below plugins.timeout_s
    questions_per_screen: int = 2


class AskModel(api.Strategy):
    def __init__(self, memory: dict[str, Any]) -> None:
        super().__init__({"frontier": {}, "asked": {}, "hops": 0, "button": None} | memory)
        self._frontier = api.strategy_class("frontier")(self.memory["frontier"])
        self._failures = 0

    def choose(self, survey: Survey) -> Choice:
        return self._press_button(survey) or self._frontier.choose(survey)

    def choose_when_stuck(self, survey: Survey) -> Choice | None:
        if press := self._press_button(survey):
            return press
        asked, most = self.memory["asked"], survey.settings[ModelSettings].questions_per_screen
        screen = next((screen for screen in asked if asked[screen] < most), None)
        if screen is None or self._failures >= MOST_FAILURES:
            return None
        if screen != survey.screen.id and self.memory["hops"] < MOST_HOPS:
            self.memory["hops"] += 1
            return Goto(screen)
        asked[screen], self.memory["hops"] = asked[screen] + 1, 0
        typing = self._ask(survey) if screen == survey.screen.id else None
        self._failures = 0 if typing else self._failures + 1
        return typing or LookAgain()  # a second question could outlast the watchdog's patience

    def _press_button(self, survey: Survey) -> Repeat | None:
        """Note a screen with a field, and finish what the model has last advised."""
        controls = survey.controls
        if any(item.verb is Verb.TYPE for item in controls):
            self.memory["asked"].setdefault(survey.screen.id, 0)
        button, self.memory["button"] = self.memory["button"], None
        return next((Repeat(item) for item in controls if item.id == button), None)

    def _ask(self, survey: Survey) -> TypeText | None:
        fields = [item for item in survey.controls if item.verb is Verb.TYPE]
        taps = (item for item in survey.controls if item.verb in (Verb.TAP, Verb.ENTER))
        buttons = [
            i for i in taps if i.verb is Verb.ENTER or i.label not in {f.label for f in fields}
        ]
        if not fields:
            return None
        reply = complete(survey.settings[ModelSettings], describe(survey, fields, buttons))
        match advice_in(reply or ""):
            case {"field": int(field), "text": str(text), "button": int(button)} if (
                1 <= field <= len(fields) and text.isprintable() and len(text) <= LONGEST_TEXT
            ):
                self.memory["button"] = (
                    buttons[button - 1].id if 1 <= button <= len(buttons) else None
                )
                return TypeText(fields[field - 1], text)
        log.info("The model gave no usable advice on %s.", survey.screen.name)
        return None


def describe(survey: Survey, fields: list[Item], buttons: list[Item]) -> str:
    """Put the screen into words. All that a survey gives is masked."""
    past = (f"{a.verb} {a.label!r} {a.text!r}: {a.result}" for a in survey.recent_actions[-5:])
    parts = {
        "The screen says": [node.wording[:300] for node in survey.snapshot.nodes if node.wording][
            :60
        ],
        "Toasts": survey.toasts,
        "Last actions": list(past),
        "Fields": [f"{n}. {item.label}" for n, item in enumerate(fields, 1)],
        "Buttons": [f"{n}. {item.label}" for n, item in enumerate(buttons, 1)],
    }
    return "\n\n".join("\n".join([f"{title}:", *lines]) for title, lines in parts.items() if lines)


def advice_in(reply: str) -> object:
    found = re.search(r"\{[^{}]*\}", reply)
    with suppress(ValueError, RecursionError):
        return found and json.loads(found[0])
    return None


def complete(settings: ModelSettings, question: str) -> str | None:
    """Return the model's reply, or None. A thread keeps the deadline if the reply only trickles."""
    replies: SimpleQueue[str | None] = SimpleQueue()
    Thread(target=lambda: replies.put(_post(settings, question)), daemon=True).start()
    with suppress(Empty):
        return replies.get(timeout=settings.timeout_s)
    log.warning("The model gave no answer in %g s (model.timeout_s).", settings.timeout_s)
    return None


def _post(settings: ModelSettings, question: str) -> str | None:
    messages = [{"role": "system", "content": TASK}, {"role": "user", "content": question}]
    body = json.dumps({"model": settings.name, "messages": messages, "max_tokens": 100}).encode()
    try:
        address = f"{settings.url.rstrip('/')}/chat/completions"
        request = Request(address, body, {"Content-Type": "application/json"})
        if key := os.environ.get(settings.key_env):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        with urlopen(request, timeout=settings.timeout_s) as response:
            return str(json.loads(response.read(LARGEST_REPLY))["choices"][0]["message"]["content"])
    except (OSError, HTTPException, ValueError, LookupError, TypeError, RecursionError) as error:
        # Only the kind of error is logged, since its message may quote the key.
        log.warning(
            "The model could not be asked: %s", getattr(error, "code", type(error).__name__)
        )
        return None


@api.hookimpl
def tapwalk_strategies() -> api.Offer:
    return {"ask-model": AskModel}


@api.hookimpl
def tapwalk_settings() -> api.Offer:
    return {"model": ModelSettings}
