"""One ZIP file of the whole data folder, which is always laid out as a SQLite data folder is."""

import os
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from puzzlemate.app.local_server import server_is_running
from puzzlemate.app.study.consent import apply_ledger
from puzzlemate.errors import BadInputError, ConflictError, NotFoundError, UnavailableError
from puzzlemate.settings import Settings
from puzzlemate.settings.service import StoreSettings
from puzzlemate.store import Store
from puzzlemate.store.copying import copy_revocations, copy_rows, is_damaged
from puzzlemate.store.ledger import BACKUPS_FILE, LEDGER_FOLDER, Ledger, beside, read_entries

_DATABASE, _MEDIA = "puzzlemate.db", "media"
_SCRATCH = ".scratch-"
_ABANDONED_S = 24 * 3600
_NOT_COPIED = (_DATABASE, _SCRATCH, "server.json", BACKUPS_FILE)


def back_up(settings: Settings, archive: Path) -> None:
    """Safe while sessions run: the rows are of one moment, and their files were written before them."""
    if archive.resolve().is_relative_to(settings.data_dir.resolve()):
        raise BadInputError(f"{archive} is inside the data folder. Give a place outside it, best on another disk.")
    if archive.exists():
        raise ConflictError(f"{archive} exists. Give a new file's name.")
    partial = archive.with_name(f".{archive.name}.partial")
    try:
        with Store.open(settings) as store, _scratch(settings) as copy:
            with Store.open(copy) as copied:
                copy_rows(store.database, copied.database)
            archive.parent.mkdir(parents=True, exist_ok=True)
            partial.touch(mode=0o600)
            _pack(partial, copy.data_dir / _DATABASE, store, settings.data_dir)
        partial.replace(archive)
        Ledger(settings.data_dir).note_backup(archive)
    except OSError as error:
        raise UnavailableError(f"Cannot write {archive}: {error.strerror}. Check the disk and its space.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def restore(settings: Settings, archive: Path, replace: bool) -> int:
    """Returns how many withdrawals and changes of consent, made since the backup, were carried out on it first."""
    if server_is_running(settings):
        raise ConflictError("A server is running on this data folder. Stop it, then restore.")
    if not replace and _holds_data(settings):
        raise ConflictError(f"{settings.data_dir} holds data. Back it up, then add --replace to overwrite it.")
    with _scratch(settings) as copy:
        _unpack(archive, copy.data_dir)
        ledger = Ledger(settings.data_dir)
        ledger.add([*read_entries(beside(archive)), *read_entries(copy.data_dir / LEDGER_FOLDER)])
        Ledger(copy.data_dir).add(ledger.entries())
        with Store.open(copy) as restored, _open_to_overwrite(settings) as store:
            applied = apply_ledger(restored, copy.data_dir)
            _take_over(restored, store)
            _replace_files(copy.data_dir, settings.data_dir)
            apply_ledger(store, settings.data_dir, again=True)  # benchmark runs name their sets by the final path
        ledger.note_backup(archive)
    return applied


def _open_to_overwrite(settings: Settings) -> Store:
    """A damaged SQLite file, the usual reason to restore, is replaced whole."""
    if settings.store.database_url is None and is_damaged(settings.data_dir / _DATABASE):
        for file in settings.data_dir.glob(f"{_DATABASE}*"):
            file.unlink()
    return Store.open(settings)


@contextmanager
def _scratch(settings: Settings) -> Iterator[Settings]:
    """Inside the data folder, so that participants' data does not pass through a shared temporary one."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    for other in settings.data_dir.glob(f"{_SCRATCH}*"):
        if time.time() - other.stat().st_mtime > _ABANDONED_S:
            shutil.rmtree(other, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=settings.data_dir) as folder:
        yield settings.model_copy(update={"data_dir": Path(folder), "store": StoreSettings()})


def _holds_data(settings: Settings) -> bool:
    if is_damaged(settings.data_dir / _DATABASE) or any((settings.data_dir / "bench").glob("*/*")):
        return True
    with Store.open(settings) as store:
        return bool(store.sessions.newest(1)) or any(store.participants.of_study(one.id) for one in store.studies.all())


def _other_files(data_dir: Path) -> Iterator[Path]:
    for top in data_dir.iterdir():
        if top.name != _MEDIA and not top.name.startswith(_NOT_COPIED):
            yield from (path for path in (top, *top.rglob("*")) if path.is_file())


def _pack(path: Path, database: Path, store: Store, data_dir: Path) -> None:
    with path.open("wb") as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.write(database, _DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            for key in store.media.keys(""):
                with suppress(NotFoundError):  # a file that was being written, or one withdrawn meanwhile
                    archive.writestr(f"{_MEDIA}/{key}", store.media.read(key))
            for other in _other_files(data_dir):
                with suppress(FileNotFoundError):
                    archive.write(other, other.relative_to(data_dir).as_posix())
        file.flush()
        os.fsync(file.fileno())


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            archive.getinfo(_DATABASE)
            if sum(member.file_size for member in archive.infolist()) * 2 > shutil.disk_usage(folder).free:
                raise UnavailableError(f"Restoring {path} needs twice its unpacked size free. Free some space.")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError) as error:
        raise BadInputError(f"{path} is not a whole PuzzleMate backup. Nothing was changed; try another.") from error
    except OSError as error:
        raise BadInputError(f"Cannot restore {path}: {error.strerror}. Nothing was changed; check the path.") from error


def _take_over(restored: Store, store: Store) -> None:
    """New files, then the rows, then away with the old files: at no moment does a row name a missing file."""
    keys = set(restored.media.keys())
    for key in keys:
        store.media.write(key, restored.media.read(key))
    copy_revocations(store.database, restored.database)
    copy_rows(restored.database, store.database)
    for key in set(store.media.keys()) - keys:
        if key.startswith(("sessions/", "puzzles/")):
            store.media.remove(key)


def _replace_files(source: Path, data_dir: Path) -> None:
    shutil.rmtree(data_dir / "bench", ignore_errors=True)
    for path in list(_other_files(source)):
        target = data_dir / path.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target).chmod(0o600)
