"""Whatever is said, and whenever the pipeline steps in, the events keep their promises."""

import re
from dataclasses import replace

import hypothesis
from hypothesis import example, given
from hypothesis import strategies as st

from puzzlemate.speech import Closed, Paused, Resumed, Thanked, Woke
from tests.speech.scripted import NOISE, Room

CHATTER = ["Where does this piece go?", "is this", "um", NOISE, "we went on and on " * 6, "Hey classmate."]
PHRASES = ["Hey PuzzleMate,", "Hey PuzzleMate, what next?", "Hey", "Thank you."]
ASK = "Hey PuzzleMate, is this right?"

quick = hypothesis.settings(max_examples=40)
waits = st.tuples(st.just("wait"), st.sampled_from([0.064, 0.256, 0.64, 1.6, 3.2, 9.6]))
controls = st.tuples(st.sampled_from(["speaking", "finished", "force", "gap"]), st.booleans())
settings = st.fixed_dictionaries(
    {
        "pause_s": st.sampled_from([0.3, 1, 3]),
        "adaptive_end": st.booleans(),
        "follow_up_s": st.sampled_from([0, 8, "session"]),
        "max_query_s": st.sampled_from([5, 30]),
    }
)


def scripts(sayings, *others):
    return st.lists(st.one_of(st.tuples(st.just("say"), st.sampled_from(sayings)), waits, *others), max_size=14)


def act(script, **options):
    room = Room(**options)
    for action, value in script:
        if action == "speaking":
            room.listener.speaking("Say hey PuzzleMate. Thank you." if value else "Top left.")
        elif action == "finished":
            room.listener.finished_speaking(room.now_s, value)
        elif action == "force":
            room.listener.force_wake()
        elif action == "gap":
            room.now_s += 5.12
        else:
            getattr(room, action)(value)
    return room.wait(10)


@given(scripts(CHATTER + PHRASES, controls), settings)
@example([("force", True), ("gap", True), ("say", "um")], {})
def test_events_come_in_a_legal_order_and_every_query_ends(script, options):
    room = act(script, **options)
    initials = "".join(type(event).__name__[0] for event in room.turning_points)
    assert re.fullmatch(r"((PR)*W?(PR)*(PC|T|I))*", initials)
    assert [event.at_s for event in room.events] == sorted(event.at_s for event in room.events)
    promised = None
    for event in room.events:
        if isinstance(event, Closed):
            assert event.query == promised
            assert event.query.text
            assert event.query.speech_start_s <= event.query.speech_end_s <= event.at_s
        if isinstance(event, Paused | Resumed | Closed):
            promised = event.query if isinstance(event, Paused) else None
    assert max(room.transcribed_s, default=0) < 9


@quick
@given(scripts(CHATTER + PHRASES, controls), settings)
def test_it_can_always_be_woken_again(script, options):
    room = act([*script, ("finished", False)], **options)
    before = len(room.queries)
    assert room.say(ASK).wait(4).queries[before:] == ["is this right"]


@quick
@given(scripts(CHATTER), settings)
def test_chatter_alone_brings_nothing(script, options):
    assert set(act(script, **options).story) <= {"no_wake_phrase"}


@quick
@given(scripts([*CHATTER, "Thank you.", "Hey PuzzleMate."]), settings)
def test_nothing_ends_the_session_while_the_assistant_speaks(script, options):
    room = act([("speaking", False), *script], **options)
    assert not room.of(Thanked) or room.of(Woke)[0].at_s < room.of(Thanked)[0].at_s


@quick
@given(scripts(CHATTER + PHRASES, controls), settings, st.sampled_from([700, 10**6]))
def test_the_size_of_chunks_changes_nothing(script, options, chunk):
    def timeless(room):
        queries = [replace(closed.query, transcribe_ms=0) for closed in room.of(Closed)]
        return [(type(event), event.at_s) for event in room.events], queries

    assert timeless(act(script, chunk=chunk, **options)) == timeless(act(script, **options))
