"""PDF, a section to a page."""

import io
import logging
import re
import time

import pypdf

from kibitz.shared.formats.documents.document import MAX_PAGES, Document, DocumentSection
from kibitz.shared.formats.documents.plain_text import prose
from kibitz.shared.platform.errors import InvalidInputError

READING_SECONDS = 120

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_WRAPPED_LINE = re.compile(r"(?<=[^.!?:\s]) ?\n(?=[a-záéíóúñ(])")

# It logs each flaw that it works around, and most real files have some.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read_pdf(name: str, content: bytes) -> Document:
    if b"%%EOF" not in content[-2048:]:
        raise InvalidInputError(f"{name}: the PDF has no end. Is it cut short?")
    reader = pypdf.PdfReader(io.BytesIO(content))
    if reader.is_encrypted and not reader.decrypt(""):
        raise InvalidInputError(f"{name}: the PDF needs a password. Save a copy without one.")
    if len(reader.pages) > MAX_PAGES:
        raise InvalidInputError(f"{name}: it has more than {MAX_PAGES:,} pages.")
    deadline = time.thread_time() + READING_SECONDS
    sections = []
    for number, page in enumerate(reader.pages, 1):
        if time.thread_time() > deadline:
            raise InvalidInputError(f"{name}: it takes more than {READING_SECONDS} seconds to read. Split it.")
        text = _WRAPPED_LINE.sub(" ", page.extract_text().translate(_LIGATURES))
        sections.append(DocumentSection(f"p. {number}", prose(text)))
    # The title that a PDF states is too often that of the template it was made from.
    return Document("", sections)
