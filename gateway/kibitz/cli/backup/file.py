"""The backup file: gzipped JSON Lines, with a header, then each table with its rows, then an end marker.

This is a stored format.
"""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, Literal

from pydantic import BaseModel, TypeAdapter

from kibitz.shared.platform.errors import InvalidInputError

FORMAT = 1
MAX_LINE_BYTES = 2**30
_SIGNATURE = b'{"kibitz_backup":'
# Most of a backup is vectors and files, which a higher level would not shrink.
_COMPRESSION = 1


class Header(BaseModel):
    kibitz_backup: int = FORMAT
    revision: str
    """Of the schema."""
    made_at: str


class TableStart(BaseModel):
    table: str
    columns: list[str]
    last_id: int = 0
    """The highest id ever given out. It must not be used again, even if its row was deleted."""


class End(BaseModel):
    end: Literal[True]
    rows: int


Row = list[Any]
Line = Header | TableStart | Row | End
_MARKER: TypeAdapter[TableStart | End] = TypeAdapter(TableStart | End)


class DamagedError(InvalidInputError):
    @classmethod
    def because(cls, cause: object) -> "DamagedError":
        return cls(f"The backup is damaged: {cause}. Nothing was imported.")


def write_lines(lines: Iterable[Line], target: IO[bytes]) -> None:
    with gzip.GzipFile("", "wb", _COMPRESSION, target) as packed:
        for line in lines:
            plain = line if isinstance(line, list) else line.model_dump()
            packed.write(json.dumps(plain, separators=(",", ":")).encode() + b"\n")


def is_backup(source: IO[bytes]) -> bool:
    return _has_signature(gzip.GzipFile(fileobj=source, mode="rb"))


def _has_signature(packed: gzip.GzipFile) -> bool:
    try:
        return packed.read(len(_SIGNATURE)) == _SIGNATURE
    except (OSError, EOFError, zlib.error):
        return False


def read_lines(source: IO[bytes]) -> tuple[Header, Iterator[TableStart | Row]]:
    """The iterator raises unless the file is whole."""
    packed = gzip.GzipFile(fileobj=source, mode="rb")
    if not _has_signature(packed):
        raise InvalidInputError("That is not a backup as `kibitz export` writes it, which is still compressed.")
    with _read_errors_translated():
        fields = json.loads(_SIGNATURE + _line(packed))
        if fields["kibitz_backup"] != FORMAT:
            raise InvalidInputError("The backup is from a newer release. Upgrade Kibitz.")
        return Header.model_validate(fields), _body(packed)


def _body(packed: gzip.GzipFile) -> Iterator[TableStart | Row]:
    rows = 0
    with _read_errors_translated():
        while True:
            value = json.loads(_line(packed))
            line = value if isinstance(value, list) else _MARKER.validate_python(value)
            if isinstance(line, End):
                break
            rows += isinstance(line, list)
            yield line
        # Reading on is what makes gzip compare its checksum.
        if packed.read(1) or rows != line.rows:
            raise DamagedError.because("it does not end as it should")


def _line(packed: gzip.GzipFile) -> bytes:
    line = packed.readline(MAX_LINE_BYTES)
    if len(line) == MAX_LINE_BYTES:
        raise DamagedError.because(f"a row is longer than {MAX_LINE_BYTES // 2**20:,} MiB")
    if not line.endswith(b"\n"):
        raise EOFError
    return line


@contextmanager
def _read_errors_translated() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise DamagedError.because("it is cut short") from None
    except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError):
        raise DamagedError.because("some of its bytes have changed") from None
    except OSError as error:
        raise InvalidInputError(f"The backup cannot be read: {error.strerror}. Nothing was imported.") from None
