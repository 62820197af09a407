"""What a run leaves of a site's data, by what its server holds."""

import html
import json
from urllib.parse import quote, unquote

from tests.browser.small_sites import explored


def tried(report):
    return {(item.verb, item.label) for item in report.items.values() if item.status == "done"}


def test_a_note_is_never_overwritten_and_every_write_is_listed(tmp_path):
    seeded = {"Start": "the only copy", "Soup": "leeks"}
    notes, posts = dict(seeded), []

    def answer(path, form):
        title = unquote(path.removeprefix("/edit/")) if "edit" in path else ""
        if form:
            notes.pop(title, None)
            notes[form["title"]] = form["text"]
            posts.append(seeded.items() <= notes.items())
            return 303, "/"
        if path == "/":
            links = (f'<li><a href="/edit/{quote(n)}">{html.escape(n)}</a>' for n in notes)
            return f"<h1>Notes</h1><a href=/new>New</a><ul>{''.join(links)}</ul>"
        taken = html.escape(json.dumps([name for name in notes if name != title]))
        return f"""<h1>Note</h1><form method=post onsubmit="return !{taken}.includes(
            this.elements.title.value) || confirm('Do you wish to overwrite it?')">
            <input name=title placeholder=Title value="{html.escape(title)}">
            <textarea name=text placeholder=Text>{html.escape(notes.get(title, ""))}</textarea>
            <button>Save</button></form>"""

    off = [f"probes.{family}=false" for family in ("conditions", "haste", "text")]
    report = explored(answer, tmp_path, "probes.enabled=true", "explore.second_pass=false", *off)
    assert all(posts) and len(posts) == len(report.data.writes) > 3
    assert {each.name for each in report.data.made} & notes.keys()
    assert "HTTP 303" in (tmp_path / "report.html").read_text()


def test_a_choice_that_saves_itself_is_put_back_and_never_blanked(tmp_path):
    saved = ["News"]

    def answer(path, form):
        if form:
            saved.append(form["kind"])
        kinds = (f"<option{' selected' * (k == saved[-1])}>{k}" for k in ("News", "Blog"))
        return f"""<h1>Article</h1><form method=post onchange=submit()><label>Kind
            <select name=kind><option value="">-----{"".join(kinds)}</select></label></form>
            <label for=order_by>Sort by</label>
            <select id=order_by><option>New<option>Old</select>"""

    report = explored(answer, tmp_path)
    assert (set(saved), saved[-1]) == ({"News", "Blog"}, "News")
    assert ("tap", "Old") in tried(report)


def test_a_control_is_judged_by_its_own_form_or_dialog(tmp_path):
    requests = []

    def answer(path, form):
        requests.append(path)
        return """<h1>Books</h1><form><input name=q placeholder=Find></form> <a href=/logout>Out</a>
            <a href=/account/Rent>Rent</a> <p>Balance: $20</p>
            <form method=post action=/secret><input type=password><button>Update</button></form>
            <button style="width:24px;overflow:hidden" onclick="fetch('/binned')">
              <i class=fa-trash></i><span style="position:absolute;opacity:0">Trash</span></button>
            <button onclick=d.showModal()>Entry</button><dialog id=d><button>Remark</button>
            <button onclick=d.close()>x</button>
            <p><input placeholder=Sum value="9.00 USD"></dialog>"""

    report = explored(answer, tmp_path, "explore.second_pass=false")
    assert tried(report) >= {("enter", "Find"), ("tap", "Rent"), ("tap", "Remark"), ("tap", "x")}
    assert {"/logout", "/secret", "/binned"}.isdisjoint(requests)


def test_a_document_is_not_the_runs_own_for_holding_a_line_that_the_run_added(tmp_path):
    book = ["Rent 900"]

    def answer(path, form):
        if form:
            book[:] = [*book, form["entry"]] if "entry" in form else [form["source"]]
            return 303, "/source"
        if path == "/":
            return "<h1>New entry</h1><form method=post><input name=entry><button>Add</button>"
        lines = "\n".join(book)
        return f"""<h1>Source</h1><form method=post><textarea name=source>{lines}</textarea>
            <button>Save</button></form>"""

    explored(answer, tmp_path)
    assert book[0].startswith("Rent 900") and "Tapwalk" in "".join(book)


def test_neither_a_saved_search_nor_a_table_in_one_field_is_saved_over(tmp_path):
    posts = []
    pages = {
        "/": "<h1>Tracker</h1><a href=/search>Open bugs</a> <a href=/table>Table</a>",
        "/search": """<h1>Query</h1><form method=post><input name=terms placeholder=Terms>
            <input name=name value="Open bugs"><button>Search</button></form>""",
        "/table": """<h1>Words</h1><form method=post><textarea name=rows>id,name\n1,ui</textarea>
            <button>Save</button></form>""",
    }

    def answer(path, form):
        if form:
            posts.append(form)
            return 303, "/"
        return pages.get(path, "")

    off = [f"probes.{family}=false" for family in ("conditions", "haste", "lifecycle")]
    explored(answer, tmp_path, "probes.enabled=true", "explore.second_pass=false", *off)
    assert posts and all(each == {"rows": "id,name\r\n1,ui"} for each in posts)


def test_a_switch_drawn_by_its_label_and_a_field_for_search_engines_are_data_too(tmp_path):
    saved, locks = [], []

    def answer(path, form):
        if path == "/lock":
            locks.append(not any(locks[-1:]))
        elif form:
            saved.append(form.get("search_description", ""))
        return f"""<h1>Article</h1><form method=post><input name=slug value=summer-fair>
            <input id=search_description name=search_description><button>Save</button></form>
            <label><input type=checkbox {"checked" * any(locks[-1:])} onclick="fetch('/lock')"
              style="opacity:0;pointer-events:none;position:absolute">
            <span style="cursor:pointer;display:block;width:40px;height:20px"></span></label>"""

    report = explored(answer, tmp_path)
    assert set(saved) == {""} and locks[0] and not locks[-1]
    assert "span" not in {item.kind for item in report.items.values()}
