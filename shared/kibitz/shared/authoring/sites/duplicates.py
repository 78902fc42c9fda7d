"""Finds the pages of a site that repeat another."""

import re
from collections.abc import Mapping

from kibitz.shared.authoring.knowledge.copies import DocumentCopy
from kibitz.shared.authoring.sites.addresses import page_key

_LINK_TARGET = re.compile(r"\]\([^\s)]*\)")


def text_key(page: DocumentCopy) -> int:
    """Without the links' targets, which differ with the address that the page was read at."""
    texts = tuple(_LINK_TARGET.sub("]", section.text) for section in page.sections)
    # A page with no title of its own is named after its address.
    return hash((texts, page.sections[0].title if sum(map(len, texts)) < 200 and page.sections else ""))


def distinct(pages: Mapping[str, DocumentCopy], home: str) -> list[str]:
    """The keys of those with a text of their own. Of equal ones, the first with no problem and no query is kept."""
    pages = {key: page for key, page in pages.items() if page.sections}
    # A theme that is set up wrongly names the home page as the original of every page.
    named = {key: page_key(page.canonical) for key, page in pages.items() if page.canonical}
    original = {key: other for key, other in named.items() if other in pages and other not in (key, home, "")}
    own = [key for key in pages if key not in original or original[key] in original]
    by_text: dict[int, str] = {}
    for key in sorted(own, key=lambda key: (bool(pages[key].problem), "?" in key)):
        by_text.setdefault(text_key(pages[key]), key)
    return sorted(by_text.values())
