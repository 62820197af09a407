"""It repeats the password in a toast that an oracle quotes only in part."""

from tapwalk_plugins.phone.kit import App, Button, Page, TextField, go, store, toast

app = App("org.example.leaking", "Leaking")


@app.screen
def login(ui):
    def sign_in():
        return [store(key=ui.text("password")), go("home")]

    return Page("Sign in", TextField("Password", password=True), Button("Sign in", sign_in))


@app.screen
def home(ui):
    return Page("Home", Button("Sync", toast(f"Sync failed: null for the key {ui.data['key']}")))
