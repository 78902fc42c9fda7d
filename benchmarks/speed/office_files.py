"""The processor time to read large PDF, Office and EPUB files into sections.

python -m benchmarks.speed.office_files [FILE ...]    With no file, made-up ones.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from kibitz.shared.formats.documents.sections import read_sections
from tests.support.documents import book, pdf, shape, slides, word_xml, workbook

LINE = "The server reads its settings when it starts, so restart it after each change."


def made_up() -> Iterator[tuple[str, bytes]]:
    yield "300 pages of 50 lines.pdf", pdf(*[[LINE] * 50] * 300)
    yield "10,000 paragraphs.docx", word_xml(f"<w:p><w:r><w:t>{LINE}</w:t></w:r></w:p>" * 10_000)
    yield "300 slides.pptx", slides(*[shape("Step", "title") + shape(LINE) * 5] * 300)
    yield "100,000 cells.xlsx", workbook(lambda file: [file.active.append(["Tea", *range(9)]) for _ in range(10_000)])
    yield "10,000 paragraphs.epub", book({f"{at}.xhtml": "<h1>Step</h1>" + f"<p>{LINE}</p>" * 100 for at in range(100)})


if __name__ == "__main__":
    for name, content in [(path, Path(path).read_bytes()) for path in sys.argv[1:]] or made_up():
        seconds = []
        for _ in range(2):
            began = time.process_time()
            read_sections(name, content, name)
            seconds.append(time.process_time() - began)
        print(f"| {name} | {min(seconds):.2f} s |")
