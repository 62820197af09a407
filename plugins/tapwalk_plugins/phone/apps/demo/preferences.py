"""The screens about the user and the app itself."""

from __future__ import annotations

from tapwalk_plugins.phone.apps.demo.content import BLUE, PLUM
from tapwalk_plugins.phone.kit import (
    Button,
    Canvas,
    Card,
    Dialog,
    Gap,
    Heading,
    Item,
    Page,
    Picture,
    Row,
    Switch,
    Text,
    TextField,
    Ui,
    back,
    effect,
    go,
    open_browser,
    restart,
    store,
    toast,
)


def account(ui: Ui) -> Page:
    to_welcome = [store(signed_out=True), restart("welcome")]
    confirm = Dialog(
        "Delete account?",
        "Your plants and photos will be erased. This cannot be undone.",
        buttons=[Item("Delete", [effect("account-deleted"), *to_welcome]), Item("Cancel")],
    )
    return Page(
        "Account",
        Gap(8),
        Picture("person", color=PLUM, tall=150),
        Text("Window gardener", size=22, bold=True, align="center", id="display_name"),
        Text("gardener@example.org", muted=True, align="center", id="email"),
        Gap(12),
        Row("Edit profile", "profile", icon="edit"),
        Row("Sign out", [effect("signed-out"), *to_welcome], icon="exit"),
        Gap(12),
        Button("Delete account", confirm, style="danger"),
    )


def profile(ui: Ui) -> Page:
    return Page(
        "Edit profile",
        Heading("Shown to other gardeners"),
        TextField("Display name", value="Window gardener"),
        TextField("City"),
        Gap(12),
        Button("Done", [toast("Profile updated"), back()]),  # but nothing is stored
    )


def welcome(ui: Ui) -> Page:
    enter = [store(signed_out=False), restart("home")]
    return Page(
        None,
        Gap(48),
        Picture("leaf", tall=200),
        Text("Welcome to Sprout", size=28, bold=True, align="center"),
        Gap(12),
        TextField("Email"),
        TextField("Password", password=True),
        Button("Sign in", enter, enabled=bool(ui.text("email") and ui.text("password"))),
        Button("Continue as a guest", enter, style="text"),
    )


def settings(ui: Ui) -> Page:
    units = Dialog(
        "Units",
        Row("Metric", store(units="Metric")),
        Row("Imperial", store(units="Imperial")),
        buttons=[Item("Cancel")],
    )
    return Page(
        "Settings",
        Heading("General"),
        Row("Reminders", "reminders", subtitle="When and how we nudge you", icon="bell"),
        Row("Units", units, subtitle=ui.data.get("units", "Metric"), icon="drop"),
        Heading("Care"),
        Switch("Adjust for the season", default=True),
        Switch("Show the tip of the day", default=True),
        Switch("Holiday mode"),
    )


def reminders(ui: Ui) -> Page:
    return Page(
        "Reminders",
        Heading("Remind me about"),
        Switch("Watering", default=True),
        Switch("Feeding", default=True),
        Switch("Repotting"),
        Gap(8),
        Card(Text("Reminders arrive at 8 in the morning.", muted=True), color=BLUE),
    )


def help_centre(ui: Ui) -> Page:
    return Page(
        "Help",
        Gap(8),
        Picture("help", color=BLUE, tall=150),
        Row("Common questions", "questions", subtitle="Yellow leaves and more", icon="info"),
        Row("Plant quiz", "quiz", subtitle="How well do you know them?", icon="leaf"),
        Row("Visit our website", open_browser(), subtitle="Opens in the browser", icon="share"),
    )


def questions(ui: Ui) -> Page:
    answers = {
        "Why are the leaves yellow?": "Most often, from too much water.",
        "Can I use tap water?": "Yes, once it has stood overnight.",
        "What about winter?": "Plants rest, so water half as often.",
    }
    cards = (
        Card(Text(question, size=18, bold=True), Text(answer, muted=True))
        for question, answer in answers.items()
    )
    return Page("Common questions", Gap(10), *cards)


def quiz(ui: Ui) -> Page:
    """Show a game that is drawn on a canvas, so none of it appears in the dump."""
    answers = {"Cactus": True, "Boston fern": False, "Peace lily": False}
    return Page(
        "Plant quiz",
        Canvas(
            Gap(8),
            Picture("leaf", color=PLUM),
            Text("Which needs the least water?", size=20, bold=True, align="center"),
            Gap(12),
            *(
                Button(name, go("verdict", is_right), style="tonal")
                for name, is_right in answers.items()
            ),
        ),
    )


def verdict(ui: Ui, is_right: bool) -> Page:
    said = Text("Well done" if is_right else "Not quite", size=28, bold=True, align="center")
    return Page("Plant quiz", Canvas(Gap(120), said, Gap(24), Button("Play again", back())))


def about(ui: Ui) -> Page:
    licence = Dialog("Licence", "Sprout is part of tapwalk, and shares its MIT licence.")
    return Page(
        "About",
        Gap(8),
        Picture("leaf", tall=200),
        Text("Sprout", size=28, bold=True, align="center"),
        Text("A made-up app, for tapwalk to explore.", muted=True, align="center"),
        Gap(12),
        Button("Licence", licence, style="tonal"),
    )


SCREENS = (
    account,
    profile,
    welcome,
    settings,
    reminders,
    help_centre,
    questions,
    quiz,
    verdict,
    about,
)
