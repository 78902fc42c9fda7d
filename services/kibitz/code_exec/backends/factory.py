"""The back end that the settings name. Nothing else is tried: reaching for Docker's socket is the owner's decision."""

from kibitz.code_exec.backends.backend import Backend, NoSandboxError
from kibitz.code_exec.limits import SandboxLimits
from kibitz.shared.platform.settings import Settings


def make_backend(settings: Settings) -> Backend:
    """Blocks. Its imports are here so that a deployment which runs no code never loads them."""
    if settings.sandbox == "docker":
        from kibitz.code_exec.backends.docker import Docker

        return Docker(settings.sandbox_image, SandboxLimits.of(settings))
    if settings.sandbox == "bubblewrap":
        from kibitz.code_exec.backends.bubblewrap.backend import Bubblewrap

        return Bubblewrap(SandboxLimits.of(settings), settings.data_dir)
    raise NoSandboxError("KIBITZ_SANDBOX is off. Set it to bubblewrap or docker.")
