"""A file's bytes as text."""

from dataclasses import dataclass

from charset_normalizer import from_bytes

from kibitz.shared.platform.errors import InvalidInputError

# What editors and spreadsheets write for the languages that Kibitz speaks. The first that fits is right: the library's
# own ranking takes short UTF-8 for Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@dataclass(frozen=True)
class InputFile:
    name: str
    content: bytes


def decode(name: str, content: bytes) -> str:
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InvalidInputError(f"{name}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)
