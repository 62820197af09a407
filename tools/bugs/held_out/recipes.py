"""Larder, a recipe box with a meal planner. TAPWALK_BUGS switches on the bugs in recipes.toml."""

import os
import re
from functools import partial
from typing import Any

from tapwalk_plugins.phone import kit
from tapwalk_plugins.phone.kit import Action, Button, Item, Page, Row, Text, TextField, Ui, go

BUGS = {name.strip() for name in os.environ.get("TAPWALK_BUGS", "").split(",")}
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
FIELDS = ("name", "servings", "ingredients", "method")
STARTERS = [
    ("Pancakes", "4", "200 g flour, 300 ml milk, 2 eggs", "Whisk. Rest the batter. Fry thinly."),
    ("Lentil soup", "6", "400 g lentils, 1 onion, pinch of salt", "Soften the onion. Simmer."),
    ("Nan's apple cake", "8", "250 g flour, 3 apples, 150 g sugar", "Mix. Bake for an hour."),
]
FEATURED = ("Shakshuka", "2", "4 eggs, 400 g tomatoes", "Stew the tomatoes. Add the eggs.")

app = kit.App(
    "org.example.larder",
    "Larder",
    color="#b5532a",
    data={
        "recipes": [dict(zip(FIELDS, each, strict=True)) for each in STARTERS],
        "meals": [],
        "shopping": [],
    },
)


def bug(name: str) -> bool:
    return "all" in BUGS or name in BUGS


def submit(label: str, action: Action, again: Action = None) -> Button:
    return Button(label, action, on_double_tap=again or kit.stay())


def refuse(ui: Ui, reason: str) -> None:
    ui.page["problem"] = reason


def problem(ui: Ui) -> Text | None:
    return Text(ui.page["problem"], color="#b3261e") if ui.page.get("problem") else None


def is_count(text: str, least: int = 1) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,2}", text)) and int(text) >= least


def preferences(ui: Ui) -> dict[str, Any]:
    return ui.memory if bug("week-start-forgotten") else ui.data


def ingredients(ui: Ui, dish: dict[str, Any]) -> list[str]:
    factor = int(dish.get("scaled", dish["servings"])) / int(dish["servings"])
    lines = []
    for line in filter(None, map(str.strip, dish["ingredients"].split(","))):
        if found := re.fullmatch(r"([0-9]{1,5}) (.+)", line):
            amount, rest = int(found[1]) * factor, found[2]
            if ui.data.get("us_measures") and rest.startswith("g "):
                amount, rest = amount / 28.35, "oz " + rest[2:]
            line = f"{round(amount, 1):g} {rest}"
        lines.append(line)
    return lines


@app.screen
def recipes(ui: Ui) -> Page:
    rows = [
        Row(dish["name"], go("recipe", number), subtitle=f"Serves {dish['servings']}")
        for number, dish in enumerate(ui.data["recipes"])
    ]
    drawer = kit.Drawer(
        Item("Meal plan", "plan", icon="calendar"),
        Item("Shopping list", "shopping", icon="check"),
        Item("Recipe of the day", "featured", icon="star"),
        Item("Settings", "settings", icon="settings"),
        Item("Help", "advice", icon="help"),
        title="Larder",
    )
    return Page(
        "Recipes",
        kit.List([*rows, kit.Gap(96)]),
        drawer=drawer,
        actions=[kit.IconButton("search", "Search", "search")],
        overlay=kit.Fab("add", "New recipe", go("editor", None)),
    )


@app.screen
def recipe(ui: Ui, number: int) -> Page:
    dish = ui.data["recipes"][number]

    def shop() -> Action:
        lines = ingredients(ui, dish)
        unmeasured = any(not line[0].isdigit() for line in lines)
        if bug("us-measures-pinch") and ui.data.get("us_measures") and unmeasured:
            return kit.crash("java.util.NoSuchElementException: Key PINCH is missing in the map.")
        ui.data["shopping"] += [line for line in lines if line not in ui.data["shopping"]]
        return kit.toast("Added to the shopping list")

    return Page(
        "Recipe",
        kit.Heading(dish["name"]),
        kit.Picture("camera", "Photo of the dish", tall=96) if dish.get("photo") else None,
        Text(f"Serves {dish.get('scaled', dish['servings'])}"),
        kit.Across(
            Button("Scale", [lambda: ui.page.update(listener=True), go("scale", number)]),
            submit("Cook", go("cooking", number)),
        ),
        submit("Add to shopping list", shop),
        *map(Text, ingredients(ui, dish)),
        Text(dish["method"] or "No method yet", muted=True),
        actions=[kit.IconButton("edit", "Edit", go("editor", number))],
    )


@app.screen
def scale(ui: Ui, number: int) -> kit.Dialog:
    dish = ui.data["recipes"][number]

    def apply() -> Action:
        if bug("scale-after-rotation") and "listener" not in ui.page:
            return kit.crash("java.lang.NullPointerException: ScaleDialog.listener is null")
        if not is_count(people := ui.text("people").strip()):
            return kit.toast("Enter a number of people from 1 to 99")
        dish["scaled"] = str(int(people))
        return None

    field = TextField("People", value=dish.get("scaled", dish["servings"]))
    return kit.Dialog("Scale recipe", field, buttons=[Item("Apply", apply), Item("Cancel")])


@app.screen
def editor(ui: Ui, number: int | None) -> Page:
    dish = {} if number is None else ui.data["recipes"][number]

    def save() -> Action:
        typed = {key: ui.text(key).strip() for key in FIELDS}
        if not 0 < len(typed["name"]) <= 60:
            return partial(refuse, ui, "Enter a name of up to 60 characters")
        if any(each["name"] == typed["name"] and each is not dish for each in ui.data["recipes"]):
            return partial(refuse, ui, "You already have a recipe of that name")
        if not is_count(typed["servings"], least=0 if bug("zero-servings") else 1):
            return partial(refuse, ui, "Servings must be a whole number from 1 to 99")
        if int(typed["servings"]) == 0:
            return kit.crash("java.lang.ArithmeticException: divide by zero")
        if ui.data.get("new_photo"):
            if bug("photo-on-new-recipe") and number is None:
                return kit.crash("java.io.FileNotFoundException: photos/-1/cover.jpg: ENOENT")
            dish["photo"] = ui.data["new_photo"]
        dish.update(typed)
        dish.pop("scaled", None)
        if number is None:
            ui.data["recipes"].append(dish)
        return [kit.back(), kit.toast("Recipe saved")]

    return Page(
        "New recipe" if number is None else "Edit recipe",
        problem(ui),
        TextField("Name", value=dish.get("name", "")),
        TextField("Servings", value=dish.get("servings", "2")),
        TextField("Ingredients", value=dish.get("ingredients", "")),
        TextField("Method", value=dish.get("method", ""), saved=not bug("method-lost")),
        kit.Across(
            Button("Add photo", kit.pick_photo(lambda name: kit.store(new_photo=name))),
            submit("Save", save),
        ),
        Text("Photo attached", muted=True) if ui.data.get("new_photo") else None,
        on_enter=kit.store(new_photo=None),
    )


@app.screen
def cooking(ui: Ui, number: int) -> Page:
    method = ui.data["recipes"][number]["method"]
    steps = [step.strip() for step in method.split(".") if step.strip()] or ["Cook to taste"]
    place = min(ui.data.get("step", 0), len(steps) - 1)

    def move(by: int) -> Action:
        if bug("cooking-after-kill") and "session" not in ui.memory:
            return kit.crash(
                "kotlin.UninitializedPropertyAccessException: "
                "lateinit property session has not been initialized"
            )
        return kit.store(step=place + by)

    return Page(
        "Cooking",
        kit.Heading(f"Step {place + 1} of {len(steps)}"),
        Text(steps[place], size=22),
        kit.Across(
            Button("Previous step", partial(move, -1), enabled=place > 0),
            Button("Next step", partial(move, 1), enabled=place < len(steps) - 1),
        ),
        submit("Finish", kit.back()),
        on_enter=[kit.store(step=0), kit.remember(session=number)],
    )


@app.screen
def search(ui: Ui) -> Page:
    def find() -> Action:
        query = ui.text("query").strip()
        if bug("search-is-a-pattern"):
            try:
                re.compile(query)
            except re.error:
                return kit.crash("java.util.regex.PatternSyntaxException: Syntax error in regexp")
        return kit.store(query=query.lower())

    rows = [
        Row(dish["name"], go("recipe", number))
        for number, dish in enumerate(ui.data["recipes"])
        if ui.data.get("query", "") in f"{dish['name']} {dish['ingredients']}".lower()
    ]
    return Page(
        "Search",
        TextField("Name or ingredient", key="query", on_submit=find),
        Button("Find", find),
        *(rows or [Text("No recipes match", muted=True)]),
        on_enter=kit.store(query=""),
    )


@app.screen
def plan(ui: Ui) -> Page:
    days = [DAYS[-1], *DAYS[:-1]] if preferences(ui).get("sunday_first") else DAYS
    rows = []
    for meal in sorted(ui.data["meals"], key=lambda meal: days.index(meal["day"])):
        name = ui.data["recipes"][meal["recipe"]]["name"]
        if bug("renamed-recipe-in-plan") and name != meal["name"]:
            name = "null"
        detail = " - ".join(filter(None, [meal["day"], meal["note"]]))
        rows.append(Row(name, go("recipe", meal["recipe"]), subtitle=detail))
    return Page(
        "Meal plan",
        kit.Heading(f"Week from {days[0]}"),
        Text(f"Meals planned: {len(rows)}", muted=True),
        submit("Plan a meal", "planner"),
        *rows,
    )


@app.screen
def planner(ui: Ui) -> Page:
    names = [dish["name"] for dish in ui.data["recipes"]]

    def add() -> None:
        name, day, note = ui.text("dish"), ui.text("day"), ui.text("note").strip()
        ui.data["meals"].append(
            {"recipe": names.index(name), "name": name, "day": day, "note": note}
        )

    return Page(
        "New meal",
        kit.Dropdown("Dish", names),
        kit.Dropdown("Day", DAYS),
        TextField("Note"),
        submit("Add to plan", [add, kit.back()], add if bug("meal-planned-twice") else None),
    )


@app.screen
def shopping(ui: Ui) -> Page:
    items = ui.data["shopping"]
    key = f"item_{len(items)}"  # A new key empties the field after each item.

    def add() -> None:
        text = ui.text(key).strip()
        if not 0 < len(text) <= 80:
            refuse(ui, "Enter an item of up to 80 characters")
        elif text in items:
            refuse(ui, "That is already on the list")
        else:
            refuse(ui, "")
            items.append(text)

    def label(text: str) -> str:
        return re.sub(r"</?[a-zA-Z][^>]*>", "", text) if bug("item-read-as-html") else text

    boxes = [
        kit.Checkbox(label(text), key=f"got_{place}", id="got") for place, text in enumerate(items)
    ]
    return Page(
        "Shopping list",
        TextField("Item", key=key, id="item", on_submit=add),
        submit("Add item", add),
        problem(ui),
        *(boxes or [Text("Nothing on the list", muted=True)]),
    )


@app.screen
def featured(ui: Ui) -> Page:
    def arrive() -> Action:
        if ui.online:
            return kit.store(featured="ready")
        return None if bug("featured-offline") else kit.store(featured="offline")

    def keep() -> Action:
        if any(dish["name"] == FEATURED[0] for dish in ui.data["recipes"]):
            return kit.toast("Already in your recipes")
        ui.data["recipes"].append(dict(zip(FIELDS, FEATURED, strict=True)))
        return kit.toast("Recipe saved")

    load = [kit.store(featured="loading"), kit.after(1, arrive)]
    state = ui.data.get("featured", "loading")
    bodies: dict[str, list[kit.Widget]] = {
        "loading": [kit.Spinner()],
        "offline": [Text("You are offline. Connect and try again."), Button("Try again", load)],
        "ready": [kit.Heading(FEATURED[0]), Text(FEATURED[2]), submit("Keep this recipe", keep)],
    }
    resume = load if state == "loading" else None
    return Page("Recipe of the day", *bodies[state], on_enter=load, on_resume=resume)


@app.screen
def settings(ui: Ui) -> Page:
    sunday = bool(preferences(ui).get("sunday_first"))
    return Page(
        "Settings",
        kit.Switch("US measures"),
        kit.Switch(
            "Week starts on Sunday",
            lambda: preferences(ui).update(sunday_first=not sunday),
            checked=sunday,
        ),
        kit.Switch("Keep the screen on while cooking", default=True),
    )


@app.screen
def advice(ui: Ui) -> Page:
    return Page(
        "Help",
        kit.Heading("When a bake fails"),
        Text("If your cake sank, something went wrong in the oven. The usual error is low heat."),
        kit.Heading("Writing ingredients"),
        Text("Put a comma between ingredients and the amount first, so that they can be scaled."),
    )
