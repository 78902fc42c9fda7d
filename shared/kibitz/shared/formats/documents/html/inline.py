"""The text within a paragraph or a cell, as Markdown."""

import re
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import quote, urljoin, urlsplit

from kibitz.shared.formats.documents.blocks import code_span, escaped
from kibitz.shared.formats.documents.document import check_length
from kibitz.shared.formats.documents.html.tree import BLOCKS, Element

_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_CODE = {"code", "kbd", "samp", "tt", "pre"}
_SCHEMES = ("http", "https", "mailto", "tel", "ftp")
_SPACE = re.compile(r"\s+")
_SPACES = re.compile(r"  +")
_UNSAFE_IN_LINK = re.compile(r"[\s()<>\\|`]")
_SOURCE_SUFFIX = re.compile(r"(?:(?<![^/])(?:index|README))?\.mdx?(?=$|[#?])")
_BRACKET = re.compile(r"(\\.|`[^`]*`)|[\[\]]")
_LINE_CLASSES = {"line", "token-line", "code-line", "highlight-line"}
_MAX_ADDRESS = 2_000


class InlineWriter:
    def __init__(self, name: str, base: str) -> None:
        self._name = name
        self._base = base
        self._address_characters = 0

    def write(self, nodes: Iterable[Element | str]) -> str:
        lines = _SPACES.sub(" ", self._join(nodes, frozenset())).split("\n")
        return "  \n".join(filter(None, map(str.strip, lines))).replace("\0", " ")

    def _join(self, nodes: Iterable[Element | str], around: frozenset[str]) -> str:
        parts = []
        # The parser gives text in pieces, and editors cut one bold phrase into several elements.
        for mark, group in groupby(nodes, lambda node: "" if isinstance(node, str) else _EMPHASIS.get(node.tag)):
            if mark == "":
                parts.append(escaped(_SPACE.sub(" ", "".join(map(str, group)))))
            elif mark is None:
                parts += [self._element(node, around) for node in group if isinstance(node, Element)]
            else:
                inner = [child for node in group if isinstance(node, Element) for child in node.children]
                text = self._join(inner, around | {mark})
                parts.append(text if mark in around else _wrapped(text, mark, mark))
        return "".join(parts)

    def _element(self, element: Element, around: frozenset[str]) -> str:
        tag = element.tag
        if tag == "br":
            return "\n"
        if tag == "img":
            return escaped(_SPACE.sub(" ", element.get("alt")))
        if tag == "input":
            return ("[x] " if "checked" in element.attributes else "[ ] ") * (element.get("type") == "checkbox")
        if tag in _CODE and "a" not in element.inner_tags:
            # NUL stands for a space that must not be collapsed.
            code = code_text(element).replace("\n", " ")
            return code.replace(core, code_span(core).replace(" ", "\0"), 1) if (core := code.strip()) else code
        if tag == "a" and "a" not in around:
            return self._link(element, self._join(element.children, around | {"a"}))
        text = self._join(element.children, around)
        if tag == "sup" and text.strip().lstrip("-\u2212").isdecimal():
            return f"^{text}"
        return f"\n{text}\n" if tag in BLOCKS else text

    def _link(self, element: Element, text: str) -> str:
        if element.get("href").startswith("#") and (number := element.text().strip("[]")).isdecimal():
            return f"[^{number}]"  # A footnote. `[1]` would read as a citation.
        if not (text.strip() and (address := absolute(self._base, element.get("href").strip()))):
            return text
        # Each use of a relative address repeats the page's.
        self._address_characters += len(address)
        check_length(self._name, self._address_characters)
        if element.text() == address:
            return text.replace(text.strip(), address, 1)
        label = _BRACKET.sub(lambda found: found[1] or f"\\{found[0]}", text.replace("\n", " "))
        return _wrapped(label, "[", f"]({address})")


def absolute(base: str, href: str) -> str:
    """Empty unless it is an address that a reader can follow from anywhere."""
    try:
        if href and base and not urlsplit(href).scheme:
            # From the address of a source file, as on a git host, the others are source files too.
            is_source = _SOURCE_SUFFIX.search(urlsplit(base).path)
            href = urljoin(base, href if is_source else _SOURCE_SUFFIX.sub("", href, count=1) or ".")
        if urlsplit(href).scheme not in _SCHEMES or len(href) > _MAX_ADDRESS:
            return ""
    except ValueError:
        return ""
    return _UNSAFE_IN_LINK.sub(lambda found: quote(found[0]), href)


def code_text(element: Element) -> str:
    """Exact. Highlighters end a line with a line break, a `<br>`, a block, or several of those."""
    parts: list[str] = []

    def end_line() -> None:
        if parts and not parts[-1].endswith("\n"):
            parts.append("\n")

    def visit(parent: Element) -> None:
        after_line = False
        for child in parent.children:
            if isinstance(child, str):
                if text := child.removeprefix("\n") if after_line else child:
                    parts.append(text)
                after_line = False
            elif child.tag == "br":
                parts.extend(() if after_line else "\n")
                after_line = False
            elif after_line := child.tag in BLOCKS - {"td"} or not _LINE_CLASSES.isdisjoint(child.classes):
                end_line()
                before = len(parts)
                visit(child)
                parts.extend("\n" * (len(parts) == before))
                end_line()
            else:
                visit(child)

    visit(element)
    return "".join(parts).replace("\xa0", " ")


def _wrapped(text: str, before: str, after: str) -> str:
    """Markdown wants the spaces outside the marks."""
    if not (core := text.strip()):
        return text
    start = text.index(core[0])
    return f"{text[:start]}{before}{core}{after}{text[start + len(core) :]}"
