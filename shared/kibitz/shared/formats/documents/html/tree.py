"""A page as a tree of bounded depth. lxml's own tree would drop deep text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kibitz.shared.formats.html_text import BLOCK_TAGS, NOT_CONTENT, parse_html

MAX_DEPTH = 100
"""Deeper elements become siblings, as in a browser."""
BLOCKS = BLOCK_TAGS - {"br"} | {"td", "th", "details", "form", "fieldset", "legend", "center", "nav"}
CONTACT_SCHEMES = ("tel:", "mailto:")
_SKIPPED = NOT_CONTENT - {"nav"}
# A page may make up any number of other tags, which would fill every set above them.
_NOTED = BLOCKS | {"a", "button", "code", "img", "input", "label", "base"}


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)
    inner_tags: set[str] = field(default_factory=set)
    """Of the blocks and a few other elements within it, as it was parsed."""
    characters: int = 0
    linked_characters: int = 0
    """Those in links to pages."""

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    @property
    def classes(self) -> list[str]:
        return self.get("class").split()

    @property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def descendants(self) -> Iterator["Element"]:
        waiting = self.children[::-1]
        while waiting:
            if isinstance(child := waiting.pop(), Element):
                yield child
                waiting += child.children[::-1]

    def find(self, tag: str) -> Iterator["Element"]:
        return (each for each in self.descendants() if each.tag == tag) if tag in self.inner_tags else iter(())

    def text(self) -> str:
        """On one line."""
        return " ".join(self._spaced_text().split())

    def _spaced_text(self) -> str:
        text = "".join(child if isinstance(child, str) else child._spaced_text() for child in self.children)
        return f" {text} " if self.tag in BLOCKS or self.tag == "br" else text


def parse_tree(name: str, page: str) -> Element:
    builder = _TreeBuilder()
    parse_html(name, page, builder)
    return builder.root


class _TreeBuilder:
    """A target for lxml's parser, which ends every element that it starts."""

    def __init__(self) -> None:
        self.root = Element("")
        self.depth = self._skipped_depth = 0
        self._open = [self.root]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if tag == "svg" and "aria-label" in attributes and not self._skipped_depth:
            self._open[-1].children.append(Element(tag, attributes))
        if self._skipped_depth or tag in _SKIPPED:
            self._skipped_depth += 1
            return
        if len(self._open) > MAX_DEPTH + (tag not in BLOCKS):
            while len(self._open) > MAX_DEPTH:
                self._close()
        element = Element(tag, attributes or {})
        self._open[-1].children.append(element)
        self._open.append(element)

    def data(self, text: str) -> None:
        if not self._skipped_depth:
            self._open[-1].children.append(text)
            self._open[-1].characters += len(text.strip())

    def end(self, tag: str) -> None:
        self.depth -= 1
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif len(self._open) > self.depth + 1 or (self.depth >= MAX_DEPTH and self._open[-1].tag == tag):
            self._close()

    def close(self) -> None:
        while len(self._open) > 1:
            self._close()

    def _close(self) -> None:
        element = self._open.pop()
        parent = self._open[-1]
        if element.tag == "a" and not element.attributes.get("href", "tel:").startswith(CONTACT_SCHEMES):
            element.linked_characters = element.characters
        parent.inner_tags |= element.inner_tags
        parent.inner_tags.add(element.tag if element.tag in _NOTED else "")
        parent.characters += element.characters
        parent.linked_characters += element.linked_characters
