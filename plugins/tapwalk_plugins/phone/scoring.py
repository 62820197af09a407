"""Scores an exploration of a recording. It uses the phone's journal, not the explorer's report."""

from __future__ import annotations

import json
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from tapwalk import api
from tapwalk_plugins.phone.device import JOURNAL
from tapwalk_plugins.phone.recording import load_recording

AREA_ACTIONS = 300
_NOT_ACTIONS = ("then", "fault")


@dataclass(frozen=True)
class Score:
    """The result of one run.

    `after_50`, `after_100`, `area` and `at_end` are shares of the recording's labelled screens.
    """

    app: str
    strategy: str
    seed: int
    after_50: float
    after_100: float
    area: float  # the share seen, averaged over the first 300 actions
    at_end: float
    actions: int
    outcome: str
    missed: list[str]


def read_journal(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def is_action(line: dict[str, Any]) -> bool:
    return line["event"] not in _NOT_ACTIONS


def score_run(recording: Path, settings: dict[str, Any], strategy: str, seed: int) -> Score:
    labels = _labels(recording)
    chosen = {"explore": {"strategy": strategy, "seed": seed, "screenshots": False}}
    with tempfile.TemporaryDirectory(prefix="tapwalk-bench-") as folder:
        report = api.explore(
            device=f"virtual:{recording.resolve()}",
            out=folder,
            settings=api.default_settings().updated(settings).updated(chosen),
        )
        journal = read_journal(Path(folder, JOURNAL))
    wanted = set(labels.values())
    seen: set[str] = set()
    shares: list[float] = []  # after each action, with whatever the app then did by itself
    for line in journal:
        if is_action(line):
            shares.append(0)
        if line.get("to") in labels:
            seen.add(labels[line["to"]])
        shares[-1:] = [len(seen) / len(wanted)] if shares else []
    padded = shares + shares[-1:] * AREA_ACTIONS
    return Score(
        app=recording.resolve().name,
        strategy=strategy,
        seed=seed,
        after_50=padded[49],
        after_100=padded[99],
        area=fmean(padded[:AREA_ACTIONS]),
        at_end=shares[-1],
        actions=len(shares),
        outcome=report.run.outcome,
        missed=sorted(wanted - seen),
    )


def identity_score(recording: Path) -> float:
    """Return the B-cubed F1 of tapwalk's screen ids against the recording's labels.

    Every labelled screen has the same weight.
    """
    labels = _labels(recording)
    states = [
        (labels[state], api.identify(snapshot).id)
        for state, snapshot in api.read_screens(recording)
        if state in labels
    ]
    return b_cubed(states)


def b_cubed(states: list[tuple[str, str]]) -> float:
    """Return the F1 for states given as (label, id). A label's states share one unit of weight."""
    sizes = Counter(label for label, _ in states)
    shared = {pair: count / sizes[pair[0]] for pair, count in Counter(states).items()}
    clusters: dict[str, float] = {}
    for (_, found), weight in shared.items():
        clusters[found] = clusters.get(found, 0) + weight
    precision = sum(weight**2 / clusters[found] for (_, found), weight in shared.items())
    recall = sum(weight**2 for weight in shared.values())
    return 2 * precision * recall / (precision + recall) / len(sizes)


def _labels(recording: Path) -> dict[str, str]:
    states = load_recording(recording).states
    labels = {name: state.screen for name, state in states.items() if state.screen}
    if not labels:
        raise api.InputError(f"{recording}: no state has a `screen`, so there is nothing to score.")
    return labels
