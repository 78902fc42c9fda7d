"""A file that was read, downloaded or uploaded, and its bytes as text."""

import logging
from dataclasses import dataclass

from bs4 import UnicodeDammit

from kibitz.shared.platform.errors import InvalidInputError

# What editors and spreadsheets write for the languages that Kibitz speaks. A byte order mark is tried before these.
_USUAL_ENCODINGS = ["utf-8", "cp1252"]

# It warns of bytes that are not text, which the error says better.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


@dataclass(frozen=True)
class InputFile:
    name: str
    content: bytes


def decode(name: str, content: bytes) -> str:
    """Refuses any other encoding, which the library could only guess at."""
    read = UnicodeDammit(content, user_encodings=_USUAL_ENCODINGS)
    text = read.unicode_markup or ""
    is_exact = str(read.original_encoding).startswith(("utf-", "cp1252")) and not read.contains_replacement_characters
    if "\0" in text or (text and not is_exact):
        raise InvalidInputError(f"{name}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text
