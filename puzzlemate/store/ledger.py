"""Withdrawals and changes of consent, kept outside the database so that no older copy of it can undo them.

Each is a small file in the data folder's `ledger`, and again in a folder beside every backup.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from puzzlemate.errors import BadInputError, UnavailableError
from puzzlemate.files import write_durably
from puzzlemate.protocol import Message
from puzzlemate.store.study_records import ConsentRecord, Withdrawal

LEDGER_FOLDER = "ledger"
BACKUPS_FILE = "backups.json"
_BESIDE_BACKUPS = "puzzlemate-ledger"


class LedgerEntry(Message):
    participant_id: Annotated[str, Field(pattern=r"^u_\w+$")]
    session_ids: list[str]
    change: Withdrawal | ConsentRecord

    @property
    def file_name(self) -> str:
        if isinstance(self.change, Withdrawal):
            return f"{self.participant_id}-withdrawal.json"
        return f"{self.participant_id}-consent-{self.change.given_at:%Y%m%dT%H%M%S%f}.json"


class Ledger:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / LEDGER_FOLDER
        self._backups_file = data_dir / BACKUPS_FILE

    def entries(self) -> list[LedgerEntry]:
        """A participant's changes of consent come in their order, and a withdrawal after them."""
        return read_entries(self._folder)

    def add(self, entries: Iterable[LedgerEntry]) -> None:
        try:
            _write(self._folder, entries)
        except OSError as error:
            raise UnavailableError(f"Cannot write in {self._folder}: {error.strerror}. Free some space.") from error
        for backup in self.backups():
            if backup.is_file():
                with suppress(OSError):  # a backup's disk may be read-only; the copy here still holds
                    _write(beside(backup), self.entries())

    def backups(self) -> list[Path]:
        try:
            return [Path(path) for path in json.loads(self._backups_file.read_bytes())]
        except (FileNotFoundError, ValueError):
            return []

    def note_backup(self, backup: Path) -> None:
        known = dict.fromkeys(map(str, (*self.backups(), backup.resolve())))
        write_durably(self._backups_file, json.dumps(list(known)).encode())


def beside(backup: Path) -> Path:
    return backup.parent / _BESIDE_BACKUPS


def read_entries(folder: Path) -> list[LedgerEntry]:
    entries = []
    for path in sorted(folder.glob("u_*.json")):
        try:
            entries.append(LedgerEntry.model_validate_json(path.read_bytes()))
        except (OSError, ValidationError) as error:
            raise BadInputError(f"{path} is damaged. Copy it from another ledger folder.") from error
    return entries


def _write(folder: Path, entries: Iterable[LedgerEntry]) -> None:
    for entry in entries:
        if not (folder / entry.file_name).exists():
            write_durably(folder / entry.file_name, entry.model_dump_json().encode())
