"""An app whose next build crashes wherever $BROKEN says, always in the same method."""

import os

from tapwalk_plugins.phone.kit import App, Button, Page, Text, back, crash, open_browser

app = App("org.example.builds")
BROKEN = os.environ.get("BROKEN", "").split()
# By the name of the bug: its button, the line that throws, and the message.
BUGS = {
    "share": ("Share", 5, "share"),
    "orders": ("Orders", 7, "orders"),
    "invoice": ("Invoice", 10, "invoice.url"),
    "total": ("Invoice", 11, "invoice.total"),
    "wallet": ("Wallet", 42, "wallet.card"),
    "twin": ("Wallet", 42, "invoice.url"),
    "receipt": ("Receipt", 10, "invoice.url"),
}


def button(label, otherwise=None):
    for bug_label, line, message in map(BUGS.get, BROKEN):
        if bug_label == label:
            frame = f"org.example.builds.Home.onClick(Home.kt:{line})"
            return Button(
                label, crash(f"java.lang.IllegalStateException: {message}", frames=[frame])
            )
    return Button(label, otherwise)


@app.screen
def home(ui):
    idle = map(button, ("Wallet", "Invoice", "Receipt"))
    return Page("Home", button("Share", open_browser()), button("Orders", "promo"), *idle)


@app.screen
def promo(ui):
    return Page("Rate us", Text("Enjoying it?"), Button("Not now", back()))
