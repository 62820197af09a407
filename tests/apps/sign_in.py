"""A form whose last field lies under the keyboard. It notes what it was given."""

from tapwalk_plugins.phone.kit import App, Button, Gap, Page, TextField, effect

app = App("org.example.signin")


@app.screen
def home(ui):
    return Page(
        "Sign in",
        TextField("Name"),
        Button("Send", lambda: effect(f"sent {ui.text('name')}/{ui.text('password')}")),
        Gap(520),
        TextField("Password", password=True),
    )
