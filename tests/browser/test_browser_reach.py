"""Reaching all of a site in few actions, by what its server hears."""

import re
from collections import Counter
from uuid import uuid4

import pytest

from tapwalk import api
from tests.browser.small_sites import explored, serving
from tests.harness import Explored, flow_file, settings_with

ONE_PASS = "explore.second_pass=false"


def site(pages, heard):
    """Serve each page whose address is in `pages`, and note every request."""

    def answer(path, form):
        heard.append(path)
        return pages.get(path, f"<h1>{path[1:]}</h1>")

    return answer


def taps(folder):
    return Counter(each.label for each in Explored(folder).actions if each.verb == "tap")


def test_a_sidebars_menus_are_opened_once_and_every_entry_is_followed(tmp_path):
    heard = []
    menus = {"Pages": ("tree", "drafts"), "Reports": ("locked", "aging")}
    one_at_a_time = "document.querySelectorAll('nav div').forEach(m => m.hidden = m != nextSibling)"
    folded = "".join(
        f'<button onclick="{one_at_a_time}">{name}</button><div hidden>'
        + " ".join(f"<a href=/{entry}>{entry}</a>" for entry in entries)
        + "</div>"
        for name, entries in menus.items()
    )

    def answer(path, form):
        heard.append(path)
        return f"<nav><a href=/images>images</a>{folded}</nav><h1>{path[1:] or 'home'}</h1>"

    report = explored(answer, tmp_path)
    assert set(heard) == {"/", "/images", "/tree", "/drafts", "/locked", "/aging"}
    tried = Counter(each.label for each in report.items.values() if each.result)
    assert tried["Pages"] == tried["Reports"] == 1 and report.run.outcome == "complete"


def test_independent_tab_bars_add_and_do_not_multiply(tmp_path):
    def bar(*names):
        tabs = (
            f"<button role=tab aria-selected={str(name == names[0]).lower()} onclick='"
            "for (const tab of parentNode.children) tab.ariaSelected = tab == this;"
            f"parentNode.nextSibling.textContent = textContent'>{name}</button>"
            for name in names
        )
        return f"<section><div role=tablist>{''.join(tabs)}</div><p role=tabpanel>Start</section>"

    bars = bar("Open", "Due", "Late", "Mine") + bar("Chart", "Table", "Map", "Log")
    report = explored(lambda *_: f"<h1>Desk</h1>{bars}", tmp_path)
    assert {"Due", "Late", "Mine", "Table", "Map", "Log"} <= taps(tmp_path).keys()
    assert len(report.screens) == 7 and report.actions <= 14


def test_records_are_one_screen_and_pages_with_other_headings_are_not(tmp_path):
    records = {
        **{f"/ticket{n}": f"Ticket {n}" for n in (1, 2)},
        **{f"/wiki/{name}": name.replace("_", " ") for name in ("Green_Tea", "Black_Coffee")},
    }
    views = {"/?view=find": "Find tickets", "/?view=new": "Another ticket"}

    def answer(path, form):
        if path in records:
            box = f"<button id=b{uuid4().hex}>Pin</button>"
            return f"<h1>{records[path]}</h1><a href=#notes>Notes</a>{box}<h2 id=notes>Notes</h2>"
        links = (f"<p><a href={to}>{name}</a>" for to, name in (records | views).items())
        return f"<h1>{views.get(path, 'Start')}</h1>{''.join(links) * (path == '/')}"

    report = explored(answer, tmp_path)
    assert report.run.outcome == "complete"
    assert sorted(report.screen_names.values()) == [
        *("Another ticket", "Find tickets", "Green Tea", "Start", "Ticket 1")
    ]


def test_controls_and_pages_that_only_look_alike_are_all_reached(tmp_path):
    heard = []
    links = {"/admin/users#top": "Users", "/admin/taxes#top": "Taxes"}
    links |= {"/sales?year=a": "Sales 2023", "/sales?year=b": "Sales 2024"}
    menu = "".join(f"<a href={to}>{name}</a> " for to, name in links.items())
    hovered = "<div><a href=/about>About</a><p><a href=/team>Team</a></div>"
    style = "<style>nav p { display: none } nav div:hover p { display: block }</style>"

    def answer(path, form):
        heard.append(path)
        details = f"<aside><button onclick=\"location = '{path}/more'\">Details</button></aside>"
        own = f"<h1>{path.rpartition('/')[2]}</h1>{details * (f'{path}#top' in links)}"
        return f"{style}<nav>{menu}{hovered}</nav>{own}"

    report = explored(answer, tmp_path, ONE_PASS)
    assert {"/admin/users/more", "/admin/taxes/more", "/sales?year=b", "/team"} <= set(heard)
    assert {"users", "taxes"} <= set(report.screen_names.values())


def test_a_button_that_every_page_has_for_itself_is_tried_on_each(tmp_path):
    heard, names = [], ("ash", "elm", "fir", "oak")
    menu = " ".join(f"<a href=/{name}>{name}</a>" for name in names)
    button = """<button onclick="fetch('/ping' + location.pathname)">Refresh</button>"""
    pages = {f"/{name}": f"<nav>{menu}</nav><h1>{name}</h1>{button}" for name in ("", *names)}
    explored(site(pages, heard), tmp_path)
    assert {f"/ping/{name}" for name in names} <= set(heard)


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [
        ("[A-Z]{2,5}", "Key must be 2 to 5 uppercase letters"),
        ("[a-z0-9-]+", "Key can only contain lowercase letters, numbers and hyphens"),
        ("nothing fits", "Key is not valid"),
    ],
)
def test_a_form_that_comes_back_empty_is_corrected_or_reported(tmp_path, pattern, complaint):
    taken = []

    def answer(path, form):
        is_whole = form and all(map(form.get, ("size", "colour", "area")))
        if is_whole and re.fullmatch(pattern, form["key"]):
            taken.append(form)
            return "<h1>Thanks</h1>"
        radios = "".join(
            f"<input type=radio name={name} aria-label={name}-{n}>"
            for name in ("size", "colour")
            for n in "ab"
        )
        return f"""<h1>New project</h1><p role=alert>{complaint * bool(form)}</p><form method=post>
            <input name=key placeholder=Key>{radios}
            <select name=area><option value="">Area<option>North</select><button>Create</button>"""

    report = explored(answer, tmp_path, ONE_PASS)
    can_be_met = pattern != "nothing fits"
    assert bool(taken) == bool(report.data.made) == can_be_met
    assert list(report.refused_forms.values()) == [complaint] * (not can_be_met)


def test_a_form_is_filled_by_itself_with_its_choices_and_corrected_until_it_is_taken(tmp_path):
    posts = []

    def answer(path, form):
        if path != "/":
            return "<h1>Thanks</h1>"
        posts.extend(filter(None, [form]))
        if form and all(form.get(n) for n in ("kind", "size")) and len(form["locker"]) == 7:
            return 303, "/thanks"
        complaint = "<p>The locker must be 7 digits.</p>" * bool(form)
        return f"""<form method=post action=/news><input name=topic placeholder=Topic></form>
            <h1>New order form</h1>{complaint}<form method=post>
            <input name=locker placeholder=Locker>
            <select name=kind aria-label=Kind><option value="">- choose -<option>Tea</select>
            <label><input type=radio name=size value=S>Small</label>
            <label><input type=radio name=size value=L>Large</label>
            <button>Save</button></form>
            <form method=post action=/ onsubmit="lastChild.innerText = 'Error: the desk is closed';
            return false"><input name=who placeholder=Who><button>Apply</button><p></p></form>"""

    values = ['inputs.values.size="Large"', 'inputs.values.colour="Red"']
    report = explored(answer, tmp_path, ONE_PASS, *values)
    assert [(each["kind"], each["size"]) for each in posts[:2]] == [("Tea", "L")] * 2
    assert posts[1]["locker"].isdigit() and "Thanks" in report.screen_names.values()
    summary = report.summary()
    assert [(each["label"], each["why"]) for each in summary["refused_forms"]] == [
        ("Apply", "Error: the desk is closed")
    ]
    assert summary["unmatched_values"] == ["colour"]
    assert "was never accepted" in (tmp_path / "report.html").read_text()


def test_a_rich_editor_a_picker_and_a_file_are_filled_in_one_visit(tmp_path):
    posts = []

    def answer(path, form):
        posts.extend(filter(None, [form]))
        return "<h1>Thanks</h1>" if form else """<h1>New story</h1>
            <form method=post onsubmit="story.value = editor.innerText">
            <div id=editor contenteditable role=textbox aria-label=Story style="height:40px"></div>
            <input type=hidden name=story>
            <input name=city placeholder=City readonly onclick="cities.showModal()">
            <label>Photo <input type=file name=photo></label><button>Save</button></form>
            <dialog id=cities><ul><li><button onclick="document.forms[0].city.value = 'Oslo';
            cities.close()">Oslo</button></ul></dialog>"""  # fmt: skip

    explored(answer, tmp_path, ONE_PASS)
    assert posts[0]["city"] == "Oslo" and posts[0]["story"] and posts[0]["photo"]


def test_a_search_is_for_a_word_that_the_site_has_shown(tmp_path):
    heard = []
    rows = "".join(
        f"<li><a href=/item/{n}>{name}</a> <i>new</i>" for n, name in enumerate(["Kettle", "Mug"])
    )
    box = "<form action=/find><input type=search name=q placeholder=Search></form>"
    explored(site({"/": f"<h1>Stock</h1>{box}<ul>{rows}</ul>"}, heard), tmp_path, ONE_PASS)
    assert "/find?q=Kettle" in heard


POINTER_PAGE = """<style>.menu a { display: none } .menu:hover a { display: block }</style>
    <h1>Board</h1><div class=menu style="width:200px">Extras<a href=/hidden>Hidden</a></div>
    <input type=range aria-label=Volume value=10 onchange="fetch('/slid?' + (value > 90))">
    <p draggable=true style="width:200px">Card</p>
    <div ondragover="return false" ondrop="fetch('/dropped')" style="height:80px">Later</div>"""


@pytest.mark.long
def test_a_hover_menu_a_slider_and_a_card_are_worked_in_exploring_and_in_a_flow(tmp_path):
    heard = []
    steps = [("hover", "Extras"), ("drag", "Volume"), ("drag", "Card"), ("hover", "Extras")]
    steps = [{"do": do, "on": on} for do, on in [*steps, ("tap", "Hidden")]]
    with serving(site({"/": POINTER_PAGE}, heard)) as url:
        api.explore(url, out=tmp_path / "run", settings=settings_with(ONE_PASS))
        assert {"/hidden", "/slid?true", "/dropped"} <= set(heard)
        heard.clear()
        flow = flow_file(tmp_path, {"do": "launch"}, *steps, version=1, app=url)
        api.play(flow, out=tmp_path / "play", settings=settings_with())
    assert heard[-3:] == ["/slid?true", "/dropped", "/hidden"]


@pytest.mark.parametrize("zone", ["Trash", "Drop here to delete"])
def test_nothing_is_dragged_onto_a_bin(tmp_path, zone):
    heard = []
    report = explored(site({"/": POINTER_PAGE.replace("Later", zone)}, heard), tmp_path, ONE_PASS)
    (card,) = (each for each in report.items.values() if each.label == "Card")
    assert "/dropped" not in heard and "deleting" in card.reason


def test_cards_stay_in_their_columns_a_photo_is_kept_and_a_slider_is_put_back(tmp_path):
    heard = []
    column = """<div ondragover="return false" ondrop="fetch('/moved')" style="height:60px">"""
    page = f"""<h1>Mine</h1>{column}<p draggable=true>Fix the roof</div>{column}Done</div>
        <label>Photo <input type=file onchange="fetch('/replaced')"></label>
        <div role=slider aria-label=Heat aria-valuenow=30 style="width:200px;height:20px"
        onmouseup="fetch('/heat/' + (this.ariaValueNow = Math.round(event.offsetX / 2)))"></div>"""
    explored(site({"/": page}, heard), tmp_path, ONE_PASS)
    assert [path for path in heard if path != "/"] == ["/heat/99", "/heat/30"]


def test_an_existing_record_is_saved_as_it_is_and_not_sent_on(tmp_path):
    pressed = []

    def answer(path, form):
        pressed.extend([form["do"]] if form else [])
        names = ("Save", "Preview", "Hand in for approval")
        buttons = "".join(f"<button name=do value='{name}'>{name}</button>" for name in names)
        return f"<h1>Edit</h1><form method=post><input name=title value='Spring fair'>{buttons}"

    explored(answer, tmp_path, ONE_PASS)
    assert set(pressed) == {"Save", "Preview"}
