"""An item as an episode: one call, or two where the answer is in words."""

import asyncio
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

from puzzlemate.assistants.findings import describe
from puzzlemate.bench.prompts import render_prompt
from puzzlemate.bench.runs import Question
from puzzlemate.bench.seven import local
from puzzlemate.bench.seven.dataset import ItemSet
from puzzlemate.bench.seven.items import TASKS, TOKEN_LIMIT, Item, Truth, say
from puzzlemate.bench.seven.shown import Shown
from puzzlemate.bench.suite import Caller, Episode
from puzzlemate.errors import PuzzleMateError, UnavailableError
from puzzlemate.events import TokenUse
from puzzlemate.media import Frame, Grid
from puzzlemate.models import ChatRequest, ChatResult

ASSISTANTS = {"local": False, "mllm": True, "grounded": True, "chance": False, "constant": False}
_CLOSE_UPS = 5


class Asker:
    def __init__(self, data: ItemSet, assistant: str, coordinates: bool, unlimited: bool) -> None:
        self._data = data
        self._assistant = assistant
        self._coordinates = coordinates
        self._unlimited = unlimited
        self._reference = lru_cache(maxsize=32)(data.read)

    def episode(self, item: Item) -> Episode:
        questions = list(self._questions(item))
        return Episode(item.id, questions, partial(self._play, item, questions))

    def _questions(self, item: Item) -> Iterator[Question]:
        puzzle, in_words = self._data.info.puzzles[item.puzzle], TASKS[item.task].reply == "words"
        close_ups = min(len(item.pieces), _CLOSE_UPS) if self._assistant == "grounded" else 0
        for unlimited in (False, True) if in_words and self._unlimited else (False,):
            yield Question(
                id=f"{item.id}/unlimited" if unlimited else item.id,
                task=str(item.task),
                truth=Truth(item=item, puzzle=puzzle, unlimited=unlimited).model_dump(
                    mode="json", exclude_defaults=True
                ),
                camera=item.camera,
                pair=item.pair or item.id,
                media=(item.image, puzzle.reference),
                session_id=item.session_id,
                cloud_allowed=item.cloud_allowed,
                expected_images=2 + close_ups,
                expected_tokens=TokenUse(
                    input=130 + 60 * close_ups, output=300 if unlimited else 45 if in_words else 10
                ),
            )

    async def _play(self, item: Item, questions: list[Question], caller: Caller) -> None:
        viewer = _Viewer()

        async def build(limit: int | None) -> ChatRequest:
            shown = self._show(item, limit)
            return await viewer.with_findings(shown) if self._assistant == "grounded" else shown.request()

        async def work(limit: int | None) -> ChatResult:
            if self._assistant == "local":
                return await viewer.answer(self._show(item, limit))
            return _guess(item, at_random=self._assistant == "chance")

        limits = (TOKEN_LIMIT if TASKS[item.task].reply == "words" else None, None)
        for question, limit in zip(questions, limits, strict=False):
            if ASSISTANTS[self._assistant]:
                await caller.ask(question, partial(build, limit))
            else:
                await caller.answer(question, partial(work, limit))

    def _show(self, item: Item, token_limit: int | None) -> Shown:
        puzzle = self._data.info.puzzles[item.puzzle]
        boxes = item.candidates if self._coordinates and TASKS[item.task].numbered else ()
        reference, photo = self._reference(puzzle.reference), self._data.read(item.image)
        return Shown(item.task, reference, Grid.parse(puzzle.grid), photo, token_limit, boxes)


class _Viewer:
    """Looks at an item's photo once, for both of its questions."""

    def __init__(self) -> None:
        self._sight: local.Sight | None = None

    async def answer(self, shown: Shown) -> ChatResult:
        started_s = time.perf_counter()
        text = local.answer(shown, await self._look(shown))
        elapsed_ms = 1000 * (time.perf_counter() - started_s)
        return ChatResult("ok", text, prompt=shown.request().transcript(), total_ms=elapsed_ms)

    async def with_findings(self, shown: Shown) -> ChatRequest:
        """The engine's answer never stands in for a failed model, as in a session: that would be `local`'s score."""
        sight = await self._look(shown)
        findings = await asyncio.to_thread(describe, sight.state, Frame(shown.photo, 0.0), 1, 2 * _CLOSE_UPS + 1)
        close_ups = [
            replace(piece.crop, frame=True, label=f"Close-up at {piece.left_percent}%, {piece.top_percent}%:")
            for piece in findings.pieces
            if piece.crop
        ]
        return shown.request(
            *close_ups, render_prompt("seven/findings", findings=findings, draft=local.answer(shown, sight))
        )

    async def _look(self, shown: Shown) -> local.Sight:
        try:
            self._sight = self._sight or await asyncio.to_thread(local.look, shown)
        except PuzzleMateError:
            raise
        except Exception as error:  # One photo must not end the run, and every resumption of it.
            raise UnavailableError(f"The vision engine failed ({type(error).__name__}: {error}).") from error
        return self._sight


def _guess(item: Item, at_random: bool) -> ChatResult:
    """Without a look: the first answer, or a seeded random one."""
    task = TASKS[item.task]
    numbers = list(range(1, 3 if task.reply == "yes_no" else item.choices + 1))
    if at_random:
        random.Random(item.id).shuffle(numbers)
    first = numbers[0]
    if task.reply == "words":
        return ChatResult("ok", _in_words(item, first))
    return ChatResult("ok", {"yes_no": say(first == 1), "order": say(tuple(numbers)), "number": say(first)}[task.reply])


def _in_words(item: Item, number: int) -> str:
    """Plain enough for a rater or the simulated wearer to follow, or a guess would score below chance."""
    from puzzlemate.guidance.wording import ordinal

    if TASKS[item.task].among == "pieces":
        return f"Take the {ordinal(number)} piece from the left."
    row, column = item.gaps[number - 1].slot
    return f"It goes in row {row + 1}, column {column + 1} of the picture."
