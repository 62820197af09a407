"""The schema of run.db. Migrations are only ever appended, so that every older run still opens."""

from sqlite_utils import Database, Migrations

migrations = Migrations("run")


@migrations()
def create_tables(db: Database) -> None:
    for statement in _FIRST_SCHEMA.split(";"):
        db.execute(statement)


_FIRST_SCHEMA = """
create table run (
    id integer primary key, app text not null, app_version text not null,
    started_at real not null, settings text not null, outcome text not null, why text not null,
    seconds real not null, stale integer not null, outages integer not null
);
create table devices (
    id integer primary key, address text not null, model text not null, system text not null,
    build text not null, bookmark text not null, trail text not null, strategy text not null
);
create table screens (
    id text primary key, family text not null, name text not null, activity text not null,
    is_popup integer not null, depth integer not null, alike_depth integer not null,
    found_at integer not null, back_strays integer not null, ignores_back integer not null
);
create table views (
    id text primary key, screen text not null, state text not null, keys text not null
);
create table edges (
    source text not null, key text not null, target text not null, count integer not null,
    via text not null, detour integer not null, misses integer not null,
    primary key (source, key, target)
);
create table items (
    id text primary key, screen text not null, key text not null, verb text not null,
    label text not null, kind text not null, stable_id text not null, score integer not null,
    rank integer not null, number integer not null, series text not null,
    commits integer not null, is_late integer not null, state text not null, rules text not null,
    status text not null, reason text not null, hold text, tries integer not null,
    stumbles integer not null, action integer not null, result text, led_to text not null,
    showed_more integer not null
);
create table actions (
    id integer primary key, device integer not null, at real not null, purpose text not null,
    verb text not null, label text not null, screen text not null, key text not null,
    item text not null, dump text not null, node integer, x integer, y integer,
    text text not null, is_fallback integer not null, result text not null, led_to text not null,
    note text not null
);
create index actions_in_flight on actions (id) where result = 'in flight';
create table dumps (id text primary key, screen text not null, packed blob not null);
create index dumps_by_screen on dumps (screen);
create table findings (
    id text primary key, kind text not null, error text not null, trace text not null,
    screen text not null, steps text not null, actions text not null
)
"""
