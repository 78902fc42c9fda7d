"""Lists the passages that a reply cites."""

import re
from collections.abc import Container, Sequence

from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.response.templates.phrasebook import PARAGRAPH_BREAK, Phrasebook
from kibitz.shared.language import markdown

CITED = re.compile(r"\[(\d{1,2}(?:, ?\d{1,2})*)\]")
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def numbers_cited(text: str) -> set[int]:
    return {int(number) for group in CITED.findall(CODE.sub("", text)) for number in group.split(",")}


def sources_line(numbers: Container[int], passages: Sequence[Citation], say: Phrasebook) -> ReplyPiece | None:
    """The list of sources that ends a reply, if it cites any."""
    cited = [passage for passage in passages if passage.number in numbers]
    line = PARAGRAPH_BREAK + say("sources", sources="; ".join(map(_source, cited)))
    return ReplyPiece(text=line, citations=cited) if cited else None


def _source(passage: Citation) -> str:
    if markdown.web_address(passage.link):
        return f"[{passage.number}] {markdown.link(passage.title or passage.source, passage.link)}"
    title, source = markdown.plain(passage.title), markdown.plain(passage.source)
    return f"[{passage.number}] " + (f"{title} ({source})" if title and source not in title else title or source)
