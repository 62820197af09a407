"""Sprout, a plant care app: the one that `tapwalk demo` explores.

It has three planted bugs. Compare years crashes on the Statistics screen, Capture crashes on the
Growth photo screen once the display is rotated, and Edit profile saves nothing.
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
