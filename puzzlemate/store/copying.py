"""Copies every row from one database to another, whichever kinds they are."""

from sqlalchemy import delete, func, insert, select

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
                writing.execute(insert(table), batch)
        if not target.file:
            counter = func.pg_get_serial_sequence("events", "sequence")
            writing.execute(select(func.setval(counter, func.coalesce(func.max(tables.events.c.sequence), 1))))
    target.forget_old_pages()
