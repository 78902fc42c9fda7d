"""Reads a docx, pptx, xlsx or EPUB file by way of HTML."""

from dataclasses import replace

import anydoc

from kibitz.shared.formats.documents.document import Document
from kibitz.shared.formats.documents.markup import read_html
from kibitz.shared.formats.documents.office.book import CONTAINER, book_html
from kibitz.shared.formats.documents.office.html import HtmlWriter
from kibitz.shared.formats.documents.office.package import Package, too_large
from kibitz.shared.formats.documents.office.sheets import prepare_sheets, sheets_html
from kibitz.shared.formats.documents.office.slides import prepare_slides, slides_html
from kibitz.shared.formats.documents.office.word import prepare_word
from kibitz.shared.platform.errors import InvalidInputError


def read_office(name: str, content: bytes) -> Document:
    package = Package(name, content)
    title, has_hidden_text = "", False
    match kind := "epub" if CONTAINER in package.paths else anydoc.format_from_bytes(content):
        case "epub":
            page, title = book_html(package)
        case "docx":
            title, has_hidden_text = prepare_word(package)
            blocks, writer = _converted(package, kind)
            page = writer.html(blocks)
        case "pptx":
            has_hidden_text = prepare_slides(package)
            page = "".join(slides_html(*_converted(package, kind)))
        case "xlsx":
            has_hidden_text = prepare_sheets(package)
            page = "".join(sheets_html(*_converted(package, kind)))
        case _:
            raise InvalidInputError(f"{name}: this is not Markdown, text, HTML, PDF, docx, pptx, xlsx or EPUB.")
    document = read_html(page, title, name=name, is_page=False)
    return replace(document, has_hidden_text=has_hidden_text or document.has_hidden_text)


def _converted(package: Package, kind: anydoc.Format) -> tuple[list[anydoc.Block], HtmlWriter]:
    try:
        document = anydoc.to_document(package.saved(), kind)
    except anydoc.ResourceLimitError:
        raise too_large(package.name) from None
    return document.blocks, HtmlWriter(package.name, document.notes)
