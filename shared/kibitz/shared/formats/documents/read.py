"""Reads a document. The content decides the format where it can, because a URL may have no useful name."""

import re
from collections.abc import Callable

from kibitz.shared.formats.documents.document import MAX_BYTES, Document, check_length
from kibitz.shared.formats.documents.includes import Includes
from kibitz.shared.formats.files import decode_lines
from kibitz.shared.platform.errors import InvalidInputError

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_HTML_SUFFIXES = (".html", ".htm")
_BINARY_SUFFIXES = (".pdf", ".docx", ".pptx", ".xlsx", ".epub")
SUFFIXES = (*MARKDOWN_SUFFIXES, *_HTML_SUFFIXES, ".txt", ".text", ".rst", *_BINARY_SUFFIXES)

_TERMINAL_COLOR = re.compile(r"\x1b\[[\d;]*[mK]")
_PAGE_START = re.compile(
    r"\s*+(?:<\?xml[^>]*>\s*+|<!--.*?-->\s*+)*+<(!doctype html|html|head|body|div|h1|p)\b", re.IGNORECASE | re.DOTALL
)


def read_document(name: str, content: bytes, *, link: str = "", includes: Includes | None = None) -> Document:
    """Each format's library is imported when it is needed, since all are slow to import."""
    if len(content) > MAX_BYTES:
        raise InvalidInputError(f"{name}: it is larger than {MAX_BYTES // 2**20} MiB.")
    if content.startswith(b"%PDF-"):
        from kibitz.shared.formats.documents.pdf.read import read_pdf

        return _read_binary(read_pdf, name, content)
    if content.startswith(b"PK\x03\x04"):
        from kibitz.shared.formats.documents.office.read import read_office

        return _read_binary(read_office, name, content)
    if content.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise InvalidInputError(
            f"{name}: this is an old or password-protected Office file. Save it as docx, pptx, xlsx or PDF."
        )
    if name.lower().endswith(_BINARY_SUFFIXES):
        raise InvalidInputError(f"{name}: it is not what its name says. It may be empty, or a sign-in page.")
    return _read_text(name, decode_lines(name, content), link, includes or Includes())


def _read_binary(read: Callable[[str, bytes], Document], name: str, content: bytes) -> Document:
    try:
        return read(name, content)
    except InvalidInputError:
        raise
    except Exception as error:  # The libraries pass on whatever their zip, XML and stream readers raise.
        raise InvalidInputError(f"{name}: it is damaged or cut short ({error}).") from error


def _read_text(name: str, text: str, link: str, includes: Includes) -> Document:
    from kibitz.shared.formats.documents.markup import read_html, read_markdown
    from kibitz.shared.formats.documents.plain_text import read_plain_text

    check_length(name, len(text))
    # Both come with pasted text, and neither can be seen.
    text = _TERMINAL_COLOR.sub("", text).replace("\xa0", " ")
    if name.lower().endswith(MARKDOWN_SUFFIXES):
        return read_markdown(text, name=name, link=link, includes=includes)
    if name.lower().endswith(".rst"):
        from kibitz.shared.formats.documents.rst import render_rst, suits_docutils

        if suits_docutils(text):
            return read_html(render_rst(name, text, includes), name=name, link=link, is_page=False)
    if name.lower().endswith(_HTML_SUFFIXES) or _PAGE_START.match(text):
        return read_html(text, name=name, link=link)
    return read_plain_text(text)
