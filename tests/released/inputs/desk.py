"""A site whose pages the first release grouped otherwise than later ones do."""

TICKETS = {"/ticket1": "Lamp flickers", "/ticket2": "Door sticks"}
VIEWS = {"/views?show=1": "Find", "/views?show=2": "News"}
LINKS = {**TICKETS, **VIEWS, "/about": "About"}


def answer(path, form):
    if path == "/":
        return "<h1>Desk</h1>" + "".join(f"<p><a href={to}>{LINKS[to]}</a>" for to in LINKS)
    if path in TICKETS:
        return f"<h1>{TICKETS[path]}</h1><a href=/history>History</a>"
    if path == "/about":
        return "<h1>About</h1><a href=/team>Team</a>"
    return f"<h1>{LINKS.get(path, path[1:])}</h1>"
