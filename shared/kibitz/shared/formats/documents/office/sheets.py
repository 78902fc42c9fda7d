"""Excel: a section to a sheet, with its values as they are shown."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import anydoc
from lxml import etree

from kibitz.shared.formats.documents import blocks as markdown
from kibitz.shared.formats.documents.document import Document, Outline
from kibitz.shared.formats.documents.office.model import grid_of, plain_text
from kibitz.shared.formats.documents.office.package import OFF, Package, remove

_HIDDEN = re.compile(rb'<(?:\w+:)?(?:row|col|sheet) [^<>]*(?:hidden="(?:1|true)"|state="(?:veryH|h)idden")')
_UNUSED_FORMAT = "65000"


def prepare_sheets(package: Package) -> bool:
    """Drops what is struck out, and says if anything is hidden, which anydoc leaves out itself."""
    main = package.main_part()
    for _, path in package.related(main, "sharedStrings"):
        if b"strike" in package.read(path):
            for mark in package.xml(path).findall(".//{*}rPr/{*}strike"):
                if mark.get("val") not in OFF:
                    remove(mark.getparent().getparent())
    for _, path in package.related(main, "styles"):
        _blank_struck_cells(package, path)
    sheets = (path for _, path in package.related(main, "worksheet"))
    return any(_HIDDEN.search(package.read(path)) for path in (main, *sheets))


def _blank_struck_cells(package: Package, path: str) -> None:
    styles = package.xml(path)
    fonts = enumerate(styles.iterfind("{*}fonts/{*}font"))
    struck = {str(at) for at, font in fonts if any(mark.get("val") not in OFF for mark in font.iter("{*}strike"))}
    namespace = etree.QName(styles).namespace
    if (formats := styles.find("{*}numFmts")) is None:
        formats = etree.SubElement(styles, etree.QName(namespace, "numFmts"))
    etree.SubElement(formats, etree.QName(namespace, "numFmt"), numFmtId=_UNUSED_FORMAT, formatCode=";;;")
    for style in styles.iterfind("{*}cellXfs/{*}xf"):
        if style.get("fontId") in struck:
            style.set("numFmtId", _UNUSED_FORMAT)


def read_sheets(name: str, blocks: list[anydoc.Block]) -> Document:
    """Not by way of HTML, which costs many times as much for each cell."""
    outline = Outline(name)
    for block in blocks:
        if block.kind == "heading":
            outline.heading(2, plain_text(block))
        elif (table := block.table) is not None:
            outline.add(_tables(grid_of(name, table, _cell)))
    return outline.document()


def _cell(blocks: list[anydoc.Block]) -> str:
    return markdown.escaped(" ".join(map(plain_text, blocks)))


def _tables(grid: list[list[str]]) -> Iterator[str]:
    """A sheet may hold titles, notes and several tables, with empty rows between them."""
    table: list[list[str]] = []
    for is_filled, group in groupby(grid, any):
        rows = list(group) if is_filled else []
        if rows and table and _goes_on(table, rows):
            table += rows
        elif rows:
            yield from _table(table)
            titles = next((at for at, row in enumerate(rows) if _has_columns(row)), len(rows))
            yield from (block for row in rows[:titles] for block in markdown.paragraph(max(row)))
            table = rows[titles:]
    yield from _table(table)


def _table(rows: list[list[str]]) -> Iterator[str]:
    if rows:
        header, *body = map(list, zip(*filter(any, zip(*rows, strict=True)), strict=True))
        if len(body) > 1 and any(a and a == b for a, b in pairwise(header)) and not any(map(_is_figure, body[0])):
            # Merged headings stand above those of their columns.
            header = [" ".join(dict.fromkeys(pair)).strip() for pair in zip(header, body.pop(0), strict=True)]
        yield from markdown.table(header, body) if body else markdown.table([], [header])


def _has_columns(row: list[str]) -> bool:
    return len(set(row) - {""}) > 1


def _goes_on(table: list[list[str]], rows: list[list[str]]) -> bool:
    """Rows go on with a table if their figures stand where its own do, and no heading does."""
    figures = [at for at, cell in enumerate(table[-1]) if _is_figure(cell)]
    first = next((row for row in rows if _has_columns(row)), None)
    if first is None:
        return False
    if any(map(_is_figure, first)) or not figures:
        return any(_is_figure(first[at]) for at in figures) or _filled(first) == _filled(table[0])
    return False


def _filled(row: list[str]) -> list[bool]:
    return list(map(bool, row))


def _is_figure(cell: str) -> bool:
    return any(map(str.isdigit, cell))
