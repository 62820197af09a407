"""A grocer's. TAPWALK_BUGS switches on the bugs that shop.toml lists."""

import os

from tapwalk_plugins.phone.kit import (
    Action,
    App,
    Button,
    Dialog,
    Fab,
    IconButton,
    Item,
    List,
    Page,
    Row,
    Switch,
    Tabs,
    Text,
    TextField,
    Ui,
    ask,
    back,
    crash,
    go,
    remember,
    stay,
    store,
    toast,
)

GOODS = {"Oat milk": 2.1, "Rye bread": 3.4, "Green tea": 4.0}
app = App(
    "org.example.shop",
    "Grocer",
    data={"basket": {}, "addresses": [], "reviews": []},
    permissions=("CAMERA",),
)


def has(bug: str) -> bool:
    return not {"all", bug}.isdisjoint(os.environ.get("TAPWALK_BUGS", "").split(","))


def price(ui: Ui, amount: float) -> str:
    currency = ui.data.get("currency", "Euro")
    return f"{'undefined' if has('yen') and currency == 'Yen' else round(amount, 2)} {currency}"


@app.screen
def shelves(ui: Ui) -> Page:
    rows = [Row(name, go("product", name), subtitle="In stock", id="product") for name in GOODS]
    offers = [Text("This week", size=20), Button("Show offers", "offers")]
    return Page(
        "Grocer",
        Tabs({"Shelves": List(rows), "Deals": offers}),
        actions=[IconButton("calendar", "Basket", "basket")],
        menu=[
            Item("Addresses", "addresses"),
            Item("Scan a code", "scanner"),
            Item("Profile", "profile"),
            Item("Settings", "settings"),
        ],
    )


@app.screen
def product(ui: Ui, name: str) -> Page:
    def add() -> Action:
        typed = ui.text("quantity")
        if not typed.isdecimal() or not 0 < int(typed) < 100:
            is_fatal = has("quantity-parse") and not typed.lstrip("-").isdecimal()
            return (
                crash("java.lang.NumberFormatException: bad quantity")
                if is_fatal
                else toast("Enter 1 to 99")
            )
        ui.data["basket"][name] = int(typed)
        return toast("It is in your basket")

    kept = ui.page if has("size-rotation") else ui.data
    sizes = (Row(size, lambda size=size: kept.update(size=size)) for size in ("Small", "Large"))
    return Page(
        "Product",
        Text(name, size=24, id="name"),
        Text(price(ui, GOODS[name]), id="price"),
        Row(
            "Pack",
            Dialog("Pack size", *sizes, buttons=[Item("Cancel")]),
            subtitle=kept.get("size", "Usual"),
        ),
        Row("Reviews", go("reviews", name)),
        TextField("Quantity", value="1"),
        Button("Add to basket", add),
        on_enter=remember(product=name),
    )


@app.screen
def reviews(ui: Ui, name: str) -> Page:
    def write() -> Action:
        if has("review-kill") and "product" not in ui.memory:
            return crash("kotlin.UninitializedPropertyAccessException: lateinit product")
        return "review"

    rows = [Row(text[:40], subtitle="You", id="review") for text in ui.data["reviews"]]
    return Page(
        "Reviews",
        List(rows) if rows else Text("No reviews yet"),
        overlay=Fab("edit", "Write", write),
    )


@app.screen
def review(ui: Ui) -> Page:
    def save() -> Action:
        text = ui.text("your_comment")
        if has("review-emoji") and not text.isascii():
            return crash("java.nio.charset.MalformedInputException: Input length = 1")
        return (
            [lambda: ui.data["reviews"].append(text), back()]
            if text.strip()
            else toast("Write something")
        )

    return Page("New review", TextField("Your comment"), Button("Save", save, on_double_tap=stay()))


@app.screen
def basket(ui: Ui) -> Page:
    lines = ui.data["basket"]

    def split() -> Action:
        if has("split-basket") and lines:
            return crash("java.lang.IndexOutOfBoundsException: Index 1 out of bounds")
        return toast("Split in two")

    rows = [Text(f"{count} x {name}") for name, count in lines.items()]
    return Page("Basket", *rows or [Text("Your basket is empty")], Button("Split the list", split))


@app.screen
def offers(ui: Ui) -> Page:
    if has("offers-landscape") and ui.landscape:
        return Page(None)

    def refresh() -> Action:
        if ui.online:
            return toast("No new offers")
        return (
            crash("java.net.UnknownHostException: api.example.org")
            if has("refresh-offline")
            else toast("Something went wrong.")
        )

    return Page(
        "Offers",
        Text("Two teas for the price of one"),
        Button("Refresh", refresh),
        Button("Terms", "terms", style="text"),
    )


@app.screen
def terms(ui: Ui) -> Page:
    is_trap = has("terms-trap")
    return Page(
        "Terms",
        Text("One offer for each household."),
        up=not is_trap,
        on_back=stay() if is_trap else None,
    )


@app.screen
def addresses(ui: Ui) -> Page:
    kept = ui.memory.setdefault("addresses", []) if has("address-memory") else ui.data["addresses"]
    rows = [
        Row(each["label"][:30], go("address", each), subtitle=each["street"][:30], id="address")
        for each in kept
    ]
    return Page(
        "Addresses",
        List(rows) if rows else Text("No addresses yet"),
        overlay=Fab("add", "Add an address", "new_address"),
    )


@app.screen
def new_address(ui: Ui) -> Page:
    def save() -> Action:
        kept = (
            ui.memory.setdefault("addresses", []) if has("address-memory") else ui.data["addresses"]
        )
        if not (ui.text("label").strip() and ui.text("street").strip()):
            return Dialog("Not complete", "Fill in both fields.")
        kept.append({"label": ui.text("label"), "street": ui.text("street")})
        return back()

    return Page(
        "New address",
        TextField("Label"),
        TextField("Street"),
        Button("Save", save, on_double_tap=stay()),
    )


@app.screen
def address(ui: Ui, shown: dict[str, str]) -> Page:
    too_long = crash("java.lang.StringIndexOutOfBoundsException: label")
    is_fatal = has("address-long") and len(shown["label"]) > 255
    return Page(
        "Address",
        Text(shown["label"][:60], size=22),
        Text(shown["street"][:60]),
        on_enter=too_long if is_fatal else None,
    )


@app.screen
def scanner(ui: Ui) -> Page:
    return Page(
        "Scan a code",
        Text("Point the camera at a code."),
        Button("Open camera", ask("CAMERA", "viewfinder", toast("No access"))),
    )


@app.screen
def viewfinder(ui: Ui) -> Page:
    def light() -> Action:
        if ui.granted("CAMERA"):
            return toast("Light on")
        return crash("java.lang.SecurityException: camera") if has("camera-revoked") else back()

    return Page("Viewfinder", Button("Light", light))


@app.screen
def profile(ui: Ui) -> Page:
    def save() -> Action:
        if not has("profile-city"):
            ui.data["city"] = ui.text("city")
        return [store(nickname=ui.text("nickname")), toast("Profile saved"), back()]

    return Page(
        "Profile",
        TextField("Nickname", value=ui.data.get("nickname", "Shopper")),
        TextField("City", value=ui.data.get("city", "")),
        Button("Save", save, on_double_tap=stay()),
    )


@app.screen
def settings(ui: Ui) -> Page:
    choices = (Row(name, store(currency=name)) for name in ("Euro", "Pound", "Yen"))
    is_fatal = has("settings-dark") and ui.dark_mode
    if is_fatal:
        raise LookupError("no colour for night")
    return Page(
        "Settings",
        Row(
            "Currency",
            Dialog("Currency", *choices, buttons=[Item("Cancel")]),
            subtitle=ui.data.get("currency", "Euro"),
        ),
        Switch("Weekly offers", default=True),
    )
