"""Tasks: a front end's requests for titles, tags and follow-ups, which are no part of the chat.

A person can type any wording, but cannot set a header. So only a task that a header names has its own prompt sent to
the model. One that is recognised by its wording gets our prompt, and an answer no larger than a title or a short list.
"""

import json
import re
import tomllib
from importlib.resources import files

from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER, Utterance
from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.front_end_task_pb2 import FrontEndTask, FrontEndTaskResult
from kibitz.contracts.v1.front_end_task_rpc import FrontEndTaskClient
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.http.openai.request import AgentRequest, Caller
from kibitz.gateway.http.openai.transcript import USER, Transcript
from kibitz.gateway.turns.client import Updates, reply_updates
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.history_digests import HISTORY_MESSAGES
from kibitz.shared.language.markdown import clip
from kibitz.shared.models.chat.context_window import cut
from kibitz.shared.platform.bus.payer import charged_to, payer_of
from kibitz.shared.platform.storable import storable

_PROMPTS = tomllib.loads(files(__package__).joinpath("task_prompts.toml").read_text("utf-8"))
_OPEN_WEBUI, _QUOTED_CHAT = "### Task:", "<chat_history>"
_LIBRECHAT = re.compile(r"5-word-or-less title for the conversation|concise title in the detected language")
_OPENING_CHARACTERS = 300
_JSON_KEY = re.compile(r'\{\s*"(title|tags|follow_ups|queries|text|prompt)"\s*:')
_FIRST_WORDS = re.compile(r"^\|*>?user: *\"?(\S.*)", re.IGNORECASE | re.MULTILINE)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+", re.MULTILINE)
_TITLE_CHARACTERS = 40
_CHAT_TOKENS, _ANSWER_TOKENS = 4000, 150


def is_task(body: AgentRequest, transcript: Transcript, caller: Caller) -> bool:
    """Without the header, a task is a front end's whole template: alone, not streamed, and quoting the chat."""
    if caller.has_task_header:
        return True
    if body.stream or body.previous_turn_id or len(transcript.texts) > 1:
        return False
    prompt = _prompt(transcript)
    opening = prompt[:_OPENING_CHARACTERS].lstrip()
    if opening.startswith(_OPEN_WEBUI):
        return _QUOTED_CHAT in prompt and bool(_JSON_KEY.search(prompt))
    return bool(_LIBRECHAT.search(opening) and _FIRST_WORDS.search(prompt))


async def run_task(runtime: Runtime, body: AgentRequest, transcript: Transcript, caller: Caller) -> Updates:
    await runtime.agents.current(body.model)
    yield Turn()
    prompt = _prompt(transcript)
    asked = _JSON_KEY.search(prompt)
    key, result = asked[1] if asked else "title", FrontEndTaskResult()
    task = _with_client_prompt(body, transcript) if caller.has_task_header else _with_own_prompt(body, prompt, key)
    if task:
        with charged_to(caller.person and payer_of(caller.person)):
            result = await runtime.client(FrontEndTaskClient).run(task)
    if caller.has_task_header and result.text:
        text = result.text
    else:
        entries = _entries(result.text, key) if result.text else []
        title = entries[0] if entries else _first_words(transcript)
        value = {"title": title, "text": "", "prompt": ""}.get(key, entries)
        text = json.dumps({key: value}, ensure_ascii=False) if asked or body.json_field else title
    for update in reply_updates(Outcome(text=text, usage=result.usage)):
        yield update


def _prompt(transcript: Transcript) -> str:
    return transcript.texts[-1] if transcript.texts else transcript.instructions


def _with_client_prompt(body: AgentRequest, transcript: Transcript) -> FrontEndTask:
    messages = transcript.utterances(range(len(transcript.texts))[::-1][:HISTORY_MESSAGES])
    return FrontEndTask(
        agent=body.model, instructions=transcript.instructions, messages=messages, max_tokens=body.token_limit
    )


def _with_own_prompt(body: AgentRequest, prompt: str, key: str) -> FrontEndTask | None:
    """None for free text, such as a completion of what is being typed."""
    if key not in _PROMPTS:
        return None
    start = _FIRST_WORDS.search(prompt, max(prompt.find(_QUOTED_CHAT), 0))
    chat = prompt[start.start() :] if start else prompt.partition(_QUOTED_CHAT)[2]
    return FrontEndTask(
        agent=body.model,
        instructions=f"{_PROMPTS['preamble']} {_PROMPTS[key]['ask']}",
        messages=[Utterance(role=ROLE_USER, text=cut(storable(chat), _CHAT_TOKENS))],
        max_tokens=_ANSWER_TOKENS,
    )


def _entries(answer: str, key: str) -> list[str]:
    shape = _PROMPTS[key]
    lines = (clip(line.strip('"* '), shape["characters"]) for line in _BULLET.sub("", answer).splitlines())
    return list(filter(None, lines))[: shape["entries"]]


def _first_words(transcript: Transcript) -> str:
    quoted = _FIRST_WORDS.search(_prompt(transcript))
    earlier = [text for role, text in zip(transcript.roles[:-1], transcript.texts, strict=False) if role == USER]
    return clip(storable(quoted[1] if quoted else next(iter(earlier), "")), _TITLE_CHARACTERS) or "New chat"
