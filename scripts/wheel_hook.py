"""Puts the built web pages, the prompts and the configs inside the wheel."""

import runpy
import shutil
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipEverything(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        editable = version == "editable"
        if not editable or shutil.which("npm"):
            runpy.run_path(str(Path(self.root, "scripts", "web_pages.py")))["build"]()
        if not editable:
            build_data["force_include"] |= {folder: f"puzzlemate/{folder}" for folder in ("prompts", "configs")}
