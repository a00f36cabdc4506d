"""Session rows, and the leases that say which process runs each open session."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, func, insert, or_, select, update

from puzzlemate.errors import NotFoundError
from puzzlemate.ids import new_id
from puzzlemate.settings import Settings
from puzzlemate.store.database import Database
from puzzlemate.store.outages import log_outages, log_returns
from puzzlemate.store.records import PuzzleRecord, SessionKind, SessionRecord
from puzzlemate.store.tables import puzzles, sessions, turn_records

LEASE_S = 20.0
"""A process that has not renewed a lease for this long is taken for dead."""
CONDITION_SECTIONS = {"listening", "frames", "assistant", "pipeline", "speech"}
"""The settings that shape what a wearer experiences, kept with each session."""

_TURN_COUNT = select(func.count()).where(turn_records.c.session_id == sessions.c.id).scalar_subquery()
_RECORDS = select(sessions, puzzles.c.name.label("puzzle_name"), _TURN_COUNT.label("turn_count")).join(puzzles)


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, name: str, kind: SessionKind, puzzle: PuzzleRecord, settings: Settings, owner: str, cloud_allowed: bool
    ) -> SessionRecord:
        session_id, assistant = new_id("s"), settings.assistant
        row = insert(sessions).values(
            id=session_id,
            name=name,
            kind=kind,
            status="ready",
            puzzle_id=puzzle.id,
            grid=str(puzzle.grid) if puzzle.grid else None,
            assistant=assistant.name,
            model=None if assistant.name == "local" else assistant.model,
            cloud_allowed=cloud_allowed,
            settings=_condition(settings),
            version=version("puzzlemate"),
            created_at=datetime.now(UTC),
            **_lease(owner),
        )
        with self._database.writing() as connection:
            connection.execute(row)
        return self.get(session_id)

    def get(self, session_id: str) -> SessionRecord:
        with self._database.reading() as connection:
            row = connection.execute(_RECORDS.where(sessions.c.id == session_id)).mappings().first()
        if row is None:
            raise NotFoundError(f"There is no session {session_id}. Choose one from the list.")
        return SessionRecord.model_validate(row)

    def newest(self, limit: int, offset: int = 0, only_open: bool = False) -> list[SessionRecord]:
        query = _RECORDS.where(sessions.c.status != "ended") if only_open else _RECORDS
        query = query.order_by(sessions.c.created_at.desc()).limit(limit).offset(offset)
        with self._database.reading() as connection:
            return [SessionRecord.model_validate(row) for row in connection.execute(query).mappings()]

    def condition(self, session_id: str) -> dict[str, Any]:
        with self._database.reading() as connection:
            return dict(connection.scalars(select(sessions.c.settings).where(sessions.c.id == session_id)).one())

    def claim(self, session_id: str, owner: str) -> bool:
        """For a process about to run the session. False while another holds its lease."""
        this = sessions.c.id == session_id
        with self._database.writing() as connection:
            log_outages(connection, this & _free_for(owner), LEASE_S)
            won = connection.execute(update(sessions).where(this, _free_for(owner)).values(_lease(owner))).rowcount
            if won:
                _mark_unfinished_turns(connection, this)
                log_returns(connection, this)
        return bool(won)

    def renew(self, session_ids: Collection[str], owner: str) -> None:
        """Also regains a lease that lapsed while the database was down, unless another process has taken it."""
        these = sessions.c.id.in_(session_ids)
        with self._database.writing() as connection:
            log_returns(connection, these & sessions.c.owner.is_(None))
            connection.execute(update(sessions).where(these, _free_for(owner)).values(_lease(owner)))

    def release(self, session_id: str, owner: str) -> None:
        held = (sessions.c.id == session_id) & (sessions.c.owner == owner)
        with self._database.writing() as connection:
            log_outages(connection, held)
            connection.execute(update(sessions).where(held).values(owner=None, lease_until=None))

    def tidy_abandoned(self, dead_owner: str | None = None) -> None:
        """Marks what dead processes left half done. Live sessions stay open; replays and demos cannot go on."""
        abandoned = _free_for(dead_owner) & or_(sessions.c.owner.is_not(None), _cannot_go_on())
        with self._database.writing() as connection:
            _mark_unfinished_turns(connection, abandoned)
            log_outages(connection, abandoned, LEASE_S)
            ending = {"status": "ended", "end_reason": "interrupted", "ended_at": datetime.now(UTC)}
            connection.execute(update(sessions).where(abandoned, _cannot_go_on()).values(ending))
            connection.execute(update(sessions).where(abandoned).values(owner=None, lease_until=None))


def _condition(settings: Settings) -> dict[str, Any]:
    condition = settings.model_dump(mode="json", include=CONDITION_SECTIONS)
    if any(mark in (settings.assistant.base_url or "") for mark in "@?"):  # it may hold a key, and analysts read this
        del condition["assistant"]["base_url"]
    return condition


def _lease(owner: str) -> dict[str, Any]:
    return {"owner": owner, "lease_until": datetime.now(UTC) + timedelta(seconds=LEASE_S)}


def _free_for(owner: str | None) -> ColumnElement[bool]:
    return or_(sessions.c.owner.is_(None), sessions.c.owner == owner, sessions.c.lease_until < datetime.now(UTC))


def _cannot_go_on() -> ColumnElement[bool]:
    return (sessions.c.kind != "live") & (sessions.c.status != "ended")


def _mark_unfinished_turns(connection: Connection, which: ColumnElement[bool]) -> None:
    """An answer that was whole keeps its status; whether it was heard is unknown either way."""
    turns = turn_records.c
    connection.execute(
        update(turn_records)
        .where(turns.session_id.in_(select(sessions.c.id).where(which)), turns.playback == "pending")
        .values(playback="unconfirmed", status=case((turns.status == "pending", "interrupted"), else_=turns.status))
    )
