"""Reads a web page, or a document at a URL."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from kibitz.shared.formats.documents.read import read_document
from kibitz.shared.plugins import Options, ToolError, tool
from kibitz.shared.web.fetch import fetch

MAX_BYTES = 10 * 2**20


class ReadPageOptions(Options):
    allow: tuple[str, ...] = ()
    """URLs whose host and port may be read although they are private."""
    characters: int = Field(8000, ge=100, le=40_000)

    @field_validator("allow", mode="before")
    @classmethod
    def _one_or_more(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


@tool
async def read_page(
    url: Annotated[str, "The page's address.", Field(max_length=4000)],
    options: ReadPageOptions,
    start: Annotated[int, "The character to go on from, in a long page.", Field(ge=0)] = 0,
) -> str:
    """Read the text of a web page, or of a PDF or Word document at a URL."""
    url = url if "://" in url else f"https://{url}"
    page = (await fetch(url, trusted=options.allow, max_bytes=MAX_BYTES)).checked()
    if page.is_cut:
        raise ToolError(f"The page is larger than {MAX_BYTES // 2**20} MiB.")
    name = "page.html" if page.media_type.endswith("html") else urlsplit(page.url).path.rpartition("/")[2] or "page"
    is_other_encoding = page.media_type.startswith("text/") and page.encoding != "utf-8"
    document = read_document(name, page.text.encode() if is_other_encoding else page.content)
    parts = [document.title, *(part for each in document.sections for part in (each.heading, *each.blocks))]
    text, end = "\n\n".join(filter(None, parts)), start + options.characters
    if not text.strip():
        raise ToolError("The page has no text. It may need a browser to run its scripts.")
    return text[start:end] + (f"\n\n[There is more. Go on with start={end}.]" if len(text) > end else "")
