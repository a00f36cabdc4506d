import shutil
import zipfile

import pytest
from sqlalchemy import select

from puzzlemate.app.study import sharing, visits
from puzzlemate.app.study.backup import back_up, restore
from puzzlemate.app.study.consent import apply_ledger, require_benchmark_consent, withdraw
from puzzlemate.bench.library import Library
from puzzlemate.bench.seven.dataset import ItemSet
from puzzlemate.errors import BadInputError, ConflictError
from puzzlemate.events import Noted
from puzzlemate.media import Frame
from puzzlemate.settings import load_settings
from puzzlemate.settings.service import StoreSettings
from puzzlemate.store import Store
from puzzlemate.store.tables import metadata
from tests.bench.support import small_set
from tests.study.support import JPEG, add_participant, add_study, add_trial, give_consent

SECRET = "zanzibar"
NOTE = Noted(captured_s=1, produced_s=1, kind="note", text=SECRET)


def two_participants(store):
    """The first has said SECRET everywhere that it can be stored."""
    add_study(store)
    leaving, staying = add_participant(store), add_participant(store)
    (turn,) = add_trial(store, leaving, 1, query=SECRET, tlx=10)
    store.log.write_event(turn.session_id, "e_1", NOTE)
    store.annotations.correct(turn.id, SECRET, "researcher")
    store.codings.save(turn.id, "Ada", ["clutter"])
    store.participants.change(leaving, interview=SECRET)
    store.recordings.save_question(turn.session_id, turn.id, SECRET.encode())
    store.recordings.save_sound(turn.session_id, 0, SECRET.encode())
    store.recordings.save_frame(turn.session_id, Frame(JPEG, 0))
    sharing.participant_path(store, "secret", leaving)
    return store.participants.get(leaving), turn, add_trial(store, staying, 1)[0]


def all_rows(store):
    with store.database.reading() as connection:
        return {table.name: sorted(map(repr, connection.execute(select(table)))) for table in metadata.sorted_tables}


def assert_gone(store, data_dir, participant, turn):
    rows = all_rows(store)
    assert len(rows.pop("withdrawals")) == 1
    assert not any(mark in repr(rows) for mark in (SECRET, participant.id, turn.id, turn.session_id))
    assert not store.media.keys(f"sessions/{turn.session_id}")
    assert not [path for path in data_dir.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_withdrawal_leaves_only_the_pseudonym(store, stored_settings):
    leaving, turn, kept = two_participants(store)
    assert withdraw(store, stored_settings.data_dir, leaving).sessions == 1
    assert_gone(store, stored_settings.data_dir, leaving, turn)
    assert store.log.frame(kept.id, 0).jpeg == JPEG
    replacement = visits.enrol(store, "small", "participant")
    assert (replacement.pseudonym, replacement.slot) == ("P03", leaving.slot)


def test_a_frozen_set_that_held_their_picture_gets_a_new_version(sqlite, tmp_path):
    leaving, turn, kept = two_participants(sqlite)
    data_dir = load_settings().data_dir
    folder, sessions = tmp_path / "set", [turn.session_id, kept.session_id]
    small_set(folder, count=2, tasks=[5], cameras=["aria"], session_id=lambda number: sessions[number])
    Library(data_dir).note("sets", folder)
    assert withdraw(sqlite, data_dir, leaving).benchmark_items == 1
    data = ItemSet(folder)
    assert ([item.session_id for item in data.items()], len(data.info.versions)) == ([kept.session_id], 2)


def test_a_backup_restores_every_row_and_file_into_either_database(store, stored_settings, tmp_path):
    _, turn, _ = two_participants(store)
    (stored_settings.data_dir / "token").write_text("the-researchers-token")
    rows, keys = all_rows(store), store.media.keys()
    back_up(stored_settings, archive := tmp_path / "backup.zip")
    add_trial(store, add_participant(store), 1)
    with pytest.raises(ConflictError, match="--replace"):
        restore(stored_settings, archive, replace=False)

    elsewhere = stored_settings.model_copy(update={"data_dir": tmp_path / "new", "store": StoreSettings()})
    for settings in (stored_settings, elsewhere):
        restore(settings, archive, replace=True)
        with Store.open(settings) as restored:
            assert (all_rows(restored), restored.media.keys()) == (rows, keys)
            restored.log.write_event(turn.session_id, "e_2", NOTE)
            assert len(restored.log.events(turn.session_id)) == 2
        assert (settings.data_dir / "token").read_text() == "the-researchers-token"


def test_an_older_backup_brings_back_neither_a_withdrawal_nor_a_consent(store, stored_settings, tmp_path):
    leaving, turn, kept = two_participants(store)
    back_up(stored_settings, archive := tmp_path / "backups" / "old.zip")
    assert withdraw(store, stored_settings.data_dir, leaving).backups == [str(archive)]
    give_consent(store, store.participants.of_session(kept.session_id).id, images=False, full_video=False, cloud=False)

    new_machine = stored_settings.model_copy(update={"data_dir": tmp_path / "new", "store": StoreSettings()})
    for settings in (stored_settings, new_machine):
        assert restore(settings, archive, replace=True) == 2
        with Store.open(settings) as restored:
            assert_gone(restored, settings.data_dir, leaving, turn)
            assert not restored.sessions.get(kept.session_id).cloud_allowed
            assert restored.log.turn(kept.id).frame_times_s == restored.media.keys("sessions") == []


def test_a_database_copied_back_by_hand_is_purged_at_the_next_start(tmp_path):
    settings = load_settings()
    with Store.open(settings) as store:
        leaving, turn, _ = two_participants(store)
    shutil.copytree(settings.data_dir, tmp_path / "copy")
    with Store.open(settings) as store:
        withdraw(store, settings.data_dir, leaving)
    shutil.copytree(tmp_path / "copy", settings.data_dir, dirs_exist_ok=True)
    with Store.open(settings) as store:
        assert [apply_ledger(store, settings.data_dir) for _ in range(2)] == [1, 0]
        assert_gone(store, settings.data_dir, leaving, turn)


def test_a_damaged_backup_changes_nothing(sqlite, tmp_path):
    two_participants(sqlite)
    settings, rows = load_settings(), all_rows(sqlite)
    back_up(settings, archive := tmp_path / "backup.zip")
    archive.write_bytes(archive.read_bytes()[:-100])
    zipfile.ZipFile(other := tmp_path / "other.zip", "w").close()
    for path in (archive, other, tmp_path / "missing.zip"):
        with pytest.raises(BadInputError, match="Nothing was changed"):
            restore(settings, path, replace=True)
    assert all_rows(sqlite) == rows


def test_a_restore_replaces_a_damaged_database_but_revives_no_revoked_link(tmp_path):
    settings, archive = load_settings(), tmp_path / "backup.zip"
    with Store.open(settings) as store:
        _, turn, _ = two_participants(store)
        back_up(settings, archive)
        store.links.revoke(store.links.standing()[0].id)
    restore(settings, archive, replace=True)
    with Store.open(settings) as store:
        assert store.links.standing() == []
    (settings.data_dir / "puzzlemate.db").write_bytes(b"not a database" * 100)
    restore(settings, archive, replace=True)
    with Store.open(settings) as store:
        assert store.log.turn(turn.id).query == SECRET


def test_pictures_are_neither_stored_nor_promoted_without_consent(store):
    add_study(store)
    (unseen,) = add_trial(store, add_participant(store, images=False, full_video=False), 1)
    assert store.log.turn(unseen.id).frame_times_s == store.media.keys("sessions") == []
    (private,) = add_trial(store, add_participant(store, publication=False), 1)
    for turn in (unseen, private):
        with pytest.raises(ConflictError, match="cannot become benchmark items"):
            require_benchmark_consent(store, turn.session_id)


def test_a_session_that_another_process_runs_is_not_withdrawn_from_under_it(sqlite):
    leaving, turn, _ = two_participants(sqlite)
    sqlite.sessions.claim(turn.session_id, "a server")
    with pytest.raises(ConflictError, match="A server is running"):
        withdraw(sqlite, load_settings().data_dir, leaving)
    assert sqlite.log.turn(turn.id).query == SECRET
