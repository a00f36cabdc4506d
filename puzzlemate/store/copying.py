"""Copies every row from one database to another, whichever kinds they are."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import delete, func, insert, select, update

from puzzlemate.store import study_tables, tables
from puzzlemate.store.database import Database

_BATCH_ROWS = 2_000


def copy_rows(source: Database, target: Database) -> None:
    """One moment of the source replaces all that the target held, in one transaction."""
    parents_first = study_tables.studies.metadata.sorted_tables
    with source.snapshot() as reading, target.writing() as writing:
        for table in reversed(parents_first):
            writing.execute(delete(table))
        for table in parents_first:
            rows = reading.execute(select(table), execution_options={"yield_per": _BATCH_ROWS})
            for batch in rows.mappings().partitions():
                writing.execute(insert(table), [dict(row) for row in batch])
        if not target.file:
            counter = func.pg_get_serial_sequence("events", "sequence")
            writing.execute(select(func.setval(counter, func.coalesce(func.max(tables.events.c.sequence), 1))))
    target.forget_old_pages()


def copy_revocations(source: Database, target: Database) -> None:
    """So that an older copy cannot bring a revoked link back."""
    links = tables.links
    with source.reading() as reading, target.writing() as writing:
        for link in reading.execute(select(links).where(links.c.revoked_at.is_not(None))):
            writing.execute(update(links).filter_by(id=link.id).values(revoked_at=link.revoked_at))


def is_damaged(sqlite_file: Path) -> bool:
    """One that is missing, locked or out of reach is not."""
    try:
        with closing(sqlite3.connect(f"{sqlite_file.as_uri()}?mode=rw", uri=True)) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
