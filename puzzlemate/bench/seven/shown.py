"""All that any assistant is given of an item."""

from dataclasses import dataclass

from puzzlemate.bench.prompts import render_prompt
from puzzlemate.media import Grid, Puzzle
from puzzlemate.models import ChatMessage, ChatRequest, Part, Picture
from puzzlemate.vision.state import Box


@dataclass(frozen=True)
class Shown:
    task: int
    """Stands for the question, whose words depend on nothing else here but the grid, the limit and `boxes`."""
    reference: bytes
    grid: Grid
    photo: bytes
    token_limit: int | None = None
    boxes: tuple[Box, ...] = ()
    """Of the drawn numbers, in a run that tells every assistant where they are."""

    @property
    def puzzle(self) -> Puzzle:
        return Puzzle(self.reference, self.grid)

    @property
    def question(self) -> str:
        values = {"task": self.task, "grid": self.grid, "token_limit": self.token_limit, "boxes": self.boxes}
        return render_prompt("seven/question", **values)

    def request(self, *help_: Part) -> ChatRequest:
        pictures = Picture(self.reference, "The finished picture:"), Picture(self.photo, "The photo of the table:")
        message = ChatMessage.user(*pictures, *help_, self.question)
        return ChatRequest((message,), visible_tokens=self.token_limit, spoken=self.task in (5, 7))
