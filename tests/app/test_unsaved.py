import pytest

from puzzlemate.app.unsaved import keep_unsaved, store_unsaved
from puzzlemate.errors import UnavailableError
from puzzlemate.events import TurnStored
from tests.pipeline.rig import ANSWER, Rig
from tests.store.rows import add_session, make_turn


async def test_a_conversation_held_while_the_database_was_down_is_stored_at_the_next_start(store, tmp_path):
    session = add_session(store)
    rig = Rig(session.id)
    rig.sink.full = True
    await rig.ask()
    await rig.wait(6)
    await rig.session.finish()
    with pytest.raises(UnavailableError):
        await rig.session.journal.close(0)
    keep_unsaved(tmp_path, session.id, list(rig.session.journal.unsaved.items()))

    store_unsaved(tmp_path, store)
    [turn] = store.log.turns(session.id)
    assert (turn.query, turn.heard, turn.playback, turn.frame_times_s) == ("which piece next", ANSWER, "played", [])
    assert "wake" in [getattr(event, "kind", None) for event in store.log.events(session.id)]
    assert not list((tmp_path / "unsaved").iterdir())


def test_a_damaged_file_stays_and_that_of_an_erased_session_goes(store, tmp_path):
    keep_unsaved(tmp_path, "s_erased", [("e_1", TurnStored(captured_s=1, produced_s=1, turn=make_turn("s_erased")))])
    (damaged := tmp_path / "unsaved" / f"{add_session(store).id}.e_1.json").write_text("[{")
    store_unsaved(tmp_path, store)
    assert list((tmp_path / "unsaved").iterdir()) == [damaged]
    assert store.log.turns("s_erased") == []
