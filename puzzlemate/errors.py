"""Failures that a person can mend. Each message is one line that names the cause and the remedy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class PuzzleMateError(Exception):
    """Shown without a traceback: commands exit 2, routes answer with a 4xx status."""


class BadInputError(PuzzleMateError):
    """A file, argument, setting or message cannot be used."""


class TooLargeError(BadInputError):
    """Input is past a stated limit."""


class NotFoundError(PuzzleMateError):
    """Nothing is stored under that id."""


class ConflictError(PuzzleMateError):
    """The request is well formed, but the present state does not allow it."""


class UnavailableError(PuzzleMateError):
    """A model, key, device, database or optional package is missing or out of reach."""


class MissingKeyError(UnavailableError):
    """The chosen model's provider has no key here. Unlike an outage, waiting cannot cure it."""


def explain(error: "ValidationError") -> str:
    """The first mistake on one line, without its value, which could be a secret."""
    first = error.errors(include_input=False)[0]
    problem = "no such name; check its spelling" if first["type"] == "extra_forbidden" else first["msg"]
    return f"{'.'.join(map(str, first['loc']))}: {problem.removeprefix('Value error, ')}".removeprefix(": ")
