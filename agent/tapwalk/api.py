"""Everything that plugins and other programs may import."""

from tapwalk.errors import InputError, TapwalkError, describe_invalid, suggest

__all__ = ["InputError", "TapwalkError", "describe_invalid", "suggest"]
