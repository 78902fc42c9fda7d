"""Shows the sections of the documents that answer a question."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby

from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.response.templates.phrasebook import PARAGRAPH_BREAK, Phrasebook
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.knowledge import TITLE_SEPARATOR
from kibitz.shared.language import markdown
from kibitz.shared.language.document_markdown import harmless, top_blocks
from kibitz.shared.language.text import language, words

Asked = Move.Consult | Move.Task

_MOST_SEE_ALSO = 3
_LONGEST_BESIDE_OTHER_MOVES = 600
_AFTER_SENTENCE = re.compile(r"(?<=[.!?] )|(?<=[。！？])")


def answer(asked: Asked, request: ReplyRequest, agent: Agent, say: Phrasebook) -> list[str]:
    """Empty if no section answers it."""
    shown = _shown(asked, request, agent)
    if shown and _is_aside(request, agent):
        question = asked.question if isinstance(asked, Move.Consult) else asked.text
        return [_set(shown, _excerpt(shown[0].text, question, agent.language))]
    # A long section is stored in parts, which have one heading.
    runs = (list(run) for _, run in groupby(shown, _place))
    written = [_set(parts, *(each.text for each in parts)) for parts in runs]
    if shown and len(request.moves) == 1 and not agent.catalog and (others := _see_also(asked, shown, request)):
        written.append(say("see_also", links="; ".join(others)))
    return written


def shown_numbers(moves: Sequence[Move], request: ReplyRequest, agent: Agent) -> set[int]:
    """Of the sections that the templates show for those moves."""
    parts = (asked for move in moves for asked in (move.consult, move.task))
    return {each.number for asked in parts for each in _shown(asked, request, agent)}


def _is_aside(request: ReplyRequest, agent: Agent) -> bool:
    """A shop's policy beside an offer must not bury it."""
    return agent.catalog is not None and len(request.moves) > 1


def _place(section: Citation) -> tuple[str, str]:
    return section.source, section.title


def _numbered(numbers: Sequence[int], request: ReplyRequest) -> list[Citation]:
    return [each for number in numbers for each in request.passages if each.number == number]


def _shown(asked: Asked, request: ReplyRequest, agent: Agent) -> list[Citation]:
    best = _numbered(asked.answer_numbers[: 1 if _is_aside(request, agent) else None], request)
    return sorted(best, key=lambda each: each.position) if len(set(map(_place, best))) == 1 else best


def _set(parts: Sequence[Citation], *texts: str) -> str:
    """A single line follows its heading on that line. Anything longer stands under it."""
    text = PARAGRAPH_BREAK.join(map(harmless, texts))
    marks = "".join(f"[{each.number}]" for each in parts)
    if parts[0].lesson_id and words(text)[: len(named := words(parts[0].title))] == named:
        # It has no heading, and is named by its first words.
        return (PARAGRAPH_BREAK if "\n" in text else " ").join([text, marks])
    document, *headings = (parts[0].title or parts[0].source).split(TITLE_SEPARATOR)
    if "\n" not in text and [kind for kind, _ in top_blocks(text)] == ["paragraph"]:
        heading = markdown.one_line([document, *headings][-1])
        return f"{markdown.bold(heading + ('' if heading.endswith((*'?？!:.',)) else ':'))} {text} {marks}"
    heading = TITLE_SEPARATOR.join(dict.fromkeys([document, *headings[-1:]]))
    return f"{markdown.bold(heading)} {marks}{PARAGRAPH_BREAK}{text}"


def _see_also(asked: Asked, shown: Sequence[Citation], request: ReplyRequest) -> list[str]:
    cited = {each.link for each in shown}
    others = {it.link: it.title for it in _numbered(asked.passage_numbers, request) if it.link and it.link not in cited}
    return [markdown.link(title, link) for link, title in others.items()][:_MOST_SEE_ALSO]


def _excerpt(text: str, question: str, language_code: str) -> str:
    """The stretch of whole sentences, items and blocks that has the most of the question's words."""
    if len(text) <= _LONGEST_BESIDE_OTHER_MOVES:
        return text
    terms = language(language_code).terms
    pieces = [
        piece
        for kind, block in top_blocks(text)
        for piece in (_AFTER_SENTENCE.split(block) if kind == "paragraph" else [block])
    ]
    asked = set(terms(question))
    shared = [asked.intersection(terms(piece)) for piece in pieces]

    def stretch(start: int) -> slice:
        fitting = sum(size <= _LONGEST_BESIDE_OTHER_MOVES for size in accumulate(map(len, pieces[start:])))
        return slice(start, start + max(fitting, 1))

    # The opening wins a tie. Any other stretch opens with what was asked, since the details follow that.
    starts = [at for at in range(len(pieces)) if not at or shared[at]]
    best = max(map(stretch, starts), key=lambda each: len(set().union(*shared[each])), default=slice(0))
    return "".join(pieces[best])
