"""Sprout, a plant care app: the one that `tapwalk demo` explores.

It has one planted crash, three taps from the start: the drawer, Statistics, Compare years.
"""

from tapwalk_plugins.phone.apps.demo import garden, preferences
from tapwalk_plugins.phone.kit import App

app = App(
    "org.tapwalk.demo",
    "Sprout",
    color="#2b6e4f",
    version="2.4.1",
    permissions=("CAMERA",),
    screens={screen.__name__: screen for screen in (*garden.SCREENS, *preferences.SCREENS)},
)
