"""The hooks that register the browser driver."""

from tapwalk.api import Offer, hookimpl


@hookimpl
def tapwalk_devices() -> Offer:
    return {"browser": "tapwalk_plugins.browser.connect:BROWSER"}


@hookimpl
def tapwalk_settings() -> Offer:
    return {"browser": "tapwalk_plugins.browser.settings:BrowserSettings"}


@hookimpl
def tapwalk_checks() -> Offer:
    return {"chromium": "tapwalk_plugins.browser.connect:check_chromium"}
