"""An analyst's own SQL. It cannot write, attach, reach files or run for ever."""

import re
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from sqlalchemy import text

from puzzlemate.errors import BadInputError, TooLargeError
from puzzlemate.store.database import Database
from puzzlemate.store.sqlite_file import SqliteFile

MAX_QUERY_CHARS = 20_000
_MAX_VALUE_BYTES = 10_000_000
_MAX_RESULT_CHARS = 300_000_000
_READ_ONLY = "Only one SELECT statement can be run here: the log is read-only."
_SQLITE_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_SQLITE_PRAGMAS = {"table_info", "table_xinfo", "table_list", "index_list", "foreign_key_list"}
_FUNCTIONS_WITH_EFFECTS = text(
    "SELECT proname FROM pg_proc WHERE provolatile = 'v' AND proname = ANY(:words) "
    "AND proname NOT IN ('random', 'clock_timestamp', 'system', 'bernoulli')"
)


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    """Unique: a repeated name gets a number."""
    rows: list[Sequence[Any]]
    cut: bool
    """Whether there were more than were asked for."""


def run_query(database: Database, sql: str, timeout_s: float, max_rows: int) -> Rows:
    sql = sql.removeprefix("\N{BYTE ORDER MARK}").strip()
    if not sql or "\0" in sql:
        raise BadInputError("Give a query, such as: SELECT query, answer FROM turns")
    if len(sql) > MAX_QUERY_CHARS:
        raise TooLargeError(f"The query is over {MAX_QUERY_CHARS} characters. Shorten it.")
    if database.file:
        return _on_sqlite(database.file, sql, timeout_s, max_rows)
    return _on_postgres(database, sql, timeout_s, max_rows)


def _on_sqlite(file: SqliteFile, sql: str, timeout_s: float, max_rows: int) -> Rows:
    deadline = time.monotonic() + timeout_s
    file.restore_if_gone()
    with closing(file.connect("ro")) as connection:
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.set_authorizer(_authorise)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 1_000)
        try:
            cursor = connection.execute(sql)
            return _collect([column[0] for column in cursor.description or ()], cursor, max_rows)
        except (sqlite3.Error, UnicodeError) as error:
            if time.monotonic() > deadline:
                raise _too_slow(timeout_s) from error
            refused = re.search("authoriz|readonly|one statement|cannot modify", str(error))
            raise BadInputError(_READ_ONLY) if refused else _mistake(error) from error


def _authorise(action: int, first: str | None, *_: str | None) -> int:
    # Opening json_each and its kin announces an update of sqlite_master, which a read-only file cannot undergo.
    allowed = action in _SQLITE_READS or (action, first) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    allowed |= action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _SQLITE_PRAGMAS
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _on_postgres(database: Database, sql: str, timeout_s: float, max_rows: int) -> Rows:
    import psycopg

    with database.reading() as connection:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {max(1, round(timeout_s * 1000))}")
        # Such functions can read files and end other connections even here. U& could spell their names in code.
        effect = connection.scalar(_FUNCTIONS_WITH_EFFECTS, {"words": re.findall(r"\w+", sql.lower())})
        if effect or re.search(r'u&"', sql, re.IGNORECASE):
            raise BadInputError(f"{effect or 'U&'} cannot be used here: the log is read-only.")
        driver: Any = connection.connection.driver_connection
        try:
            # A named cursor takes exactly one SELECT, and one FETCH puts all its work under the time limit.
            with driver.cursor("analyst") as cursor:
                cursor.execute(sql)
                return _collect(
                    [column.name for column in cursor.description], cursor.fetchmany(max_rows + 1), max_rows
                )
        except psycopg.errors.QueryCanceled as error:
            raise _too_slow(timeout_s) from error
        except (psycopg.Error, UnicodeError) as error:
            reads = re.match(r"[\s(]*(select|with|values|table|--|/\*)", sql, re.IGNORECASE)
            refused = not reads or re.search("read-only|multiple commands|data-modifying", str(error))
            raise BadInputError(_READ_ONLY) if refused else _mistake(error) from error


def _collect(names: list[str], found: Iterable[Sequence[Any]], max_rows: int) -> Rows:
    columns = [name if (nth := names[:at].count(name)) == 0 else f"{name}_{nth + 1}" for at, name in enumerate(names)]
    rows: list[Sequence[Any]] = []
    size = 0
    for row in found:
        if len(rows) == max_rows:
            return Rows(columns, rows, cut=True)
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        if size > _MAX_RESULT_CHARS:
            raise TooLargeError(f"The result is over {_MAX_RESULT_CHARS // 10**6} MB. Select fewer rows or columns.")
        rows.append(row)
    return Rows(columns, rows, cut=False)


def _too_slow(timeout_s: float) -> BadInputError:
    return BadInputError(f"The query was stopped after {timeout_s:g} s. Narrow it with WHERE or LIMIT.")


def _mistake(error: Exception) -> BadInputError:
    return BadInputError(f"The query failed: {str(error).splitlines()[0]}. The tables are listed in docs/data.md.")
