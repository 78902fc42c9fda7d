"""The loop: the model writes until it needs something, is given it, and goes on."""

from dataclasses import replace

from kibitz.contracts.stored.v1.steps_pb2 import ModelStep
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.shared.agents.turns.notices import OUT_OF_TOKENS
from kibitz.shared.models.chat.messages import Message, ToolCall
from kibitz.shared.models.markup.parser import FENCE
from kibitz.shared.platform.errors import ModelError, ModelUnavailableError
from kibitz.tag_interpreter.loop.repetition import passages_of
from kibitz.tag_interpreter.loop.step import take_step
from kibitz.tag_interpreter.output.layout import Gap
from kibitz.tag_interpreter.prompts.render import render
from kibitz.tag_interpreter.scope import Desk
from kibitz.tag_interpreter.tags import answers
from kibitz.tag_interpreter.tools.calls import Tools


class Writer:
    def __init__(self, desk: Desk, messages: list[Message], tools: Tools) -> None:
        self.messages = messages
        self._desk = desk
        self._tools = tools
        self._max_steps = desk.turn.agent.max_steps

    async def write(self) -> None:
        try:
            while await self._advance():
                self._desk.step += 1
        except ModelError as error:
            # A model often has nothing to add to a result that the person has already seen.
            if isinstance(error, ModelUnavailableError) or not (self._desk.step and self._desk.draft.own_text.strip()):
                raise
            self._desk.draft.report(f"The reply may be incomplete. {error}")
        finally:
            for place in self._desk.places:
                place.end()
        answers.report_if_missing(self._desk)

    async def _advance(self) -> bool:
        """Takes one step and does what it asks for. Says whether the model has to go on."""
        desk = self._desk
        desk.jobs, desk.stop = [], None
        is_last = desk.step == self._max_steps
        choice = "none" if is_last else self._tools.choice(desk.step)
        step = await take_step(desk, self.messages, self._tools.offered, choice)
        notices = [OUT_OF_TOKENS] if step.cut_short else []
        desk.draft.add(ReplyPiece(personal_notices=notices, images_unseen=step.images_unseen))
        told = [remark for job in desk.jobs if (remark := await job())]
        calls = tuple(ToolCall(call.id, call.name, call.arguments_json) for call in step.tool_calls)
        if not (desk.stop or calls or told):
            told = answers.reminders(desk, step.text)
        goes_on = bool(desk.stop or calls or told)
        if not goes_on or is_last:
            self._said(step.text)
            if desk.stop or calls:
                desk.draft.report(f"The model was stopped at its limit of {self._max_steps} steps (`max_steps`).")
            return False

        told += [await desk.stop.job() or ""] if desk.stop else []
        self._said(self._repaired(step, told), calls, step.reasoning)
        for result_id in desk.results:
            desk.said |= passages_of(desk.output_tag(result_id))
        desk.said |= passages_of(step.text, desk.stop) if desk.stop or calls else {}
        if calls:
            results = await self._tools.call(calls)
            if results is None:
                return False
            self.messages += results
        if desk.ends_with_result:
            return False
        if told:
            self._tell("\n".join(told))
        desk.draft.add(Gap.WORD if desk.stop else Gap.PARAGRAPH)
        return True

    def _repaired(self, step: ModelStep, told: list[str]) -> str:
        """The model goes on from what it should have written."""
        stop = self._desk.stop
        if stop and stop.invented:
            return step.text[: stop.element.start] + ("" if self._desk.turn.profile.prefills else told[-1])
        if stop and not stop.element.closed:
            return step.text + (f"\n{FENCE}" if stop.element.name == FENCE else f"</llmi:{stop.element.name}>")
        return step.text

    def _said(self, text: str, calls: tuple[ToolCall, ...] = (), reasoning: str = "") -> None:
        earlier = self.messages.pop() if self.messages[-1].role == "assistant" else Message("assistant", "")
        self.messages.append(replace(earlier, content=earlier.content + text, tool_calls=calls, reasoning=reasoning))

    def _tell(self, results: str) -> None:
        desk = self._desk
        if desk.turn.profile.prefills and self.messages[-1].role == "assistant" and results.startswith("<llmi:output"):
            self._said(f"\n{results}\n")
        else:
            is_last = desk.step + 1 == self._max_steps
            self.messages.append(Message("tool", render("resume.jinja", results=results, is_last=is_last)))
