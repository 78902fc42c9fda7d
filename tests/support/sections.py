"""Reads text as a document, for tests of the readers."""

from kibitz.shared.formats.documents.sections import read_sections


def sections_of(name, text, **options):
    return read_sections(name, text.encode(), name, **options)[0]


def titled(name, text, **options):
    return [(section.title, section.text) for section in sections_of(name, text, **options)]


def text_in(name, text, **options):
    return "\n\n".join(section.text for section in sections_of(name, text, **options))
