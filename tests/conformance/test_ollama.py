"""The same cases on a real Ollama, as far as a model that talks nonsense can take them.

Ollama refuses neither a prompt that is too long nor a picture for a blind model: it drops what it cannot use.
"""

import json

import httpx2
import pytest
from tokenizers import Tokenizer

from kibitz.shared.platform.errors import KibitzError
from tests.support.front_desk import RESTAURANTS, TEAL_PNG, house_rules, price_list
from tests.support.ollama import WEIGHTS, WINDOW
from tests.support.providers.exchange import Request
from tests.support.web_server import Page, WebServer

pytestmark = [pytest.mark.slow, pytest.mark.long, pytest.mark.timeout(900)]


class Relay(WebServer):
    """Stands before Ollama, and notes each call of the model with its status and the tokens that were read."""

    def __init__(self, ollama_url):
        super().__init__()
        self.pages["*"] = self._pass_on
        self._target = ollama_url.removesuffix("/v1")
        self.calls = []
        # On a busy machine, this model reads for longer than the default time-out.
        self.environment = {"OPENAI_BASE_URL": f"{self.url}/v1", "KIBITZ_MODEL": "tiny", "KIBITZ_MODEL_TIMEOUT": "400"}

    def _pass_on(self, visit):
        url = self._target + visit.target
        answer = httpx2.request(visit.method, url, content=visit.body, timeout=400, trust_env=False)
        if visit.target == "/v1/chat/completions":
            chunks = [json.loads(line[6:]) for line in answer.text.splitlines() if line.startswith("data: {")]
            read = sum(chunk["usage"]["prompt_tokens"] for chunk in chunks if chunk.get("usage"))
            self.calls.append((Request("chat", visit.json, visit.json), answer.status_code, read))
        return Page(answer.content, answer.status_code, {"Content-Type": answer.headers["Content-Type"]})

    @property
    def statuses(self):
        return [status for _, status, _ in self.calls]

    def assert_nothing_was_dropped(self):
        tokenizer = Tokenizer.from_file(WEIGHTS / "tokenizer.json").compile()
        for request, status, read in self.calls:
            assert status != 200 or len(tokenizer.encode(request.prompt).ids) <= read < WINDOW


@pytest.fixture
def ollama(connect, ollama_url):
    return connect(Relay(ollama_url))


async def test_a_plain_reply(ollama, desk):
    async with desk.open(temperature=0) as ann:
        result = await ann.say("What is the capital of France?")
    assert "Paris" in result.text
    assert ollama.statuses == [200]
    assert result.usage.input_tokens == ollama.calls[0][2]


async def test_a_reading_is_asked_for_by_its_schema_and_the_turn_is_answered(ollama, desk):
    async with desk.open(temperature=0, catalog={"items": RESTAURANTS}) as ann:
        result = await ann.say("I want Italian food")
    assert (ollama.calls[0][0].format, ollama.statuses[0]) == ("json_schema", 200)
    assert [item.id for item in result.items] == ["verde"]
    ollama.assert_nothing_was_dropped()


async def test_a_tool_is_called_and_its_result_is_used(ollama, desk, monkeypatch):
    monkeypatch.setenv("KIBITZ_MODEL", "tiny-tools")
    async with desk.open(temperature=0, **desk.tools) as ann:
        result = await ann.say("Where is parcel 7?")
    assert (result.text, desk.parcels_sought, ollama.statuses) == ("It is on shelf 70.", ["7"], [200, 200])


async def test_tools_for_a_model_without_them_fail_with_the_reason(ollama, desk):
    async with desk.open(**desk.tools) as ann:
        with pytest.raises(KibitzError, match=r"tools.*KIBITZ_MODEL"):
            await ann.say("Where is parcel 1?")
    assert 200 not in ollama.statuses
    assert len(ollama.calls) <= 3


async def test_the_person_is_told_that_a_picture_is_not_seen(ollama, desk):
    async with desk.open(temperature=0) as ann:
        result = await ann.say("What colour is this?", picture=TEAL_PNG)
    assert result.text
    assert any("label.png" in notice for notice in result.personal_notices)


async def test_the_servers_window_is_used_and_never_overrun(ollama, desk):
    rules = house_rules(15)
    async with desk.open(temperature=0, prompt=rules) as ann:
        for number in range(5):
            await ann.say(f"Letter {number}. {'The parcel has still not come to the right door. ' * 40}Say OK.")
    assert all(rules in request.instructions for request, _, _ in ollama.calls)
    assert max(read for _, _, read in ollama.calls) > WINDOW / 3
    ollama.assert_nothing_was_dropped()


async def test_a_message_of_figures_does_not_push_the_prompt_out(ollama, desk):
    async with desk.open(temperature=0, prompt=house_rules(5)) as ann:
        await ann.say(f"{price_list(130)}\nSay OK.")
    assert ollama.statuses == [200]
    ollama.assert_nothing_was_dropped()


async def test_a_prompt_beyond_the_window_fails_the_turn(ollama, desk):
    async with desk.open(prompt=house_rules(120)) as ann:
        with pytest.raises(KibitzError, match="prompt"):
            await ann.say("Hello")
    assert ollama.calls == []
