"""Holds a reply's citations to the sections that the model was shown, and lists those that it cites."""

from collections.abc import AsyncGenerator, Container, Sequence
from contextlib import aclosing

from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.response.citation_marks import MarkScanner
from kibitz.response.templates.phrasebook import PARAGRAPH_BREAK, Phrasebook
from kibitz.shared.language import markdown


async def without_invented_citations(
    written: AsyncGenerator[ReplyPiece, None], request: ReplyRequest
) -> AsyncGenerator[ReplyPiece, None]:
    """What the model finds by searching again is added to the request, as found for each of its questions."""
    shown: set[int] = set()

    def checked(mark: str, before: str) -> str:
        numbers = markdown.numbers_of(mark)
        # A section's own footnote, or a list of ports, is known by being copied.
        copied = [before.split()[-1] + mark] if before.strip() else []
        copied += [mark.strip()] if "," in mark and shown.isdisjoint(numbers) else []
        texts = (request.context.message.text, *(each.text for each in request.passages))
        if any(each in text for text in texts for each in copied):
            return markdown.as_no_citation(mark)
        if shown.issuperset(numbers):
            return mark
        real = ", ".join(str(number) for number in numbers if number in shown)
        return real and f"{mark[: mark.index('[')]}[{real}]"

    marks = MarkScanner(checked)
    async with aclosing(written):
        async for piece in written:
            shown.update(each.number for each in piece.passages)
            _add_found(piece.passages, request)
            piece.text = marks.feed(piece.text)
            yield piece
    yield ReplyPiece(text=marks.feed("", final=True))


def _add_found(passages: Sequence[Citation], request: ReplyRequest) -> None:
    known = {each.number for each in request.passages}
    found = [each for each in passages if each.number not in known]
    request.passages.extend(found)
    for move in request.moves:
        if move.HasField("consult"):
            move.consult.passage_numbers.extend(each.number for each in found)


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
