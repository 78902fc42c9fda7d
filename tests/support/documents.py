"""Small documents in the binary formats."""

import io

import docx
import pypdf
from pypdf.generic import ContentStream, DictionaryObject, NameObject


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
