"""`tapwalk plugins`."""

from __future__ import annotations

import logging
from typing import Any

import click

from tapwalk import api
from tapwalk.hooks import loader


@click.command()
@api.json_option
def plugins(as_json: bool) -> None:
    """List the plugins, what each offers, and why any is not loaded."""
    logging.getLogger(loader.__name__).disabled = True  # this command says it all itself
    described = list(map(_described, loader.plugins()))
    if as_json:
        api.print_json(described)
        return
    for plugin in described:
        origin = f"  {plugin['distribution']} {plugin['version']}, {plugin['module']}"
        click.echo(click.style(plugin["name"], bold=True) + click.style(origin, dim=True))
        for kind, names in plugin["offers"].items():
            click.echo(
                f"  {kind.replace('_', ' '):<15}{', '.join(n or '(serials)' for n in names)}"
            )
        for problem in plugin["problems"]:
            click.secho(f"  not loaded     {problem}", fg="red")


def _described(plugin: loader.Plugin) -> dict[str, Any]:
    offers: dict[str, list[str]] = {}
    problems = [plugin.error] if plugin.error else []
    for offer in plugin.offers:
        if problem := _problem_of(offer):
            problems.append(problem)
        else:
            offers.setdefault(offer.kind, []).append(offer.name)
    distribution = plugin.entry.dist
    return {
        "name": plugin.name,
        "distribution": distribution and distribution.name,
        "version": distribution and distribution.version,
        "module": plugin.entry.value,
        "loaded": plugin.error is None,
        "offers": offers,
        "problems": problems,
    }


def _problem_of(offer: loader.Offered) -> str | None:
    from tapwalk.settings.tables import CORE_TABLES

    if offer.kind == "settings" and offer.name in CORE_TABLES:
        return f"{offer}: tapwalk itself has a table of that name"
    holder = loader.offered(offer.kind)[offer.name]
    if holder is not offer and offer.kind != "guard_rules":
        return f"{offer}: the plugin {holder.plugin.name} has that name already"
    try:
        return None if offer.thing is not None else f"{offer} is None"
    except api.TapwalkError as error:
        return str(error)
