"""Consent and withdrawal, and all that follows from taking either back. Calls block."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from puzzlemate.app.unsaved import erase_unsaved
from puzzlemate.errors import BadInputError, ConflictError
from puzzlemate.ids import new_id
from puzzlemate.protocol import Message
from puzzlemate.store import Store
from puzzlemate.store.erasure import erase_participant, erase_unconsented
from puzzlemate.store.ledger import Ledger, LedgerEntry
from puzzlemate.store.study_records import ConsentChoices, ConsentRecord, EnteredBy, ParticipantRecord, Withdrawal
from puzzlemate.study.design import design_of

_NEEDS = {"full_audio": "audio", "full_video": "images"}


class WithdrawalReceipt(Message):
    pseudonym: str
    sessions: int
    benchmark_items: int
    backups: list[str]
    """Files that still hold the data. A restore removes it again, but only deleting them destroys it."""


def session_ids_of(participant: ParticipantRecord) -> list[str]:
    return [trial.session_id for trial in participant.trials if trial.session_id]


def checked_consent(
    store: Store, participant: ParticipantRecord, choices: ConsentChoices, by: EnteredBy
) -> ConsentRecord:
    text = design_of(store.studies.get(participant.study_id)).protocol.consent
    chosen = _chosen(choices)
    if not_offered := chosen - text.offered.keys():
        raise BadInputError(f"This study does not ask for {min(not_offered)}. Reload the page.")
    for recording, needed in _NEEDS.items():
        if recording in chosen and needed not in chosen:
            raise BadInputError(f"A full recording includes the questions' {needed}. Allow both, or not the recording.")
    return ConsentRecord(**dict.fromkeys(chosen, True), version=text.version, entered_by=by, given_at=datetime.now(UTC))


def record_consent(store: Store, data_dir: Path, participant: ParticipantRecord, consent: ConsentRecord) -> None:
    """What was kept under a choice that is now taken back is deleted."""
    if participant.consent is None:
        store.participants.save_consent(participant.id, consent)
        return
    entry = LedgerEntry(participant_id=participant.id, session_ids=session_ids_of(participant), change=consent)
    Ledger(data_dir).add([entry])
    _carry_out(store, data_dir, entry, participant)


def require_benchmark_consent(store: Store, session_id: str) -> None:
    participant = store.participants.of_session(session_id)
    if participant and not (participant.consent and _allows_benchmark(participant.consent)):
        raise ConflictError(
            f"{participant.pseudonym} has not consented to both images and publication, so their pictures cannot "
            "become benchmark items. Choose another session."
        )


def withdraw(store: Store, data_dir: Path, participant: ParticipantRecord) -> WithdrawalReceipt:
    """The ledger is written first, so a withdrawal that is interrupted is finished at the server's next start."""
    session_ids, ledger = session_ids_of(participant), Ledger(data_dir)
    _require_idle(store, session_ids)
    withdrawal = Withdrawal(
        participant_id=participant.id,
        study_id=participant.study_id,
        pseudonym=participant.pseudonym,
        withdrawn_at=datetime.now(UTC),
    )
    entry = LedgerEntry(participant_id=participant.id, session_ids=session_ids, change=withdrawal)
    ledger.add([entry])
    return WithdrawalReceipt(
        pseudonym=participant.pseudonym,
        sessions=len(session_ids),
        benchmark_items=_carry_out(store, data_dir, entry, participant),
        backups=[str(path) for path in ledger.backups()],
    )


def apply_ledger(store: Store, data_dir: Path, again: bool = False) -> int:
    """Carries out the entries that the database does not reflect, and counts them. `again` also repeats withdrawals."""
    applied = 0
    for entry in Ledger(data_dir).entries():
        participant, change = store.participants.find(entry.participant_id), entry.change
        if isinstance(change, Withdrawal):
            due = participant is not None or (again and _could_be_from(store, change))
        else:
            due = participant is not None and (
                not participant.consent or participant.consent.given_at < change.given_at
            )
        if due:
            _carry_out(store, data_dir, entry, participant)
            applied += 1
    return applied


def _could_be_from(store: Store, withdrawal: Withdrawal) -> bool:
    """Backups of several data folders can share a ledger, and their studies a name."""
    taken = {person.pseudonym for person in store.participants.of_study(withdrawal.study_id)}
    return store.studies.find(withdrawal.study_id) is not None and withdrawal.pseudonym not in taken


def _carry_out(store: Store, data_dir: Path, entry: LedgerEntry, participant: ParticipantRecord | None) -> int:
    """Returns how many benchmark items went. The row that marks the entry as done is written last."""
    from puzzlemate.bench.withdrawal import withdraw_cloud_consent, withdraw_sessions

    session_ids = {*entry.session_ids, *(session_ids_of(participant) if participant else ())}
    change = entry.change
    if isinstance(change, Withdrawal):
        items = withdraw_sessions(data_dir, session_ids).items
        erase_unsaved(data_dir, session_ids)
        erase_participant(store, change, session_ids)
        return items
    items = 0 if _allows_benchmark(change) else withdraw_sessions(data_dir, session_ids).items
    if not change.cloud:
        withdraw_cloud_consent(data_dir, session_ids)
    erase_unconsented(store, change, session_ids)
    store.participants.save_consent(entry.participant_id, change)
    return items


def _allows_benchmark(choices: ConsentChoices) -> bool:
    """A benchmark item is a kept picture, in a set that is made to be shared."""
    return choices.images and choices.publication


def _chosen(choices: ConsentChoices) -> set[str]:
    return {choice for choice in ConsentChoices.model_fields if getattr(choices, choice)}


def _require_idle(store: Store, session_ids: Sequence[str]) -> None:
    owner = new_id("withdrawal")
    for session_id in session_ids:
        if not store.sessions.claim(session_id, owner):
            raise ConflictError("A server is running one of this participant's sessions. Withdraw them on its page.")
        store.sessions.release(session_id, owner)
