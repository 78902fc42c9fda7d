"""`kibitz eval` as an owner runs it, with no model."""

import os
import subprocess
import sys


def run_eval(folder, *paths, **variables):
    """Runs in `folder`, which gets the data and has no `.env`."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("KIBITZ_", "OPENAI_", "OTEL_"))
    }
    return subprocess.run(
        [sys.executable, "-c", "from kibitz.cli.main import app; app()", "eval", *paths],
        cwd=folder,
        env=inherited | {"KIBITZ_DATA_DIR": str(folder / "data")} | variables,
        capture_output=True,
        text=True,
    )
