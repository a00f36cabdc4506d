"""The `puzzlemate` command. Each module here is one command, imported only when it is asked for."""

import importlib
import sys

import typer

from puzzlemate.errors import PuzzleMateError

_COMMANDS = (
    "demo", "serve", "capture", "replay", "solve", "print", "doctor", "sql", "export", "study", "bench", "measure",
)  # fmt: skip


def _build(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="A wearable assistant for jigsaw puzzles.")(lambda: None)
    for name in [name for name in _COMMANDS if arguments[:1] == [name]] or _COMMANDS:
        command = importlib.import_module(f"puzzlemate.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    try:
        _build(sys.argv[1:])(prog_name="puzzlemate")
    except PuzzleMateError as error:
        print("puzzlemate:", " ".join(str(error).split()), file=sys.stderr)
        sys.exit(2)
