import csv
import io
import json

import pytest

from puzzlemate.cli.sql import command
from puzzlemate.errors import BadInputError
from puzzlemate.store.queries import run_query
from tests.store.rows import add_session, make_turn
from tests.support import run_cli

FOR_EVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def test_the_turns_view_gives_latencies(store):
    session = add_session(store)
    store.log.write_turn(make_turn(session.id, answer="Take it.", first_audio_s=6.25))
    sql = "SELECT session_id, answer, latency_s, wait_s, answer FROM turns WHERE query LIKE '%piece%';"
    result = run_query(store.database, sql, 30, 10)
    assert result.columns == ["session_id", "answer", "latency_s", "wait_s", "answer_2"]
    assert result.rows == [(session.id, "Take it.", 0.25, 3.25, "Take it.")]


def test_nothing_but_a_select_runs(store, tmp_path):
    session = add_session(store)
    for sql in (
        "DELETE FROM sessions",
        "SELECT 1; DELETE FROM sessions",
        "COMMIT; DELETE FROM sessions",
        "WITH gone AS (DELETE FROM sessions RETURNING id) SELECT * FROM gone",
        "CREATE TEMP TABLE t (a int)",
        "DROP VIEW turns",
        f"ATTACH '{tmp_path}/other.db' AS other",
        f"VACUUM INTO '{tmp_path}/other.db'",
        f"COPY sessions TO '{tmp_path}/other.db'",
        "PRAGMA journal_mode = DELETE",
        "SELECT load_extension('x')",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT U&\"pg_read_fil\\0065\"('PG_VERSION')",
        "SELECT set_config('statement_timeout', '0', true)",
        "",
    ):
        with pytest.raises(BadInputError):
            run_query(store.database, sql, 30, 10)
    assert store.sessions.get(session.id) == session
    assert not (tmp_path / "other.db").exists()


def test_a_query_cannot_run_for_ever(store):
    with pytest.raises(BadInputError, match="stopped after"):
        run_query(store.database, FOR_EVER, 0.2, 10)
    result = run_query(store.database, FOR_EVER.replace("count(*)", "i"), 30, 3)
    assert (result.rows, result.cut) == ([(1,), (2,), (3,)], True)


def test_the_command_keeps_text_as_text(store, capsys):
    answer = '=HYPERLINK("x"), [red]\x1b[2J'
    store.log.write_turn(make_turn(add_session(store).id, answer=answer))
    sql = "SELECT answer, -1 AS n, model FROM turns"

    def printed(output):
        command(sql, output)
        return capsys.readouterr().out

    assert json.loads(printed("json")) == [{"answer": answer, "n": -1, "model": None}]
    rows = list(csv.reader(io.StringIO(printed("csv"))))
    assert rows == [["answer", "n", "model"], [f"'{answer}", "-1", ""]]
    assert "[red] [2J" in printed("table")


def test_a_mistake_exits_2_with_one_line():
    done = run_cli("sql", "SELECT nothing FROM turns", "--format", "CSV")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "nothing" in done.stderr
