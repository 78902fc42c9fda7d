"""A file that was read, downloaded or uploaded, and its bytes as text."""

import codecs
import logging
from dataclasses import dataclass

from bs4 import UnicodeDammit

from kibitz.shared.platform.errors import InvalidInputError

# What editors and spreadsheets write for the languages that Kibitz speaks. A byte order mark overrules these.
_USUAL_ENCODINGS = ["utf-8", "cp1252"]

# It warns of bytes that are not text, which the error says better.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


@dataclass(frozen=True)
class InputFile:
    name: str
    content: bytes


def decode(name: str, content: bytes) -> str:
    """Refuses any other encoding, which the library could only guess at."""
    if content in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):  # The library sees no mark in so short a file.
        return ""
    read = UnicodeDammit(content, user_encodings=_USUAL_ENCODINGS)
    text = read.unicode_markup or ""
    allowed = [read.detector.sniffed_encoding] if read.detector.sniffed_encoding else _USUAL_ENCODINGS
    is_exact = read.original_encoding in allowed and not read.contains_replacement_characters
    if "\0" in text or (text and not is_exact):
        raise InvalidInputError(
            f"{name}: this is not text in UTF-8, UTF-16 or Windows-1252, or it is cut short. Save it as UTF-8."
        )
    return text
