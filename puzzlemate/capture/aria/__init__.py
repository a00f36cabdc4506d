"""Project Aria glasses. Meta's libraries are imported only inside a child process."""

from importlib.util import find_spec

from puzzlemate.errors import UnavailableError


def require_extra(*modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise UnavailableError(
            'Aria glasses and .vrs files need the aria extra: run pip install ".[aria]" '
            "(Python 3.11 or 3.12, on Linux or an Apple-silicon Mac)."
        )
