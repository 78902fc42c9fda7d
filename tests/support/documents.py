"""Small documents in the binary formats."""

import io
import zipfile

import docx
import openpyxl
import pypdf
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from kibitz.shared.formats.documents.sections import read_sections


def pdf(*pages, password=None):
    writer = pypdf.PdfWriter()
    font = _named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for lines in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = _named(Font=_named(F1=font))
        stream = ContentStream(None, writer)
        stream.set_data(
            f"BT /F1 12 Tf 14 TL 50 800 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode("cp1252")
        )
        page.replace_contents(stream)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    return _saved(writer.write)


def word(*blocks):
    """A block is a style with its text, or a table as a list of rows."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, list):
            for row, texts in zip(document.add_table(len(block), len(block[0])).rows, block, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        else:
            document.add_paragraph(block[1], block[0])
    return _saved(document.save)


def _named(**entries):
    values = {key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


def _saved(save):
    content = io.BytesIO()
    save(content)
    return content.getvalue()


def drawn_pdf(*pages, edit=None):
    """Each page is a list of what `text` and `rule` give. `edit` is handed the writer."""
    writer = pypdf.PdfWriter()
    fonts = {
        name: _named(Type="/Font", Subtype="/Type1", BaseFont=f"/{name}", Encoding="/WinAnsiEncoding")
        for name in ("Helvetica", "Helvetica-Bold", "Courier")
    }
    for marks in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = _named(Font=_named(**fonts))
        stream = ContentStream(None, writer)
        stream.set_data("\n".join(marks).encode("cp1252"))
        page.replace_contents(stream)
    if edit:
        edit(writer)
    return _saved(writer.write)


def text(x, y, words, size=10, font="Helvetica"):
    """`y` is measured from the top."""
    return f"BT /{font} {size} Tf {x} {842 - y} Td ({words}) Tj ET"


def rule(x1, y1, x2, y2):
    return f"{x1} {842 - y1} m {x2} {842 - y2} l S"


def archive(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for path, part in parts.items():
            file.writestr(path, part)
    return content.getvalue()


def _relations(*relations):
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    entries = (
        f'<Relationship Id="r{at}" Type="{kinds}/{kind}" Target="{to}"/>' for at, (kind, to) in enumerate(relations)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(entries)}</Relationships>'


def word_xml(body, **parts):
    """From the XML inside the body, and inside parts such as `styles`, `numbering` and `footnotes`."""
    spaces = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml"'
    )
    parts = {"styles": ""} | parts
    return archive(
        {
            "_rels/.rels": _relations(("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": _relations(*((kind, f"{kind}.xml") for kind in parts)),
            "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
            **{f"word/{kind}.xml": f"<w:{kind} {spaces}>{xml}</w:{kind}>" for kind, xml in parts.items()},
        }
    )


def shape(words, kind="", properties=""):
    placeholder = f'<p:ph type="{kind}"/>' if kind else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="2" name="" {properties}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>'
        f"<p:txBody><a:p><a:r><a:t>{words}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


def slides(*shapes, notes=None, hidden=()):
    """The XML of each slide's shapes. `notes` and `hidden` go by the slide's number."""
    base = "http://schemas.openxmlformats.org"
    spaces = (
        f'xmlns:p="{base}/presentationml/2006/main" xmlns:a="{base}/drawingml/2006/main" '
        f'xmlns:r="{base}/officeDocument/2006/relationships"'
    )
    numbers = range(1, len(shapes) + 1)
    entries = "".join(f'<p:sldId id="{255 + number}" r:id="r{number - 1}"/>' for number in numbers)
    parts = {
        "_rels/.rels": _relations(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": f"<p:presentation {spaces}><p:sldIdLst>{entries}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relations(*(("slide", f"{number}.xml") for number in numbers)),
    }
    for number, xml in enumerate(shapes, 1):
        tree = f"<p:cSld><p:spTree>{xml}</p:spTree></p:cSld>"
        parts[f"ppt/{number}.xml"] = f'<p:sld {spaces} show="{int(number not in hidden)}">{tree}</p:sld>'
    for number, words in (notes or {}).items():
        tree = f"<p:cSld><p:spTree>{shape(words, 'body')}</p:spTree></p:cSld>"
        parts[f"ppt/n{number}.xml"] = f"<p:notes {spaces}>{tree}</p:notes>"
        parts[f"ppt/_rels/{number}.xml.rels"] = _relations(("notesSlide", f"n{number}.xml"))
    return archive(parts)


def book(chapters, names=None, **parts):
    """The bodies of the chapters by file, in reading order; the names that the table of contents gives them."""
    items = "".join(
        f'<item id="{file}" href="{file}" media-type="application/xhtml+xml"/>' for file in sorted(chapters)
    )
    links = "".join(f'<a href="{file}">{name}</a>' for file, name in (names or {}).items())
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": f"<package><metadata><title>Tea</title></metadata><manifest>{items}"
            '<item id="n" href="nav.xhtml" properties="nav"/>'
            '<item id="s" href="s.css" media-type="text/css"/></manifest>'
            f"<spine>{''.join(f'<itemref idref={file!r}/>' for file in chapters)}</spine></package>",
            "b/nav.xhtml": f"<nav>{links}</nav>",
            "b/s.css": ".draft { display: none }",
            **{
                f"b/{file}": f"<html><head><title/></head><body>{chapters[file]}</body></html>"
                for file in sorted(chapters)
            },
            **parts,
        }
    )


def workbook(fill):
    """`fill` is handed an empty workbook."""
    fill(file := openpyxl.Workbook())
    return _saved(file.save)


def sections_of(name, content):
    return [(section.title, section.text) for section in read_sections(name, content, name)[0]]
