"""The sessions that this server runs. One that is open in the store is taken up when someone next asks for it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from puzzlemate.app.live_session import LiveSession
from puzzlemate.app.opening import keep_leases, open_session, session_age_s
from puzzlemate.app.unsaved import keep_unsaved, store_unsaved
from puzzlemate.assistants import Assistant, make_assistant
from puzzlemate.clock import RealClock
from puzzlemate.errors import BadInputError, ConflictError, UnavailableError
from puzzlemate.events import Event, Noted, StatusChanged
from puzzlemate.ids import new_id
from puzzlemate.pipeline import TICK_S, Session
from puzzlemate.settings import Settings
from puzzlemate.speech import SpeechModels
from puzzlemate.store import Store
from puzzlemate.store.records import SessionKind, SessionRecord
from puzzlemate.store.sessions import LEASE_S

_UNATTENDED_S = 120.0
"""With no device and no viewer for this long, a session gives up its memory and its place until it is wanted."""
_SHUTDOWN_FLUSH_S = 10.0
_FAILING_FLUSH_S = 1.0
"""Whoever stops a server does not wait long before killing it."""

_log = logging.getLogger(__name__)


class LiveSessions:
    def __init__(self, settings: Settings, store: Store, speech: SpeechModels, owner: str) -> None:
        self.running: dict[str, LiveSession] = {}
        self.on_open: list[Callable[[LiveSession], Awaitable[None]]] = []
        """Awaited for each session before any device or viewer reaches it."""
        self._settings = settings
        self._store = store
        self._speech = speech
        self._owner = owner
        self._opening = asyncio.Lock()
        self._hosts: dict[str, asyncio.Task[None]] = {}
        self._chores: list[asyncio.Task[None]] = []
        self._stopping = False

    async def start(self) -> None:
        await asyncio.to_thread(store_unsaved, self._settings.data_dir, self._store)
        await asyncio.to_thread(self._store.sessions.tidy_abandoned, self._owner)
        leases = keep_leases(self._store, lambda: list(self._hosts), self._owner)
        self._chores = [asyncio.create_task(leases), asyncio.create_task(self._tidy_after_others())]

    async def aclose(self) -> None:
        self._stopping = True
        await asyncio.gather(*self._hosts.values())
        for chore in self._chores:
            chore.cancel()

    async def create(
        self,
        puzzle_id: str,
        settings: Settings,
        name: str = "",
        kind: SessionKind = "live",
        cloud_allowed: bool = True,
    ) -> LiveSession:
        """A missing key or model is refused before anything is stored."""
        puzzle = await asyncio.to_thread(self._store.puzzles.get, puzzle_id)
        async with self._opening:
            self._require_room()
            assistant = await asyncio.to_thread(make_assistant, settings.assistant)
            add = self._store.sessions.add
            record = await asyncio.to_thread(add, name, kind, puzzle, settings, self._owner, cloud_allowed)
            return await self._open(record, settings, assistant)

    async def find(self, session_id: str) -> LiveSession | None:
        """None if it has ended, or another process runs it."""
        if (live := self.running.get(session_id)) is not None:
            return live
        await self.until_stored(session_id)
        async with self._opening:
            return self.running.get(session_id) or await self._take_up(session_id)

    async def require(self, session_id: str) -> LiveSession:
        if (live := await self.find(session_id)) is not None:
            return live
        if (await self.record(session_id)).status == "ended":
            raise ConflictError("This session has ended. Reopen it, or start a new one.")
        raise ConflictError("This session runs in another process. Control it there.")

    async def record(self, session_id: str) -> SessionRecord:
        """The stored row can lag a moment behind a session that runs here."""
        live = self.running.get(session_id)
        record = await asyncio.to_thread(self._store.sessions.get, session_id)
        if live is None:
            return record
        return record.model_copy(update={"status": live.session.status, "end_reason": live.session.reason})

    async def reopen(self, session_id: str) -> None:
        if (live := await self.find(session_id)) is None or live.session.status == "ended":
            await self.until_stored(session_id)
            record = await self.record(session_id)
            if record.kind != "live" or record.status != "ended":
                raise ConflictError("Only a live session that has ended can be reopened.")
            await self.log_while_stopped(record, StatusChanged, status="paused")
        (await self.require(session_id)).session.undo_end()

    async def add_note(self, session_id: str, text: str) -> None:
        """An empty note marks a moment. Notes can also be added once a session is over."""
        if live := await self.find(session_id):
            live.session.journal.note("note", text, by="researcher")
        elif text:
            await self.log_while_stopped(await self.record(session_id), Noted, kind="note", text=text, by="researcher")
        else:
            raise BadInputError("The note is empty. Type something to keep.")

    async def log_while_stopped(self, record: SessionRecord, make: Callable[..., Event], /, **fields: object) -> None:
        """For a session that has no journal here."""
        now_s = session_age_s(record)
        await self._store.log.save_event(record.id, new_id("e"), make(captured_s=now_s, produced_s=now_s, **fields))

    async def until_stored(self, session_id: str) -> None:
        """Waits for the last rows of a session that is closing."""
        live, host = self.running.get(session_id), self._hosts.get(session_id)
        if host and (live is None or live.session.status == "ended"):
            await asyncio.wait([host], timeout=_SHUTDOWN_FLUSH_S)
            if not host.done():
                raise UnavailableError("The session's last rows are still waiting for the database. Check it.")

    def _require_room(self) -> None:
        most = self._settings.server.max_sessions
        if len(self.running) >= most:
            raise ConflictError(f"{most} sessions are running already. Stop one, or raise server.max_sessions.")

    async def _take_up(self, session_id: str) -> LiveSession | None:
        sessions = self._store.sessions
        record = await asyncio.to_thread(sessions.get, session_id)
        if record.status == "ended" or record.kind != "live" or self._stopping:
            return None
        self._require_room()
        settings = self._settings.changed(await asyncio.to_thread(sessions.condition, session_id))
        if not await asyncio.to_thread(sessions.claim, session_id, self._owner):
            return None
        return await self._open(record, settings, await asyncio.to_thread(make_assistant, settings.assistant))

    async def _open(self, record: SessionRecord, settings: Settings, assistant: Assistant) -> LiveSession:
        clock = RealClock(session_age_s(record))
        live = LiveSession(await open_session(self._store, self._speech, record, settings, assistant, clock))
        for hook in self.on_open:
            await hook(live)
        self.running[record.id] = live
        self._hosts[record.id] = asyncio.create_task(self._host(record.id, live))
        return live

    async def _host(self, session_id: str, live: LiveSession) -> None:
        try:
            try:
                await self._tick_while_wanted(live)
            finally:
                del self.running[session_id]
                await self._put_away(live.session)
        except Exception:
            _log.exception("A session did not close cleanly", extra={"session_id": session_id})
        finally:
            del self._hosts[session_id]
            live.audience.close()
            live.closed.set()

    async def _tick_while_wanted(self, live: LiveSession) -> None:
        session = live.session
        attended_s = session.clock.now()
        while not (self._stopping or session.status == "ended" or session.clock.now() > attended_s + _UNATTENDED_S):
            session.tick()
            if live.attended:
                attended_s = session.clock.now()
            with suppress(TimeoutError):
                await asyncio.wait_for(session.ended.wait(), TICK_S)

    async def _put_away(self, session: Session) -> None:
        """Rows wait for a failing database for as long as the server lives, and then on disk."""
        journal, session_id = session.journal, session.plan.session_id
        try:
            await session.finish()
        except Exception:
            _log.exception("A session did not stop cleanly", extra={"session_id": session_id})
        while True:
            try:
                await journal.close(_FAILING_FLUSH_S if journal.failure else _SHUTDOWN_FLUSH_S)
                break
            except UnavailableError:
                if self._stopping and (rows := list(journal.unsaved.items())):
                    await asyncio.to_thread(keep_unsaved, self._settings.data_dir, session_id, rows)
                    return
        await asyncio.to_thread(self._store.sessions.release, session_id, self._owner)

    async def _tidy_after_others(self) -> None:
        while True:
            await asyncio.sleep(LEASE_S)
            with suppress(UnavailableError):
                await asyncio.to_thread(self._store.sessions.renew, list(self._hosts), self._owner)
                await asyncio.to_thread(self._store.sessions.tidy_abandoned)
