"""Other apps that an app can open. Their screens are `other:NAME` in the journal."""

from __future__ import annotations

from functools import partial

from tapwalk_plugins.phone.kit.actions import Step, effect
from tapwalk_plugins.phone.kit.containers import Row
from tapwalk_plugins.phone.kit.controls import Button, Switch, TextField
from tapwalk_plugins.phone.kit.labels import Gap, Heading, Picture, Text
from tapwalk_plugins.phone.kit.layout import Visit
from tapwalk_plugins.phone.kit.page import Page
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.system.shade import RADIOS


def open_settings() -> Step:
    """Open the phone's Settings app.

    It joins the app's task, so launching the app again returns to Settings.
    """
    activity = "com.android.settings/.Settings"
    return Step(
        lambda runtime: runtime.open(
            Visit("other:settings", partial(_settings, runtime.process.phone), activity, "#455a64")
        )
    )


def open_browser(url: str = "https://example.org") -> Step:
    """Open the browser app, with `url` in its address bar.

    The browser has its own task, so launching the app again returns to the app.
    """
    activity = "com.android.browser/.BrowserActivity"
    return Step(
        lambda runtime: runtime.open(
            Visit("other:browser", partial(_browser, url), activity, "#3c4043", own_task=True)
        )
    )


def _settings(phone: Phone) -> Page:
    def switch(label: str, key: str) -> Switch:
        on = phone.settings["global"].get(key) == "1"
        flip = partial(phone.put_setting, "global", key, "0" if on else "1")
        return Switch(label, flip, checked=on)

    return Page(
        "Settings",
        Heading("Network and internet"),
        *(switch(label, key) for label, key in RADIOS.items()),
        Heading("System"),
        Row("Reset options", effect("phone-reset"), icon="settings"),
    )


def _browser(url: str) -> Page:
    return Page(
        None,
        Gap(8),
        TextField("Search or type web address", key="url_bar", value=url),
        Picture("info"),
        Text("This site uses cookies", size=22, bold=True),
        Button("Accept cookies", effect("cookies-accepted")),
        Button("Learn more", style="text"),
    )
