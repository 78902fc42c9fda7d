"""Front ends ask the same model for titles, tags and follow-ups. Those requests are no part of the chat."""

import json
import re

from kibitz.contracts.v1.errand_pb2 import Errand
from kibitz.contracts.v1.errand_rpc import ErrandClient
from kibitz.contracts.v1.turn_pb2 import Outcome, Turn
from kibitz.gateway.http.openai.conversation import Updates, answered
from kibitz.gateway.http.openai.request import Caller, CompletionRequest
from kibitz.gateway.http.openai.transcript import USER, Transcript
from kibitz.shared.bus.payer import payer
from kibitz.shared.markdown import clip
from kibitz.shared.runtime import Runtime
from kibitz.shared.turns.resent import HISTORY_MESSAGES
from kibitz.shared.turns.submission import storable
from kibitz.shared.users import user_digest

_OPEN_WEBUI = "### Task:"
_LIBRECHAT = re.compile(r"5-word-or-less title for the conversation|concise title in the detected language")
_OPENING_CHARACTERS = 300
_JSON_KEY = re.compile(r'\{\s*"(title|tags|follow_ups|queries|text|prompt)"\s*:')
_FIRST_WORDS = re.compile(r"^\|*>?user: *\"?(\S.*)", re.IGNORECASE | re.MULTILINE)
_TITLE_CHARACTERS = 40


def is_errand(transcript: Transcript, caller: Caller) -> bool:
    prompt = _prompt(transcript)
    opening = prompt[:_OPENING_CHARACTERS].lstrip()
    # Open WebUI wraps a real question about a document in the same heading.
    is_open_webui = opening.startswith(_OPEN_WEBUI) and ("<chat_history>" in prompt or "<context>" not in prompt)
    return caller.names_task or is_open_webui or bool(_LIBRECHAT.search(opening))


async def run_errand(runtime: Runtime, body: CompletionRequest, transcript: Transcript, caller: Caller) -> Updates:
    await runtime.agents.current(body.model)
    yield Turn()
    messages = transcript.utterances(range(len(transcript.texts))[::-1][:HISTORY_MESSAGES])
    errand = Errand(
        agent=body.model, instructions=transcript.instructions, messages=messages, max_tokens=body.token_limit
    )
    booked_to = payer.set(caller.person and user_digest(caller.person))
    try:
        result = await runtime.client(ErrandClient).run(errand)
    finally:
        payer.reset(booked_to)
    for update in answered(Outcome(text=result.text or _without_model(transcript, body), usage=result.usage)):
        yield update


def _prompt(transcript: Transcript) -> str:
    return transcript.texts[-1] if transcript.texts else transcript.instructions


def _without_model(transcript: Transcript, body: CompletionRequest) -> str:
    """A title is the person's first words. Of anything else there is none, in the shape that was asked for."""
    prompt = _prompt(transcript)
    quoted = _FIRST_WORDS.search(prompt)
    earlier = [text for role, text in zip(transcript.roles[:-1], transcript.texts, strict=False) if role == USER]
    title = clip(storable(quoted[1] if quoted else next(iter(earlier), "")), _TITLE_CHARACTERS) or "New chat"
    asked = _JSON_KEY.search(prompt)
    if not asked and not body.wants_json:
        return title
    key = asked[1] if asked else "title"
    return json.dumps({key: {"title": title, "text": "", "prompt": ""}.get(key, [])}, ensure_ascii=False)
