import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlemate.speech import ClauseSplitter
from puzzlemate.speech.voice import speakable


def clauses(*pieces):
    splitter = ClauseSplitter()
    return [clause for piece in pieces for clause in splitter.feed(piece)] + splitter.finish()


@pytest.mark.parametrize(
    "expected",
    [
        ["Take the blue piece,", "turn it, and put it in the top row,", "second from the left."],
        ["Yes, it fits.", "Well done!"],
        ["1. It is 3.5 cm e.g. here."],
        ["one two three four five six seven eight nine ten", "and then some more"],
    ],
)
def test_text_is_cut_where_a_speaker_would_breathe(expected):
    assert clauses(" ".join(expected)) == expected


def test_the_first_clause_comes_before_the_rest_is_written():
    assert ClauseSplitter().feed("Take the blue piece, tu") == ["Take the blue piece,"]


@given(st.lists(st.sampled_from(["a", "and", " ", " ", "\n", "\r\n", ".", ",", "3", "?", "**", "é"]), max_size=60))
def test_clauses_give_the_text_back_however_it_arrives(pieces):
    text = "".join(pieces)
    assert " ".join(clauses(*pieces)) == " ".join(text.split())
    assert clauses(*pieces) == clauses(text)


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("## Next\n- **Turn** it `90°` 🧩✨.", "Next Turn it 90 degrees."),
        (
            "See [the box](https://example.org/a) for piece #3 of the 6x8.",
            "See the box for piece number 3 of the 6 by 8.",
        ),
        ("It's [[ə]] top-left.", "It's ə top-left."),
    ],
)
def test_markup_is_not_read_out(written, spoken):
    assert speakable(written) == spoken
