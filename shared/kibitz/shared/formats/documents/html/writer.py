"""Writes a page's elements into an outline, as headings and blocks of Markdown."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from kibitz.shared.formats.documents import blocks
from kibitz.shared.formats.documents.document import Outline, check_length
from kibitz.shared.formats.documents.html.inline import InlineWriter, code_text
from kibitz.shared.formats.documents.html.tables import Grids, Row, icon_name, strays, whole_number
from kibitz.shared.formats.documents.html.tree import BLOCKS, Element
from kibitz.shared.formats.html_text import HEADING_LEVELS

_QUESTION_MARKS = ("?", "\uff1f", "\u061f")
_PROSE = {"p", "li", "table", "dl", *HEADING_LEVELS}
Nodes = Iterable[Element | str]


class Writer:
    """A heading opens a section only at the top. Within a list or a quote it is a bold line."""

    def __init__(self, name: str, base: str, outline: Outline) -> None:
        self._name = name
        self._outline = outline
        self._inline = InlineWriter(name, base)
        self._grids = Grids(name)
        self._repeated_characters = 0

    def write(self, parent: Element, anchor: str = "") -> None:
        """`anchor` is that of an element which begins with this one."""
        anchor = parent.get("id") or anchor
        is_section = bool(parent.get("id")) and "section" in (parent.tag, *parent.classes)
        for is_block, group in groupby(parent.children, _is_block):
            nodes = list(group)
            if not is_block:
                text = self._inline.write(nodes)
                self._outline.add(blocks.paragraph(text))
                anchor = "" if text else anchor * is_section or _marked_anchor(nodes) or anchor
                continue
            for element in nodes:
                if isinstance(element, Element):
                    self._write_block(element, anchor)
                    anchor = "" if element.characters else _marked_anchor([element]) or anchor

    def _write_block(self, element: Element, anchor: str) -> None:
        tag = element.tag
        if tag in HEADING_LEVELS:
            if text := element.text() or " ".join(image.get("alt") for image in element.find("img")).strip():
                own = element.get("id") or anchor or _marked_anchor(element.descendants())
                self._outline.heading(HEADING_LEVELS[tag], text, own)
        elif tag == "details" and (summary := next((each for each in element.elements if each.tag == "summary"), None)):
            self._write_panel(summary, [child for child in element.children if child is not summary], element.get("id"))
        elif tag == "dl":
            for terms, definitions in _definitions(element):
                if len(terms) == 1 and (terms[0].get("id") or terms[0].text().endswith(_QUESTION_MARKS)):
                    self._write_panel(terms[0], definitions, "")
                else:
                    self.write(Element("div", children=[*terms, *definitions]))
        elif tag in ("pre", "blockquote", "ol", "dt", "summary", "title") or (
            tag in ("ul", "table") and not _is_layout(element)
        ):
            self._outline.add(self._block(element))
        else:
            self.write(element, anchor)

    def _write_panel(self, label: Element, content: list[Element | str], anchor: str) -> None:
        panel, text = Element("div", children=content), label.text()
        # Code alone means nothing without the sentence that leads up to it.
        if not text or (_is_only_code(panel) and not text.endswith(_QUESTION_MARKS)):
            self._outline.add(self._blocks([label, panel]))
            return
        with self._outline.panel(text, anchor or _marked_anchor([label, *label.descendants()])):
            self.write(panel)

    def _blocks(self, nodes: Nodes) -> list[str]:
        written: list[str] = []
        for is_block, group in groupby(nodes, _is_block):
            if is_block:
                written += [block for each in group if isinstance(each, Element) for block in self._block(each)]
            else:
                written += blocks.paragraph(self._inline.write(group))
        return written

    def _block(self, element: Element) -> list[str]:
        match element.tag:
            case "title":
                return []
            case "pre":
                return blocks.fenced(code_text(element), element.get("language"))
            case "blockquote":
                return self._counted(blocks.quoted(self._blocks(element.children)))
            case "ul" | "ol":
                return self._counted(blocks.listed(self._items(element)))
            case "table":
                return [*self._blocks(strays(element)), *self._table(element)]
            case tag if tag in HEADING_LEVELS or tag in ("dt", "summary"):
                return blocks.paragraph(self._inline.write([Element("b", children=element.children)]))
        return self._blocks(element.children)

    def _counted(self, written: list[str]) -> list[str]:
        check_length(self._name, sum(map(len, written)))
        return written

    def _items(self, parent: Element) -> list[tuple[str, list[str]]]:
        step = -1 if "reversed" in parent.attributes else 1
        count = sum(child.tag == "li" for child in parent.elements)
        number = whole_number(parent.get("start"), 1 if step > 0 else count)
        items: list[tuple[str, list[str]]] = []
        for child in _unwrapped(parent, "li"):
            if isinstance(child, Element) and child.tag == "li":
                number = whole_number(child.get("value"), number)
                if content := self._blocks(child.children):
                    items.append(_item(parent, number, content))
                number += step
            elif content := self._blocks([child]):
                # Editors put an inner list beside its item, not in it.
                items = items or [("-", [])]
                items[-1][1].extend(content)
        return items

    def _table(self, table: Element) -> Iterator[str]:
        head, body = self._grids.read(table)
        cells = {
            cell: self._blocks(cell.children) or blocks.paragraph(blocks.escaped(icon_name(cell)))
            for cell in dict.fromkeys(cell for row in head + body for cell in row)
        }
        self._repeated_characters += sum(len(block) for row in head + body for cell in row for block in cells[cell])
        check_length(self._name, self._repeated_characters * ("table" not in table.inner_tags))
        width = max(map(len, head + body), default=0)
        while head and (not body or (len(set(head[0])) == 1 < width)):
            # A title, or a header that labels no row.
            yield from blocks.paragraph("; ".join(filter(None, (_line(cells[c]) for c in dict.fromkeys(head.pop(0))))))
        header = [" ".join(_line(cells[cell]) for cell in _column(head, at)).strip() for at in range(width)]
        if "table" in table.inner_tags or any(map(_has_listing, cells)) or (width == 1 and not head):
            # A row of Markdown has no room for lines of code, or for another table.
            for row in body:
                for cell, label in dict(zip(row, header, strict=False)).items():
                    self._repeated_characters += len(label)
                    check_length(self._name, self._repeated_characters)
                    yield from [f"{label}:", *cells[cell]] if label and cells[cell] else cells[cell]
        elif body:
            lines = {cell: self._cell(cell, content) for cell, content in cells.items()}
            shown = [at for at in range(width) if header[at]]
            used = sorted({*shown, *(at for row in body for at, cell in enumerate(row) if lines[cell])})
            places = set(used)
            # A cell across the whole table is a caption for the rows below it.
            body = [row[:1] if len(set(row)) == 1 and 0 in places else row for row in body]
            rows = [[lines[cell] for at, cell in enumerate(row) if at in places] for row in body]
            for part in blocks.table([header[at] for at in used], [row for row in rows if any(row)]):
                self._repeated_characters += part.index("\n")
                check_length(self._name, self._repeated_characters)
                yield part

    def _cell(self, cell: Element, content: list[str]) -> str:
        return self._inline.write(cell.children) if "pre" in cell.inner_tags else _line(content)


def _is_block(node: Element | str) -> bool:
    return isinstance(node, Element) and (node.tag in BLOCKS or not BLOCKS.isdisjoint(node.inner_tags))


def _is_layout(element: Element) -> bool:
    """A table or a list whose parts have headings of their own arranges the page."""
    if element.inner_tags.isdisjoint(HEADING_LEVELS):
        return element.tag == "ul" and all("details" in item.inner_tags for item in element.elements)
    return "th" not in element.inner_tags


def _is_only_code(panel: Element) -> bool:
    listings = [each for each in panel.descendants() if each.tag == "pre"]
    return bool(listings) and all(each.tag not in _PROSE for each in panel.descendants())


def _has_listing(cell: Element) -> bool:
    return any("\n" in code_text(each).strip() for each in cell.find("pre"))


def _marked_anchor(nodes: Nodes) -> str:
    marks = (node.get("id") or node.get("name") * (node.tag == "a") for node in nodes if isinstance(node, Element))
    return next(filter(None, marks), "")


def _unwrapped(parent: Element, *tags: str) -> Iterator[Element | str]:
    """The children, and those of any plain wrapper around elements with these tags."""
    for child in parent.children:
        is_wrapper = isinstance(child, Element) and child.tag not in (*tags, "ul", "ol", "dl", "dd")
        if isinstance(child, Element) and is_wrapper and any(each.tag in tags for each in child.elements):
            yield from _unwrapped(child, *tags)
        else:
            yield child


def _definitions(parent: Element) -> list[tuple[list[Element], list[Element | str]]]:
    entries: list[tuple[list[Element], list[Element | str]]] = [([], [])]
    for child in _unwrapped(parent, "dt"):
        if isinstance(child, Element) and child.tag == "dt":
            if any(isinstance(each, Element) or each.strip() for each in entries[-1][1]):
                entries.append(([], []))
            entries[-1][0].append(child)
        else:
            entries[-1][1].append(child)
    return entries


def _item(parent: Element, number: int, content: list[str]) -> tuple[str, list[str]]:
    if parent.tag == "ul":
        return "-", content
    kind = parent.get("type")
    if kind in ("a", "A", "i", "I") and not content[0].startswith(("```", "|", ">")):
        # Markdown counts only in figures, and the text may speak of "point b".
        return "-", [f"{blocks.numeral(kind, number)}. {content[0]}", *content[1:]]
    return f"{max(number, 0)}.", content


def _column(rows: list[Row], at: int) -> Iterable[Element]:
    return dict.fromkeys(row[at] for row in rows if at < len(row))


def _line(content: list[str]) -> str:
    return " ".join(content)
