"""Files and folders that only their owner may read, whatever the umask, and whatever folder they are in."""

from contextlib import suppress
from pathlib import Path


def make_private_folder(folder: Path) -> None:
    """With its missing parents. One that exists may hold other things, and stays as it is."""
    for each in reversed([folder, *folder.parents]):
        if not each.exists():
            each.mkdir(0o700, exist_ok=True)


def make_private_file(path: Path) -> None:
    """Makes it, empty, if it is missing. It never opens one that exists, which would drop SQLite's locks on it."""
    make_private_folder(path.parent)
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    keep_private(path)


def keep_private(path: Path) -> None:
    # It may be missing, another user's, or on a file system that has no modes.
    with suppress(OSError):
        path.chmod(path.stat().st_mode & 0o700)
