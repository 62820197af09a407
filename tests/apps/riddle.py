"""Two dialogs that open each other for ever, and a link at the end of a text."""

from tapwalk_plugins.phone.kit import App, Button, Dialog, Item, Page, Widget, effect, replace
from tapwalk_plugins.phone.kit.layout import STRONG, dp
from tapwalk_plugins.phone.screen.ink import Words

app = App("org.example.riddle", "Riddle")


class TextWithLink(Widget):
    def height(self, width):
        return dp(40)

    def place(self, rect, context):
        link = rect.strip(dp(240), dp(56))
        ink = [
            context.ink(Words("Before you play, read the", dp(16)), rect, STRONG),
            context.ink(Words("rules", dp(16)), link, "#0a50c8"),
        ]
        said = "Before you play, read the rules"
        view = context.view("TextView", rect, id="hint", text=said, ink=ink, clickable=True)
        follow = [effect("rules")]
        view.moves["tap"] = lambda at: link.holds(at.x, at.y) and context.runtime.perform(follow)
        return view


@app.screen
def home(ui):
    return Page(
        "Riddle", Button("Begin", "cave"), Button("Scores", effect("scores")), TextWithLink()
    )


@app.screen
def cave(ui):
    return Page("Cave", on_enter="question")


def leading_to(title, screen):
    dialog = Dialog(title, buttons=[Item("OK", screen)])
    dialog.on_back = replace(screen)
    return dialog


@app.screen
def question(ui):
    return leading_to("What has keys and no locks", "wrong")


@app.screen
def wrong(ui):
    return leading_to("Guess again", "question")
