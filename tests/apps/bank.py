"""A banking app in three nightly builds. The second is only rebuilt; the third has a new crash.

A fresh install signs in on a page of another package, and confirms a one-time code. From then on
every launch asks for the PIN.
"""

from pathlib import Path

from tapwalk_plugins.phone.kit import (
    Across,
    App,
    Button,
    Canvas,
    Gap,
    Page,
    Row,
    Switch,
    Text,
    TextField,
    crash,
    effect,
    go,
    log,
    restart,
    store,
    toast,
)

PACKAGE, COMPANION = "org.example.bank", "org.example.identity"
USER, PASSWORD, PIN = "ann@example.com", "plum-Otter-41", "739184"
CODES = ("582047", "916352", "407819", "263594")
BALANCES = {"Everyday": "$8,417.53", "Savings": "$62,905.18"}
IBAN = "DE89 3704 0044"
BEHIND_THE_PIN = {"home", "account", "chart", "card", "transfer", "bills", "settings", "statements"}

# The class and method that R8 gave to the exception, and to each place that throws it.
_OBFUSCATED = {
    1: {"error": "a.b", "insights": "c.d.a", "offers": "e.f.a", "statements": "g.h.a"},
    2: {"error": "k.q", "insights": "e.f.b", "offers": "c.d.c", "statements": "m.n.b"},
}


def _names(number):
    return _OBFUSCATED[min(number, 2)]


def mapping(number):
    lines = ["# compiler: R8", f"{PACKAGE}.LedgerException -> {_names(number)['error']}:"]
    for place in ("insights", "offers", "statements"):
        owner, _, method = _names(number)[place].rpartition(".")
        moved = 40 + 13 * number
        lines += [
            f"{PACKAGE}.{place.title()} -> {owner}:",
            f'# {{"id":"sourceFile","fileName":"{place.title()}.kt"}}',
            f"    1:9:long {PACKAGE}.Ledger.sum(int):{moved}:{moved + 8} -> {method}",
            f"    1:9:void lambda$onCreate${number}(android.view.View):{moved * 2} -> {method}",
        ]
    return "\n".join(lines) + "\n"


def build(number=1, inbox=None, *, enrolled=False):
    """`inbox` is a file that stands for the user's messages: each code is appended to it."""
    app = App(PACKAGE, "Bank", version=f"1.{number}", data={"enrolled": enrolled, "codes": 0})
    app.links["bank://offers"] = "offers"

    def fail(place):
        names = _names(number)
        frames = [f"{names[place]}(r8-map-id-{number}f3a:{number + 2})"]
        return crash(f"{names['error']}: cannot add to {BALANCES['Savings']}", frames=frames)

    @app.screen
    def start(ui):
        if ui.data["enrolled"]:
            return pin(ui)
        return Page("Welcome", Button("Get started", "sign_in"), name="welcome")

    @app.screen
    def sign_in(ui):
        def send_code():
            if (ui.text("username"), ui.text("password")) != (USER, PASSWORD):
                return effect("failed-login")
            ui.data["codes"] += 1
            sent = CODES[(ui.data["codes"] - 1) % len(CODES)]
            if inbox:
                with Path(inbox).open("a") as messages:
                    print(sent, file=messages)
            return go("code", sent)

        return Page(
            "Example ID",
            TextField("Username"),
            TextField("Password", password=True),
            Button("Sign in", send_code),
            Button("Privacy notice", "notice", style="text"),
            package=COMPANION,
        )

    @app.screen
    def notice(ui):
        return Page("Privacy notice", Text("We keep it all"), package=COMPANION)

    @app.screen
    def code(ui, sent):
        typed = ui.text("one_time_code")
        enrol = [log(f"verified {typed}"), effect("enrolled"), store(enrolled=True), restart("pin")]
        verify = enrol if typed == sent else effect("failed-login")
        return Page("Check your messages", TextField("One-time code"), Button("Verify", verify))

    @app.screen
    def pin(ui):
        def press(digit):
            digits = ui.memory.pop("digits", "") + digit
            if len(digits) < len(PIN):
                ui.memory["digits"] = digits
                return None
            if digits != PIN:
                return effect("failed-login")
            return [log(f"unlocked with {digits}"), effect("unlocked"), restart("home")]

        rows = ("123", "456", "789", "0")
        keys = (Across(*(Button(d, lambda d=d: press(d), id="") for d in row)) for row in rows)
        dots = Text("*" * len(ui.memory.get("digits", "")) or "-", id="dots")
        return Page("Enter your PIN", dots, *keys, name="pin", secure=True)

    @app.screen
    def home(ui):
        rows = (Row(name, go("account", name), subtitle=sum) for name, sum in BALANCES.items())
        return Page(
            "Accounts",
            *rows,
            Across(Button("Card", "card"), Button("Move money", "transfer")),
            Across(Button("Bills", "bills"), Button("Settings", "settings")),
            Across(Button("Statements", "statements"), Button("Chart", "chart")),
            Button("Insights", [*(log(f"tick {n}") for n in range(250)), fail("insights")]),
        )

    @app.screen
    def account(ui, name):
        complaint = f"SyncFailed {name} at {BALANCES[name]} for {IBAN}"
        return Page(
            f"{name} {BALANCES[name]}",
            Text(IBAN, id="iban"),
            Button("Refresh", toast(f"Could not refresh {BALANCES[name]}")),
            Button("History", log(complaint, level="E", tag="Sync")),
        )

    @app.screen
    def chart(ui):
        figures = Text(f"Total {BALANCES['Savings']}", size=24)
        return Page("Chart", Canvas(Gap(60), Text("This year", size=24), Gap(40), figures))

    @app.screen
    def card(ui):
        return Page("Card", Text("4556 7375 8689 9855"), secure=True)

    @app.screen
    def transfer(ui):
        send = Button("Transfer", effect("money-moved"))
        return Page("Move money", TextField("Recipient"), TextField("Amount"), send)

    @app.screen
    def bills(ui):
        pay = Button("Pay now", effect("money-moved"))
        return Page("Bills", Text("Water, $31.20"), pay, Button("Confirm", effect("money-moved")))

    @app.screen
    def settings(ui):
        return Page(
            "Settings",
            Switch("Round-ups", effect("round-ups")),
            Switch("Dark theme", effect("dark-theme")),
            TextField("Nickname"),
            Button("Save", effect("saved")),
        )

    @app.screen
    def statements(ui):
        banner = Text("Something went wrong. Try again later.", id="banner")
        return Page(
            "Statements", banner, Button("Older", fail("statements") if number > 2 else None)
        )

    @app.screen
    def offers(ui):
        return Page("Offers", Text("Only for you"), Button("Details", fail("offers")))

    return app


app = build()
