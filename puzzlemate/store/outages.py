"""Stretches in which a running session had no server. Each is logged as a pause, so no trial's timer counts it.

The session's row stays `running`, which is how the next server knows to go on.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, insert, select

from puzzlemate.events import StatusChanged
from puzzlemate.ids import new_id
from puzzlemate.store.log import event_row
from puzzlemate.store.tables import events, sessions


def log_outages(connection: Connection, which: ColumnElement[bool], lease_s: float | None = None) -> None:
    """Call it before the leases are given up. It begins now, or with `lease_s`, at the holder's last sign of life."""
    for session in connection.execute(_running(which & sessions.c.owner.is_not(None))).all():
        alive_at = datetime.now(UTC) if lease_s is None else session.lease_until - timedelta(seconds=lease_s)
        last_event_s = connection.scalar(select(func.max(events.c.produced_s)).filter_by(session_id=session.id))
        at_s = max((alive_at - session.created_at).total_seconds(), last_event_s or 0)
        _log(connection, session.id, StatusChanged(captured_s=at_s, produced_s=at_s, status="paused", reason="outage"))


def log_returns(connection: Connection, which: ColumnElement[bool]) -> None:
    for session in connection.execute(_running(which)).all():
        at_s = (datetime.now(UTC) - session.created_at).total_seconds()
        _log(connection, session.id, StatusChanged(captured_s=at_s, produced_s=at_s, status="running"))


def _running(which: ColumnElement[bool]) -> Select[Any]:
    columns = select(sessions.c.id, sessions.c.created_at, sessions.c.lease_until)
    return columns.where(which, sessions.c.kind == "live", sessions.c.status == "running").with_for_update()


def _log(connection: Connection, session_id: str, event: StatusChanged) -> None:
    connection.execute(insert(events).values(event_row(session_id, new_id("e"), event)))
