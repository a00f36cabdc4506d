"""Helpers that tests of every package use."""

import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


def shared(relative):
    """A sample that is not ours to distribute; the test skips without it."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs the sample ../shared/{relative}, which is not part of the project")
    return path


def run_cli(*arguments, timeout=300, **options):
    command = [sys.executable, "-m", "puzzlemate", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False, **options)
