"""Reads a file into the sections that are stored, searched and cited."""

import re
from collections.abc import Awaitable
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urldefrag

from kibitz.shared.agents.knowledge import TITLE_SEPARATOR, Section
from kibitz.shared.formats.documents.blocks import escaped, packed, paragraph
from kibitz.shared.formats.documents.document import DocumentSection, NoTextError, check_length
from kibitz.shared.formats.documents.includes import Includes
from kibitz.shared.formats.documents.read import read_document
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.workers.processes import Result, TooHeavyError

_HEADING_CHARACTERS = 160
_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")


def read_sections(
    name: str, content: bytes, source: str, *, link: str = "", includes: Includes | None = None
) -> tuple[list[Section], list[str]]:
    """The sections, and warnings. Errors and warnings speak of `name`, and citations of `source`."""
    includes = includes or Includes()
    document = read_document(name, content, link=link, includes=includes)
    check_length(name, sum(len(block) for section in document.sections for block in section.blocks))
    title = document.title or unquote(PurePosixPath(source).stem).replace("_", " ").strip()
    sections = [
        Section(_title(title, section), source, text, _link(link, section))
        for section in document.sections or [DocumentSection("", paragraph(escaped(document.title)))]
        for text in packed(filter(str.strip, (_INVISIBLE.sub("", block) for block in section.blocks)))
    ]
    if not sections:
        raise NoTextError(f"{name}: it has no text. A scan needs text recognition (OCR) first.")
    warnings = [f"{name}: text that it hides from its readers is left out."] * document.has_hidden_text
    if includes.missing:
        missing = ", ".join(reference[:_HEADING_CHARACTERS] for reference in list(includes.missing)[:5])
        warnings.append(
            f"{name}: it includes files that are not in a folder of documents, which are left out: {missing}."
        )
    return sections, warnings


async def naming_the_file(name: str, reading: Awaitable[Result]) -> Result:
    """Awaits a worker that reads the file, and names the file if the worker runs out of time or memory."""
    try:
        return await reading
    except TooHeavyError as error:
        raise InvalidInputError(f"{name}: it {error} to read. Split it.") from None


def _title(title: str, section: DocumentSection) -> str:
    parts = (title, *section.heading.split(TITLE_SEPARATOR))
    return TITLE_SEPARATOR.join(_INVISIBLE.sub("", part)[:_HEADING_CHARACTERS] for part in parts if part)


def _link(page: str, section: DocumentSection) -> str:
    if not (page and section.anchor):
        return page
    return f"{urldefrag(page).url}#{quote(_INVISIBLE.sub('', section.anchor)[:_HEADING_CHARACTERS], safe='/:=')}"
