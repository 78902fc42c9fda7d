"""The tool with which the model searches the documents again."""

import asyncio

from kibitz.contracts.stored.v1.steps_pb2 import ToolResult
from kibitz.contracts.v1.tag_interpreter_pb2 import DocumentsRead
from kibitz.shared.agents.turns.documents import DocumentSearch
from kibitz.shared.models.markup.sections import sections_text, sections_that_fit
from kibitz.tag_interpreter.reply_state import ReplyState
from kibitz.tag_interpreter.tools.search import Search, search_tool

_MOST_NEW_SECTIONS = 8


class KnowledgeSearch(Search):
    """What it finds is recorded, since the model's later text cites that by number."""

    tool = search_tool(
        "search_knowledge",
        "Finds more numbered passages in the documents. Only if those that you have lack the answer, and other "
        "words, such as the documents' own term or a page that they refer to, may find it.",
    )

    def __init__(self, reply: ReplyState, read: DocumentsRead) -> None:
        super().__init__()
        self._reply = reply
        self._numbered = {each.number: each for each in read.passages}
        self._shown = set(read.shown_numbers)
        # Two searches of one step must not give out the same numbers.
        self._in_turn = asyncio.Lock()

    async def find(self, query: str, step: str, among: int) -> ToolResult:
        reply = self._reply
        async with self._in_turn:
            result = await reply.run_once(
                step, self.tool.name, query, ToolResult, lambda: self._new_sections(query, among), acts=False
            )
            self._numbered |= {each.number: each for each in result.passages}
            self._shown |= {each.number for each in result.passages}
        reply.unreported.passages.extend(result.passages)
        return result

    async def _new_sections(self, query: str, among: int) -> ToolResult:
        reply = self._reply
        documents = DocumentSearch(reply.runtime, reply.agent, reply.context, known=list(self._numbered.values()))
        numbers = await documents.search_own(query)
        new = [
            it for number in numbers if number not in self._shown for it in documents.passages if it.number == number
        ]
        # Half of a result's usual share, since the prompt already has sections.
        kept = sections_that_fit(new[:_MOST_NEW_SECTIONS], reply.result_tokens // (2 * among))
        return ToolResult(text=sections_text(kept) or "Nothing more was found.", passages=kept)
