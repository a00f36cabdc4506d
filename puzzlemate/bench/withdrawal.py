"""Remove all that a participant's sessions left in the benchmark."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from puzzlemate.bench.files import locked, read_lines, write_json, write_lines
from puzzlemate.bench.library import SET_FILE, Library
from puzzlemate.bench.runs import INFO_FILE, REPLIES_FILE, Record, Run
from puzzlemate.bench.seven.dataset import ITEMS_FILE, ItemSet


@dataclass
class Withdrawn:
    items: int = 0
    replies: int = 0
    ratings: int = 0


def withdraw_sessions(data_dir: Path, session_ids: Collection[str]) -> Withdrawn:
    """Items made from these sessions, with their pictures, replies and ratings, in every set and run that is known.

    A frozen set gets a new version, and its runs move to it. Raises ConflictError while a run that is concerned is in
    progress; calling it again finishes the work.
    """
    library, withdrawn = Library(data_dir), Withdrawn()
    runs = [Run(folder) for folder in library.all("runs").values()]
    sets = {*library.all("sets").values(), *(run.info.data for run in runs if (run.info.data / SET_FILE).is_file())}
    successors: dict[str, str] = {}
    for folder in sorted(sets):
        successors |= _from_set(folder, session_ids, withdrawn)
    for run in runs:
        _from_run(run, session_ids, successors, withdrawn)
    return withdrawn


def _from_set(folder: Path, session_ids: Collection[str], withdrawn: Withdrawn) -> dict[str, str]:
    """The new hash by the old, if the set was frozen."""
    if not any(item.session_id in session_ids for item in ItemSet(folder).items()):
        return {}
    with locked(folder / ITEMS_FILE):
        data = ItemSet(folder)
        ids = {item.id for item in data.items() if item.session_id in session_ids}
        frozen_as = data.info.versions[-1].hash if data.info.frozen and data.info.versions else None
        data.remove(ids)
        withdrawn.items += len(ids)
        return {frozen_as: data.freeze(f"withdrawal of {len(ids)} items").hash} if frozen_as else {}


def _from_run(run: Run, session_ids: Collection[str], successors: dict[str, str], withdrawn: Withdrawn) -> None:
    gone = {key: record for key, record in run.records.items() if record.question.session_id in session_ids}
    if not gone and run.info.fingerprint not in successors:
        return
    items = {record.question.truth["item"]["id"] for record in gone.values()}
    replies = run.folder / REPLIES_FILE
    with locked(replies, wait_s=0), locked(run.ratings.path):
        ratings = run.ratings.all
        kept = [rating for rating in ratings if rating.item not in items]
        write_lines(run.ratings.path, kept)
        records = [record for _, record in read_lines(replies, Record, log=True)]
        write_lines(replies, (record for record in records if record.question.session_id not in session_ids))
        changes = {
            "fingerprint": successors.get(run.info.fingerprint, run.info.fingerprint),
            "planned": run.info.planned - len(gone),
            "notes": (*run.info.notes, "Items have since been withdrawn from the set, with their replies."),
        }
        write_json(run.folder / INFO_FILE, run.info.model_copy(update=changes))
    withdrawn.replies += len(gone)
    withdrawn.ratings += len(ratings) - len(kept)
