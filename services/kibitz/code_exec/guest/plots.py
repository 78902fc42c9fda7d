"""Figures become PNG files, whether a cell or a script that it started draws them."""

import shutil
import sys
import time
from pathlib import Path

from . import workspace

_FOLDER = Path("/tmp/.plots")


def show(*_: object, **__: object) -> None:
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return
    try:
        for number in pyplot.get_fignums():
            _FOLDER.mkdir(exist_ok=True)
            pyplot.figure(number).savefig(_FOLDER / f"{time.monotonic_ns():020}.png", bbox_inches="tight")
    finally:
        pyplot.close("all")


def take(max_files: int, max_bytes: int) -> tuple[list[str], list[str]]:
    packed, left_behind = workspace.pack(sorted(_FOLDER.glob("*.png")), max_files, max_bytes, _FOLDER)
    shutil.rmtree(_FOLDER, ignore_errors=True)
    return list(packed.values()), ["a plot"] * len(left_behind)
