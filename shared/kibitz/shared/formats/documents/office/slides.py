"""PowerPoint: a section to a slide, with its speaker's notes."""

from collections.abc import Iterator
from typing import Any

import anydoc
from lxml import etree

from kibitz.shared.formats.documents.blocks import raised
from kibitz.shared.formats.documents.office.html import HtmlWriter, heading
from kibitz.shared.formats.documents.office.model import CODE_MARK, MONOSPACED, plain_text
from kibitz.shared.formats.documents.office.package import OFF, Package, remove

_SLIDE_MARK = "\u2063slide "


def prepare_slides(package: Package) -> bool:
    """Drops what is hidden, and says if there was any. anydoc does not tell slides apart, so each gets a mark."""
    main = package.main_part()
    paths = dict(package.related(main, "slide"))
    has_hidden_text = False
    for number, entry in enumerate(package.xml(main).findall("{*}sldIdLst/{*}sldId"), 1):
        slide = package.xml(paths[next(value for key, value in entry.items() if key.endswith("}id"))])
        hidden = [each for each in slide.iter("{*}cNvPr") if each.get("hidden", "0") not in OFF]
        for unshown in [entry] if slide.get("show") in OFF else [each.getparent().getparent() for each in hidden]:
            has_hidden_text = True
            remove(unshown)
        for properties in slide.iter("{*}rPr"):
            if not properties.get("baseline", "0").startswith(("0", "-")):
                for text in properties.itersiblings("{*}t"):
                    text.text = raised(text.text or "")
        for paragraph in slide.iterfind(".//{*}sp/{*}txBody/{*}p"):
            _mark_code(paragraph)
        for shapes in slide.findall("{*}cSld/{*}spTree"):
            shapes.insert(0, _mark(slide, number))
    return has_hidden_text


def _mark_code(paragraph: Any) -> None:
    fonts = [run.find("{*}rPr/{*}latin") for run in paragraph.iterchildren("{*}r")]
    if fonts and all(font is not None and MONOSPACED.search(font.get("typeface", "")) for font in fonts):
        for text in paragraph.findall("{*}r/{*}t")[:1]:
            text.text = CODE_MARK + (text.text or "")


def _mark(slide: Any, number: int) -> Any:
    own = etree.QName(slide).namespace
    drawing = own.replace("presentationml", "drawingml")
    return etree.fromstring(
        f'<sp xmlns="{own}"><txBody><p xmlns="{drawing}"><r><t>{_SLIDE_MARK}{number}</t></r></p></txBody></sp>'
    )


def slides_html(name: str, document: anydoc.Document) -> Iterator[str]:
    writer = HtmlWriter(name, document.notes)
    slides: list[tuple[str, list[anydoc.Block]]] = []
    for block in document.blocks:
        if (text := plain_text(block)).startswith(_SLIDE_MARK):
            slides.append((text.removeprefix(_SLIDE_MARK), []))
        else:
            slides[-1][1].append(block)
    for number, content in slides:
        title = next((block for block in content if block.kind == "heading"), None)
        text = plain_text(title) if title else ""
        if (body := writer.html([block for block in content if block is not title])) or text:
            yield heading(2, f"Slide {number}: {text}" if text else f"Slide {number}") + body
