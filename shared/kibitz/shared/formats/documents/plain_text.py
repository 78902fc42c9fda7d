"""Plain text, line for line. What is not prose, such as a log or a config file, is fenced."""

import re
from itertools import groupby

from kibitz.shared.formats.documents.blocks import CODE_CHARACTERS, SECTION_CHARACTERS, escaped, fenced, paragraph
from kibitz.shared.formats.documents.document import Document, DocumentSection

# Indentation, columns, a time stamp or a level at the start, and the signs of code.
_NOT_PROSE = re.compile(
    r"^[ \t]+\S|\S(?:\t| {3})|^\W?\d[\d/.-]{4,10}[ T]\d\d:|\d\d:\d\d:\d\d"
    r"|^\W?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)|[{}\\]|\w ?= ?\S|^[\[<$#]|;$|^[a-z_][\w.-]*:(?: \S+)?$"
)
_PARAGRAPH = re.compile(r".+?(?:\n(?:[ \t]*+\n)++|\Z)", re.DOTALL)
"""With the empty lines after it."""


def read_plain_text(text: str) -> Document:
    blocks: list[str] = []
    paragraphs = _PARAGRAPH.findall(text)
    is_listing = _is_listing(text)
    for is_code, group in groupby(paragraphs, lambda each: is_listing or _is_listing(each)):
        if is_code:
            code = "".join(group)
            blocks += fenced(code) if len(code) < CODE_CHARACTERS else fenced(code, limit=SECTION_CHARACTERS)
        else:
            blocks += [block for each in group for block in prose(each)]
    return Document("", [DocumentSection("", blocks)])


def prose(text: str) -> list[str]:
    return paragraph("\n".join(escaped(line.strip()) for line in text.strip().split("\n")))


def _is_listing(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    return sum(bool(_NOT_PROSE.search(line)) for line in lines) * 2 > len(lines) > 1
