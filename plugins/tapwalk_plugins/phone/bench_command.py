"""The `tapwalk bench` command."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import click

from tapwalk import api

if TYPE_CHECKING:
    from tapwalk_plugins.phone.scoring import Score

_SHARES = {"after_50": "after 50", "after_100": "after 100", "area": "area", "at_end": "at the end"}


@click.command()
@click.argument(
    "recordings", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="RECORDING..."
)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="NAME",
    help="A strategy to run. May be repeated.  [default: all]",
)
@click.option(
    "--seeds", type=click.IntRange(1, 100), default=1, show_default=True, help="Runs of each."
)
@click.option(
    "--max-actions", type=click.IntRange(min=1), metavar="N", help="A budget for each run."
)
@api.settings_options
@api.json_option
def bench(
    recordings: tuple[Path, ...],
    strategies: tuple[str, ...],
    seeds: int,
    max_actions: int | None,
    config: api.SettingsSource,
    as_json: bool,
) -> None:
    """Measure how quickly strategies find a recording's screens.

    The guard is off unless you set guard.enabled=true, as a recording cannot be harmed.
    """
    from concurrent.futures import ProcessPoolExecutor

    from tapwalk_plugins.phone.scoring import identity_score, score_run

    known = api.strategy_names()
    for name in set(strategies) - set(known):
        raise api.InputError(f"There is no strategy called {name}. {api.suggest(name, known)}")
    # A strategy only maps, and probes begin when it has finished.
    off = {"enabled": False}
    unguarded = api.default_settings().updated({"guard": off, "probes": off})
    settings = config.apply(unguarded, max_actions=max_actions).given()
    identity = {path.resolve().name: identity_score(path) for path in recordings}
    scores = []
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        runs = [
            pool.submit(score_run, path, settings, strategy, seed)
            for strategy in strategies or known
            for path in recordings
            for seed in range(seeds)
        ]
        for run in runs:
            scores.append(score := run.result())
            click.echo(_progress_line(score), err=True)
    result = {
        "strategies": {
            name: _means([score for score in scores if score.strategy == name])
            for name in strategies or known
        },
        "identity": fmean(identity.values()),
        "identity_by_app": identity,
        "runs": list(map(asdict, scores)),
    }
    if as_json:
        api.print_json(result)
    else:
        _print(result)


def _progress_line(score: Score) -> str:
    shares = " ".join(f"{getattr(score, name):4.0%}" for name in _SHARES)
    missed = f"  missed {', '.join(score.missed[:5])}" if score.missed else ""
    return (
        f"{score.strategy:<10} {score.app:<16} seed {score.seed} {shares} {score.actions:5}{missed}"
    )


def _means(scores: list[Score]) -> dict[str, float]:
    means = {
        name: fmean(getattr(score, name) for score in scores) for name in (*_SHARES, "actions")
    }
    return means | {"complete": fmean(score.outcome == "complete" for score in scores)}


def _print(result: dict[str, Any]) -> None:
    columns = _SHARES | {"complete": "stops"}
    click.echo(
        f"\n{'screens seen':<14}" + "".join(f"{h:>12}" for h in (*columns.values(), "actions"))
    )
    for name, means in result["strategies"].items():
        shares = "".join(f"{means[column]:12.1%}" for column in columns)
        click.echo(f"{name:<14}{shares}{means['actions']:12.0f}")
    click.echo(f"\nScreen identity, B-cubed F1: {result['identity']:.3f}")
