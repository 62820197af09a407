"""The hooks that register the accessibility checks and their settings."""

from tapwalk.api import Offer, hookimpl


@hookimpl
def tapwalk_screen_checks() -> Offer:
    return {
        "labels": "tapwalk_plugins.accessibility.checks:labels",
        "touch-targets": "tapwalk_plugins.accessibility.checks:touch_targets",
    }


@hookimpl
def tapwalk_settings() -> Offer:
    return {"accessibility": "tapwalk_plugins.accessibility.checks:AccessibilitySettings"}
