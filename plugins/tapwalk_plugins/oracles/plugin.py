from tapwalk.api import Offer, hookimpl

_HERE = "tapwalk_plugins.oracles"


@hookimpl
def tapwalk_oracles() -> Offer:
    return {
        "lost-state": f"{_HERE}.lost_state:LostState",
        "lost-data": f"{_HERE}.lost_data:LostData",
        "forgotten": f"{_HERE}.forgotten:Forgotten",
        "duplicate": f"{_HERE}.duplicate:Duplicate",
        "opened-twice": f"{_HERE}.duplicate:OpenedTwice",
        "endless-spinner": f"{_HERE}.stuck:endless_spinner",
        "no-way-out": f"{_HERE}.stuck:NoWayOut",
        "blank": f"{_HERE}.blank:blank",
        "error-text": f"{_HERE}.error_text:ErrorText",
        "markup": f"{_HERE}.markup:Markup",
        "dead-link": f"{_HERE}.web:dead_link",
        "console": f"{_HERE}.web:console_error",
    }
