"""Cuts a document into passages: short enough for an encoder, and never across sections."""

import re
from collections.abc import Awaitable, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from kibitz.shared.agents.knowledge import Section
from kibitz.shared.formats.documents.document import Chapter, NoTextError, check_length
from kibitz.shared.formats.documents.read import read_document
from kibitz.shared.language.text import sentences
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.workers.processes import Result, TooHeavyError

# With its title, about the 256 tokens that a small encoder reads.
PASSAGE_CHARACTERS = 800
_TITLE_CHARACTERS = 160

_WORDS = re.compile(rf"\S.{{0,{PASSAGE_CHARACTERS - 1}}}(?!\S)|\S{{{PASSAGE_CHARACTERS}}}", re.DOTALL)
_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")


def read_sections(name: str, content: bytes, source: str, *, link: str = "") -> tuple[list[Section], list[str]]:
    """The passages, and warnings. Errors and warnings speak of `name`, and citations of `source`."""
    document = read_document(name, content)
    check_length(name, sum(len(text) for section in document.sections for text in section.paragraphs))
    title = document.title or unquote(PurePosixPath(source).stem).replace("_", " ")
    sections = document.sections or [Chapter("", [document.title])]
    passages = [Section(_title(title, section), source, text, link) for section in sections for text in _texts(section)]
    if not passages:
        raise NoTextError(f"{name}: it has no text. A scan needs text recognition (OCR) first.")
    return passages, [f"{name}: text that it hides from its readers is left out."] * document.has_hidden_text


async def naming_the_file(name: str, reading: Awaitable[Result]) -> Result:
    """Awaits a worker that reads the file, and names the file if the worker runs out of time or memory."""
    try:
        return await reading
    except TooHeavyError as error:
        raise InvalidInputError(f"{name}: it {error} to read. Split it.") from None


def _title(title: str, section: Chapter) -> str:
    parts = (_INVISIBLE.sub("", part)[:_TITLE_CHARACTERS] for part in (title, section.heading) if part)
    return " > ".join(parts)


def _texts(section: Chapter) -> Iterator[str]:
    text = ""
    for joint, piece in _pieces(section):
        if text and len(text) + len(piece) >= PASSAGE_CHARACTERS:
            yield text
            text = ""
        text = f"{text}{joint}{piece}" if text else piece
    if text:
        yield text


def _pieces(section: Chapter) -> Iterator[tuple[str, str]]:
    """Paragraphs; or the sentences of a long one; or runs of its words. Each comes with the space before it."""
    for written in section.paragraphs:
        paragraph = _INVISIBLE.sub("", written).strip()
        pieces = [paragraph]
        if len(paragraph) > PASSAGE_CHARACTERS:
            pieces = [run.strip() for sentence in sentences(paragraph) for run in _WORDS.findall(sentence)]
        yield from (("\n" if at == 0 else " ", piece) for at, piece in enumerate(pieces) if piece)
