"""The schema of queue.db. Migrations are only ever appended, so that an older queue still opens."""

from sqlite_utils import Database, Migrations

migrations = Migrations("queue")


@migrations()
def create_jobs(db: Database) -> None:
    db.execute(
        "create table jobs (id integer primary key autoincrement, ended_at real, job text not null)"
    )
    db.execute("create index jobs_by_end on jobs (ended_at)")
