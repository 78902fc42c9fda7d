"""Tries a sandbox out, for `kibitz doctor`."""

import asyncio

from kibitz.code_exec.backends.backend import make_backend
from kibitz.code_exec.limits import SandboxLimits
from kibitz.code_exec.sandboxes.protocol import Job
from kibitz.code_exec.sandboxes.sandbox import Sandbox
from kibitz.shared.platform.settings import Settings

_LIST_MISSING = """
from importlib.util import find_spec
print(*[name for name in ("numpy", "pandas", "matplotlib") if not find_spec(name)], sep=", ", end="")
"""


async def probe(settings: Settings) -> str:
    """Says which libraries are inside. Raises `NoSandboxError`."""
    backend = await asyncio.to_thread(make_backend, settings)
    try:
        async with Sandbox.open(backend, SandboxLimits.of(settings)) as sandbox:
            missing = (await sandbox.run(Job(_LIST_MISSING))).output
    finally:
        await backend.close()
    return f"It lacks {missing}. {backend.libraries_advice}" if missing else "It has numpy, pandas and matplotlib."
