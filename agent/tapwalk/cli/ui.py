"""`tapwalk ui`."""

from __future__ import annotations

import logging
from pathlib import Path
from threading import Thread

import click

from tapwalk import api
from tapwalk.daemon.home import Home
from tapwalk.daemon.options import home_option
from tapwalk.daemon.policy import Policy


@click.command()
@click.argument("flow", required=False, type=click.Path(path_type=Path))
@click.option(
    "--flows",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder whose flows and CSV files can be edited.  [default: FLOW's, or this one]",
)
@click.option("--no-open", is_flag=True, help="Only print the address.")
@home_option
@api.settings_options
@api.json_option
def ui(
    flow: Path | None,
    flows: Path | None,
    no_open: bool,
    home: Home,
    config: api.SettingsSource,
    as_json: bool,
) -> None:
    """Open the runs and the flow editor in a browser.

    If no daemon is running, this command runs one with these settings, until Ctrl-C.
    """
    import webbrowser

    from tapwalk.daemon.client import Client
    from tapwalk.daemon.pages.folder import FlowFolder

    flow = api.absolute_path(flow) if flow else None
    folder = FlowFolder.at(api.absolute_path(flows or (flow.resolve().parent if flow else Path())))
    name = folder.name_of(folder.flow(folder.name_of(flow))) if flow else None
    client, is_running = Client(home), home.live_port() is not None

    def show() -> None:
        url = client.login_url(folder.path, name)
        if as_json:
            api.print_json({"url": url, "flows": str(folder.path), "started": not is_running})
        else:
            click.echo(f"Open {url}\nThis address logs one browser in. Flows: {folder.path}")
        if not is_running:
            click.echo("The daemon runs here until Ctrl-C.", err=True)
        # With an address of its own, so that the printed one is still good.
        if not no_open and not webbrowser.open(client.login_url(folder.path, name)):
            click.echo("No browser could be opened.", err=True)

    if is_running:
        if config.file or config.assignments:
            click.echo("A daemon is running already, and keeps its own settings.", err=True)
        show()
        return

    from tapwalk.daemon.server import serve

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tapwalk.daemon").setLevel(logging.INFO)
    # In a thread, as the daemon cannot answer while it waits for itself.
    serve(home, 0, config.load(), Policy(), lambda _: Thread(target=show, daemon=True).start())
