"""Prepares a Word document: what anydoc would show though Word does not, or would miss, is put right in its XML."""

import re
from collections.abc import Callable
from typing import Any

from lxml import etree

from kibitz.shared.formats.documents.blocks import raised
from kibitz.shared.formats.documents.office.model import CODE_MARK, MONOSPACED
from kibitz.shared.formats.documents.office.package import OFF, Package, remove, value_at
from kibitz.shared.formats.documents.office.word_lists import join_lists

_CODE_STYLE = "KibitzCode"
_CODE_STYLE_NAME = re.compile(r"(?:source )?code(?: ?block)?|.*preformatted.*", re.IGNORECASE)
# A file names these styles in English, whatever language Word shows.
_HEADING_STYLE = re.compile(r"heading \d|title", re.IGNORECASE)


def prepare_word(package: Package) -> tuple[str, bool]:
    """Its title, and whether it hides any text."""
    main = package.main_part()
    body = package.xml(main)
    sheet = next((package.xml(path) for _, path in package.related(main, "styles")), None)
    editor = _Editor(f"{{{etree.QName(body).namespace}}}", sheet)
    for root in (body, *(package.xml(path) for _, path in package.related(main, "footnotes", "endnotes"))):
        editor.edit(root)
    for _, path in package.related(main, "numbering"):
        join_lists(body, package.xml(path), editor.styles)
    return editor.title, editor.has_hidden_text


class _Editor:
    def __init__(self, namespace: str, sheet: Any) -> None:
        self._w = w = namespace
        self.title = ""
        self.has_hidden_text = False
        self.styles = {} if sheet is None else {style.get(f"{w}styleId"): style for style in sheet.iter(f"{w}style")}
        self._hidden = self._styles_where(self._vanishes)
        self._code = self._styles_where(self._is_code_style)
        self._headings = self._styles_where(lambda style: bool(_HEADING_STYLE.fullmatch(self._name(style))) or None)
        self._titles = {key for key, style in self.styles.items() if self._name(style).lower() == "title"}
        if any(style.get(f"{w}default") == "1" and key in self._code for key, style in self.styles.items()):
            self._code = set()  # All of it is typewritten.
        if sheet is not None:
            style = etree.SubElement(sheet, f"{w}style", {f"{w}type": "paragraph", f"{w}styleId": _CODE_STYLE})
            etree.SubElement(style, f"{w}name", {f"{w}val": "HTML Preformatted"})

    def edit(self, root: Any) -> None:
        w = self._w
        self._open_controls(root)
        for mark in list(root.iter(f"{w}del", f"{w}moveFrom")):
            holder = mark.getparent()
            if holder.tag != f"{w}rPr":
                self.has_hidden_text |= mark.tag == f"{w}del"
                remove(holder.getparent() if holder.tag == f"{w}trPr" else mark)
        for box in list(root.iter(f"{w}checkBox")):
            self._show_tick(box)
        for table in root.iter(f"{w}tbl"):
            if value_at(table, "tblPr", "tblStyle") in self._hidden:
                for paragraph in list(table.iter(f"{w}p")):
                    self._edit_paragraph(paragraph, is_hidden=True)
        for paragraph in list(root.iter(f"{w}p")):
            self._edit_paragraph(paragraph, is_hidden=False)

    def _open_controls(self, root: Any) -> None:
        """A control gives way to its content. An empty one only asks to be filled in."""
        w = self._w
        for control in list(root.iter(f"{w}sdt")):
            if value_at(control, "sdtPr", "showingPlcHdr") not in (None, *OFF):
                for text in control.iter(f"{w}t"):
                    text.text = ""
            for child in control.findall(f"{w}sdtContent/*"):
                control.addprevious(child)
            remove(control)

    def _show_tick(self, box: Any) -> None:
        state = value_at(box, "checked")
        is_ticked = (value_at(box, "default") if state is None else state) not in (None, *OFF)
        for run in box.iterancestors(f"{self._w}r"):
            run.addprevious(self._run("☒" if is_ticked else "☐"))
            break

    def _edit_paragraph(self, paragraph: Any, is_hidden: bool) -> None:
        w = self._w
        style = value_at(paragraph, "pPr", "pStyle")
        is_hidden |= style in self._hidden
        runs = [run for run in paragraph.iter(f"{w}r") if next(run.iterancestors(f"{w}p")) is paragraph]
        shown = [run for run in runs if self._keeps(run, is_hidden)]
        marks = (value_at(paragraph, "pPr", "rPr", mark) for mark in ("del", "moveFrom", "vanish"))
        if not shown and (is_hidden or any(mark not in (None, *OFF) for mark in marks)):
            for properties in paragraph.findall(f"{w}pPr"):
                remove(properties)  # Word gives it no number.
        elif style in self._titles:
            self.title = self.title or " ".join("".join(map(self._text, shown)).split())
        elif style not in self._headings and self._is_code(paragraph, style in self._code, shown):
            for old in paragraph.findall(f"{w}pPr"):
                remove(old)
            paragraph.insert(0, properties := etree.Element(f"{w}pPr"))
            etree.SubElement(properties, f"{w}pStyle", {f"{w}val": _CODE_STYLE})
            paragraph.append(self._run(CODE_MARK))

    def _keeps(self, run: Any, is_hidden: bool) -> bool:
        if (vanishes := self._vanishes(run)) is None:
            vanishes = is_hidden or value_at(run, "rPr", "rStyle") in self._hidden
        if vanishes:
            self.has_hidden_text |= bool(self._text(run).strip())
            # The marks that begin and end a field must stay in pairs.
            for child in [child for child in run if child.tag != f"{self._w}fldChar"]:
                remove(child)
        elif value_at(run, "rPr", "vertAlign") == "superscript":
            for text in run.iterchildren(f"{self._w}t"):
                text.text = raised(text.text or "")
        return not vanishes

    def _is_code(self, paragraph: Any, by_style: bool, runs: list[Any]) -> bool:
        if value_at(paragraph, "pPr", "numPr") is not None:
            return False
        if by_style or not runs:
            return by_style or any(map(self._is_monospaced, paragraph.iterchildren(f"{self._w}pPr")))
        return all(map(self._is_monospaced, runs))

    def _is_code_style(self, style: Any) -> bool | None:
        is_named = style.get(f"{self._w}type") == "paragraph" and _CODE_STYLE_NAME.fullmatch(self._name(style))
        return True if is_named else self._is_monospaced(style)

    def _is_monospaced(self, element: Any) -> bool | None:
        font = value_at(element, "rPr", "rFonts", attribute="ascii")
        return None if font is None else bool(MONOSPACED.search(font))

    def _vanishes(self, element: Any) -> bool | None:
        value = value_at(element, "rPr", "vanish")
        return None if value is None else value not in OFF

    def _styles_where(self, says: Callable[[Any], bool | None]) -> set[str]:
        """A style that does not say is like the one that it is based on."""
        heirs: dict[str | None, list[str]] = {}
        found = []
        for key, style in self.styles.items():
            if (answer := says(style)) is None:
                heirs.setdefault(value_at(style, "basedOn"), []).append(key)
            elif answer and key:
                found.append(key)
        for key in found:
            found += heirs.pop(key, ())
        return set(filter(None, found))

    def _name(self, style: Any) -> str:
        return value_at(style, "name") or ""

    def _text(self, run: Any) -> str:
        return "".join(text.text or "" for text in run.iter(f"{self._w}t"))

    def _run(self, text: str) -> Any:
        run = etree.Element(f"{self._w}r")
        etree.SubElement(run, f"{self._w}t").text = text
        return run
