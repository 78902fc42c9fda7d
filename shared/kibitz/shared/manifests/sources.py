"""The files and URLs that an agent names, and a record of those that were read."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from kibitz.shared.errors import InvalidInputError
from kibitz.shared.manifests.vocabulary.lookup import did_you_mean
from kibitz.shared.tables.table import MAX_BYTES, TableFile

DOWNLOAD_SECONDS = 120
_SILENCE_SECONDS = 30


def is_url(reference: str) -> bool:
    return reference.lower().startswith(("http://", "https://"))


@dataclass
class Sources:
    folder: Path
    files: list[Path] = field(default_factory=list)
    urls: int = 0
    """How many were fetched."""

    def find(self, reference: str) -> Path | None:
        """Looks from the folder, then from each of its ancestors."""
        folder = self.folder.resolve()
        try:
            relative = Path(reference.replace("\\", "/")).expanduser()
            return next((path for base in (folder, *folder.parents) if (path := base / relative).exists()), None)
        except (OSError, RuntimeError):  # Too long to be a name, or in the home of no user.
            return None

    def read(self, reference: str, named_by: str, limit: int = MAX_BYTES) -> TableFile:
        if is_url(reference):
            self.urls += 1
            return download(reference, limit)
        path = self.find(reference)
        if path is None:
            hint = did_you_mean(reference, (entry.name for entry in self.folder.iterdir()))
            raise InvalidInputError(f"{named_by}: there is no file “{reference}” in {self.folder} or above it.{hint}")
        return self.read_path(path, limit)

    def read_path(self, path: Path, limit: int = MAX_BYTES) -> TableFile:
        name = shown(path)
        try:
            if not path.is_file():
                raise InvalidInputError(f"{name}: {'this is not a file' if path.exists() else 'no such file'}.")
            if path.stat().st_size > limit:
                raise InvalidInputError(f"{name}: it is larger than {limit // 2**20} MiB.")
            content = path.read_bytes()
        except OSError as error:
            raise InvalidInputError(f"{name}: it cannot be read ({error.strerror}).") from error
        self.files.append(path.absolute())
        return TableFile(name, content)


def shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def download(url: str, limit: int = MAX_BYTES) -> TableFile:
    import httpx2  # Slow to import, and most catalogs are files.

    name = "a URL"
    content = bytearray()
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    try:
        # The query and the user name may be secrets, so no message shows them.
        parts = urlsplit(url)
        name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        with httpx2.stream("GET", url, follow_redirects=True, timeout=_SILENCE_SECONDS) as response:
            if response.status_code != httpx2.codes.OK:
                raise InvalidInputError(f"{name}: the server answered {response.status_code} {response.reason_phrase}.")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > limit:
                    raise InvalidInputError(f"{name}: it is larger than {limit // 2**20} MiB.")
                if time.monotonic() > deadline:
                    raise InvalidInputError(f"{name}: the download took more than {DOWNLOAD_SECONDS} seconds.")
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise InvalidInputError(f"{name}: the download failed ({str(error) or type(error).__name__}).") from error
    return TableFile(name, bytes(content))
