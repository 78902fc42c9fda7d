"""Reads a PDF: its objects with pypdf, which bounds what they unpack to, and what its pages draw with PDFium."""

import io
import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdf
import pypdfium2
from pypdf.generic import FloatObject, NumberObject

from kibitz.shared.formats.documents.document import MAX_PAGES, Document, check_length
from kibitz.shared.formats.documents.pdf.annotations import annotated_spans
from kibitz.shared.formats.documents.pdf.drawing import Fonts, read_drawing
from kibitz.shared.formats.documents.pdf.headings import Bookmark, title_of, with_bookmarks, with_headings_by_type
from kibitz.shared.formats.documents.pdf.margins import remove_running_text
from kibitz.shared.formats.documents.pdf.page import Page
from kibitz.shared.formats.documents.pdf.paragraphs import blocks_of
from kibitz.shared.formats.documents.pdf.sections import document_of
from kibitz.shared.formats.documents.pdf.unpacking import MAX_PAGE_BYTES, is_too_large
from kibitz.shared.formats.documents.pdf.wording import Wording
from kibitz.shared.platform.errors import InvalidInputError

READING_SECONDS = 120
MAX_PAGE_CHARACTERS = 100_000

_PDFIUM = threading.Lock()  # It is not safe in two threads at once.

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
    with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as file:
        pages = list(_pages(name, reader, file))
    body_size = _body_size(pages)
    remove_running_text(pages, body_size)
    blocks, wording = blocks_of(pages, body_size), Wording(pages)
    if title := title_of(blocks, body_size, wording):
        del blocks[0]
    if len(bookmarks := [mark for mark in _bookmarks(reader, reader.outline, pages) if mark.title != title]) > 1:
        return document_of(name, title, with_bookmarks(blocks, bookmarks, wording), wording)
    return document_of(name, title, with_headings_by_type(blocks, body_size, wording), wording)


def _pages(name: str, reader: pypdf.PdfReader, file: Any) -> Iterator[Page]:
    deadline = time.thread_time() + READING_SECONDS
    fonts, characters = Fonts(), 0
    for number, source in enumerate(reader.pages, 1):
        if time.thread_time() > deadline:
            raise InvalidInputError(f"{name}: it takes more than {READING_SECONDS} seconds to read. Split it.")
        if is_too_large(source):
            raise InvalidInputError(f"{name}: page {number} unpacks to more than {MAX_PAGE_BYTES // 2**20} MiB.")
        with closing(file[number - 1]) as drawn, closing(drawn.get_textpage()) as text:
            if (count := text.count_chars()) > MAX_PAGE_CHARACTERS:
                raise InvalidInputError(f"{name}: page {number} has more than {MAX_PAGE_CHARACTERS:,} characters.")
            check_length(name, characters := characters + count)
            page, words = read_drawing(number, drawn, text, fonts)
        page.spans = annotated_spans(page, words, source)
        for span in page.spans:
            span.compact()
        yield page


def _body_size(pages: list[Page]) -> float:
    """That of most of the prose."""
    sizes: Counter[tuple[bool, float]] = Counter()
    for page in pages:
        for span in page.spans:
            sizes[not span.is_code, span.size] += sum(len(word.text) for word in span.words)
    return max(sizes, key=lambda key: (key[0], sizes[key]), default=(True, 1))[1]


def _bookmarks(reader: pypdf.PdfReader, outline: list[Any], pages: list[Page], level: int = 1) -> Iterator[Bookmark]:
    for entry in outline:
        if isinstance(entry, list):
            yield from _bookmarks(reader, entry, pages, level + 1)
        elif (title := " ".join(str(entry.title or "").split())) and (
            index := reader.get_destination_page_number(entry)
        ) is not None:
            has_top = isinstance(entry.top, FloatObject | NumberObject) and pages[index].frame.cos == 1
            yield Bookmark(index + 1, level, title, -float(entry.top) if has_top else None)
