"""Reads a docx, pptx, xlsx or EPUB file."""

from dataclasses import replace

import anydoc

from kibitz.shared.formats.documents.document import Document
from kibitz.shared.formats.documents.markup import read_html
from kibitz.shared.formats.documents.office.book import CONTAINER, book_html
from kibitz.shared.formats.documents.office.html import HtmlWriter
from kibitz.shared.formats.documents.office.package import Package
from kibitz.shared.formats.documents.office.sheets import prepare_sheets, read_sheets
from kibitz.shared.formats.documents.office.slides import prepare_slides, slides_html
from kibitz.shared.formats.documents.office.word import prepare_word
from kibitz.shared.platform.errors import InvalidInputError


def read_office(name: str, content: bytes) -> Document:
    package = Package(name, content)
    has_hidden_text = False
    match kind := "epub" if CONTAINER in package.paths else anydoc.format_from_bytes(content):
        case "epub":
            document = read_html(*book_html(package), name=name, is_page=False)
        case "docx":
            title, has_hidden_text = prepare_word(package)
            document = read_html(_word_html(name, package.converted(kind)), title, name=name, is_page=False)
        case "pptx":
            has_hidden_text = prepare_slides(package)
            document = read_html("".join(slides_html(name, package.converted(kind))), name=name, is_page=False)
        case "xlsx":
            has_hidden_text = prepare_sheets(package)
            document = read_sheets(name, package.converted(kind).blocks)
        case _:
            raise InvalidInputError(f"{name}: this is not Markdown, text, HTML, PDF, docx, pptx, xlsx or EPUB.")
    return replace(document, has_hidden_text=has_hidden_text or document.has_hidden_text)


def _word_html(name: str, document: anydoc.Document) -> str:
    return HtmlWriter(name, document.notes).html(document.blocks)
