"""The files that a page takes in. They come only from the owner's folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from kibitz.shared.formats.documents.document import MAX_CHARACTERS, check_length
from kibitz.shared.formats.files import decode_lines
from kibitz.shared.platform.errors import InvalidInputError

MAX_INCLUDES = 1_000
MAX_INCLUDE_DEPTH = 8
_PAGE_SUFFIXES = (".md", ".mdx", ".rst")


class Includes:
    """For one page. With no folder, as for an upload or a URL, nothing is taken in."""

    def __init__(self, folder: Path | None = None, page: Path | None = None) -> None:
        self.files: set[Path] = set()
        """All that were read, resolved."""
        self.fragments: set[Path] = set()
        """Those whose whole text is now part of the page."""
        self.missing: dict[str, None] = {}
        self._folder = folder and folder.resolve()
        self._open = [page.resolve()] if page else []
        self._count = self._characters = 0

    @contextmanager
    def read(self, name: str, reference: str, *, is_whole: bool = True) -> Iterator[str]:
        """The text, or none. While it is open, further references start from its file."""
        self._count += 1
        if self._count > MAX_INCLUDES or len(self._open) > MAX_INCLUDE_DEPTH:
            raise InvalidInputError(
                f"{name}: it includes more than {MAX_INCLUDES:,} files, or more than {MAX_INCLUDE_DEPTH} deep."
            )
        path = self._find(reference)
        if path in self._open:
            yield ""
        elif path is None or (text := self._text(name, path)) is None:
            self.missing[reference] = None
            yield ""
        else:
            self.fragments |= {path} if is_whole else set()
            self._open.append(path)
            try:
                yield text
            finally:
                self._open.pop()

    def _text(self, name: str, path: Path) -> str | None:
        self.files.add(path)
        try:
            with path.open("rb") as file:
                content = file.read(MAX_CHARACTERS + 1)
        except OSError:
            return None
        self._characters += len(content)
        check_length(name, self._characters)
        return decode_lines(f"{name}: {path.name}", content)

    def _find(self, reference: str) -> Path | None:
        """Beside the file, or from the project's root, which is the folder or one above it: `@site/docs/a.md`."""
        if not (self._folder and self._open):
            return None
        parts = PurePosixPath(reference.removeprefix("@site").lstrip("@/")).parts
        places = [self._open[-1].parent / reference, self._folder.joinpath(*parts)]
        if self._folder.name in parts:
            places.append(self._folder.joinpath(*parts[parts.index(self._folder.name) + 1 :]))
        for place in places:
            with suppress(OSError, ValueError, RuntimeError):
                path = place.resolve()
                # Hidden files hold secrets, but some manuals keep their fragments in a hidden folder.
                is_hidden = any(part.startswith(".") for part in path.relative_to(self._folder).parts)
                if path.is_file() and (not is_hidden or path.suffix in _PAGE_SUFFIXES):
                    return path
        return None
