"""Failures that a person can mend. Each message is one line that names the cause and the remedy."""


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
