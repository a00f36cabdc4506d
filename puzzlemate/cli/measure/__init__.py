"""`puzzlemate measure NAME` runs the benchmark in this package's module of that name."""

import importlib
import pkgutil

import typer

command = typer.Typer(no_args_is_help=True, help="Measure accuracy, speed or memory on this machine.")
command.callback()(lambda: None)

for _module in pkgutil.iter_modules(__path__):
    command.command(_module.name.replace("_", "-"))(importlib.import_module(f"{__name__}.{_module.name}").command)
