"""The schema of run.db. Migrations are only ever appended, so that every older run still opens."""

from sqlite_utils import Database, Migrations

migrations = Migrations("run")


@migrations()
def create_tables(db: Database) -> None:
    _run(db, _FIRST_SCHEMA)


@migrations()
def add_flows(db: Database) -> None:
    _run(db, _FLOWS)


@migrations()
def add_links(db: Database) -> None:
    db.execute("alter table items add link text not null default ''")


@migrations()
def add_logs_and_login_times(db: Database) -> None:
    db.execute("alter table findings add log text not null default ''")
    db.execute("alter table logins add times text not null default '[]'")
    db.execute("alter table play add failed_logins integer not null default 0")


@migrations()
def add_flaws_and_dumps_of_views(db: Database) -> None:
    db.execute("alter table views add dump text not null default ''")
    db.execute(
        "update views set dump = first.dump from (select view, dump, min(id) from actions "
        "where dump != '' group by view) as first where first.view = views.id"
    )
    db.execute(
        "create table flaws (id text primary key, screen text not null, checker text not null, "
        "message text not null, bounds text not null)"
    )


@migrations()
def add_probes_and_oracles(db: Database) -> None:
    _run(db, _PROBES)
    # A run that was stored without probes resumes without them.
    db.execute(
        """update run set settings = json_patch(settings, '{"probes": {"enabled": false}}')"""
    )


@migrations()
def add_changes(db: Database) -> None:
    _run(db, _CHANGES)


@migrations()
def add_shared_parts_and_refusals(db: Database) -> None:
    _run(db, _PARTS)


@migrations()
def add_activities_and_variants(db: Database) -> None:
    db.execute("alter table run add activities text not null default '[]'")
    db.execute("alter table findings add variants text not null default '[]'")


@migrations()
def add_handlers_and_setups(db: Database) -> None:
    _run(db, _HANDLERS_AND_SETUPS)


@migrations()
def add_frames(db: Database) -> None:
    db.execute("alter table findings add frames text not null default '[]'")
    db.execute("create index actions_by_view on actions (view, key)")
    db.execute("create index views_by_screen on views (screen)")


@migrations()
def add_indexes_by_screen(db: Database) -> None:
    _run(db, _INDEXES)


@migrations()
def add_index_of_actions_by_screen(db: Database) -> None:
    db.execute("create index actions_by_screen on actions (screen)")


def _run(db: Database, script: str) -> None:
    for statement in script.split(";"):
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

_FLOWS = """
alter table actions add view text not null default '';
alter table actions add step text not null default '{}';
alter table findings add flow text not null default '';
alter table findings add reproduced integer;
alter table findings add replay text not null default '';
update findings set steps = (
    select json_group_array(sentence) from (
        select -1 as place, 'Launch ' || app as sentence from run
        union all
        select step.key, printf('On %s, %s "%s"', screens.name, items.verb, items.label)
        from json_each(findings.steps) as step
        join items on items.id = step.value join screens on screens.id = items.screen
        order by place
    )
);
create table logins (
    id text primary key, step text not null, passes integer not null, refusals integer not null,
    in_doubt integer not null, why text not null, passed_on text not null, failed_on text not null,
    together integer not null, is_barred integer not null
);
create table play (
    id integer primary key, flow text not null, csv text not null, encoding text not null,
    fingerprint text not null, columns text not null, total integer not null,
    is_barred integer not null
);
create table rows (
    id integer primary key, line integer not null, verdict text not null, step integer,
    message text not null, picture text not null, seconds real not null, cells text not null
);
create table steps (
    row integer not null, number integer not null, what text not null, verdict text not null,
    note text not null, seconds real not null, inputs integer not null, clicks integer,
    timed_out integer, primary key (row, number)
)
"""

_PROBES = """
create table probes (
    id text primary key, family text not null, script text not null, screen text not null,
    label text not null, number integer not null, key text not null, value text not null,
    status text not null, reason text not null, stumbles integer not null
);
alter table actions add probe text not null default '';
alter table actions add needs text not null default '[]';
alter table actions add address text not null default '';
alter table items add changes_text integer not null default 0;
alter table items add form integer not null default 0;
alter table items add address text not null default '';
alter table screens add address text not null default '';
alter table devices add has_changed_settings integer not null default 0;
alter table findings add shown_on text not null default '';
alter table findings add oracle text not null default '';
alter table findings add aliases text not null default '[]';
alter table findings add kin text not null default '';
alter table findings add odd_input text not null default '';
alter table findings add proof text not null default '[]';
alter table findings add on_fresh_data integer;
alter table findings add is_shrunk integer not null default 1
"""

_CHANGES = """
alter table items add destroys integer not null default 0;
create table changes (
    id text primary key, device integer not null, screen text not null, activity text not null,
    address text not null, thing text not null, key text not null, label text not null,
    before text not null, after text not null, action integer not null,
    is_of_form integer not null, is_of_name integer not null, is_reversible integer not null,
    is_saved integer not null, is_put_back integer not null, tries integer not null
);
create table creations (
    id text primary key, screen text not null, key text not null, name text not null
);
create table writes (
    id text primary key, action integer not null, method text not null, path text not null,
    status integer not null
)
"""

_PARTS = """
alter table screens add former_ids text not null default '[]';
alter table views add address text not null default '';
alter table items add part text not null default '';
alter table items add region text not null default '';
alter table items add effect text not null default '';
alter table items add refusal text not null default '';
alter table run add matched_values text not null default '[]';
update run set matched_values = (
    select json_group_array(key) from json_each(settings, '$.inputs.values')
)
"""

_HANDLERS_AND_SETUPS = """
create table handlers (
    id text primary key, step text not null, plays integer not null, why text not null,
    given_up_on text not null
);
create table setups (id text primary key, passed_on text not null, why text not null);
create table stages (
    id text primary key, setup text not null, outline text not null, screen text not null,
    led_to text not null, paths text not null, step text not null, objection text not null,
    has_secret integer not null, misses integer not null
)
"""

_INDEXES = """
create index items_by_screen on items (screen);
create index items_by_label on items (label);
create index items_by_link on items (link) where link != '';
create index items_by_part on items (part) where part != '';
create index items_by_status on items (status, state);
create index items_of_tabs on items (region) where region = 'tab bar';
create index edges_leading_on on edges (target) where target != source;
create index probes_by_screen on probes (screen);
create index actions_of_probes on actions (id) where probe != '';
create index actions_that_type on actions (id) where verb = 'type'
"""
