"""Finds the pages of a site that repeat another."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from statistics import mode

from kibitz.shared.agents.knowledge import TITLE_SEPARATOR
from kibitz.shared.authoring.knowledge.copies import DocumentCopy
from kibitz.shared.authoring.sites.addresses import page_key, path_of

_LINK_TARGET = re.compile(r"\]\([^\s)]*\)")
_SOURCE_FILE = re.compile(r"/([^/]+)\.(?:mdx?|rst)(?:\.txt)?$")
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff]")
_PHRASE_WORDS = 5
_PHRASES_A_SECTION = 24
_MOST = 2 / 3

Phrase = tuple[str, ...]


def text_key(page: DocumentCopy) -> int:
    """Without the links' targets, which differ with the address that the page was read at."""
    texts = tuple(_LINK_TARGET.sub("]", section.text) for section in page.sections)
    # A page with no title of its own is named after its address.
    return hash((texts, page.sections[0].title if sum(map(len, texts)) < 200 and page.sections else ""))


def distinct(pages: Mapping[str, DocumentCopy], home: str) -> list[str]:
    """The keys of those with a text of their own. Of equal ones, the first with no problem and no query is kept."""
    pages = {key: page for key, page in pages.items() if page.sections}
    sources = set(_source_files(pages))
    pages = {key: page for key, page in pages.items() if page.url not in sources}
    # A theme that is set up wrongly names the home page as the original of every page.
    named = {key: page_key(page.canonical) for key, page in pages.items() if page.canonical}
    original = {key: other for key, other in named.items() if other in pages and other not in (key, home, "")}
    own = [key for key in pages if key not in original or original[key] in original]
    by_text: dict[int, str] = {}
    for key in sorted(own, key=lambda key: (bool(pages[key].problem), "?" in key)):
        by_text.setdefault(text_key(pages[key]), key)
    return sorted(by_text.values())


def _source_files(pages: Mapping[str, DocumentCopy]) -> Iterator[str]:
    """The addresses behind "View source" and "View as Markdown": the page's name and title are the file's."""
    files = {page.url: (found[1], page) for page in pages.values() if (found := _SOURCE_FILE.search(page.url))}
    for page in (page for page in pages.values() if files and page.is_html):
        title = page.sections[0].title.partition(TITLE_SEPARATOR)[0]
        for name, file in (files[link] for link in page.links if link in files and not files[link][1].is_html):
            if name in ("index", PurePosixPath(path_of(page.url)).stem) and title in file.sections[0].searched_text:
                yield file.url


def with_repeats_marked(pages: Mapping[str, DocumentCopy]) -> dict[str, DocumentCopy]:
    """The files among them. Of a manual's own PDF or EPUB, only what its pages lack is used."""
    files = {key: page for key, page in pages.items() if not page.is_html}
    samples = {key: [_sample(section.text) for section in file.sections] for key, file in files.items()}
    sought = {phrase for sections in samples.values() for sample in sections for phrase in sample}
    found_on = {
        phrase: key
        for key, page in pages.items()
        if sought and page.is_html
        for section in page.sections
        for phrase in sought.intersection(_phrases(section.text))
    }
    return {key: replace(file, repeated=_repeated(samples[key], found_on)) for key, file in files.items()}


def _repeated(samples: list[list[Phrase]], found_on: Mapping[Phrase, str]) -> tuple[int, ...]:
    """Only if most of the file is made of several pages. One like a single page may be about another model."""
    originals: dict[int, str] = {}
    for at, sample in enumerate(samples):
        if len(pages := [found_on[phrase] for phrase in sample if phrase in found_on]) > _MOST * len(sample):
            originals[at] = mode(pages)
    is_most = 2 * sum(len(samples[at]) for at in originals) > sum(map(len, samples))
    return tuple(originals) if is_most and len(set(originals.values())) > 1 else ()


def _sample(text: str) -> list[Phrase]:
    phrases = list(_phrases(text))
    return phrases[:: len(phrases) // _PHRASES_A_SECTION + 1]


def _phrases(text: str) -> Iterator[Phrase]:
    words = _WORD.findall(_LINK_TARGET.sub("]", text).lower())
    return zip(*(words[at:] for at in range(_PHRASE_WORDS)), strict=False)
