"""What a person wrote enters a turn's spans only with `trace_content`, whatever the model makes of it."""

import pytest
from opentelemetry.sdk.trace import Span

from kibitz.contracts.stored.v1.command_pb2 import Verb
from kibitz.shared.agents.turns.commands import verb_name
from kibitz.shared.platform.telemetry import names
from tests.support.model_server import Error, ModelServer, calling
from tests.support.shop import do, open_shop

WORD = "xylophone"
SAID = f"a jacket for my {WORD}"


@pytest.fixture
def spans(monkeypatch):
    """As they end, and so before the span store or an exporter can leave anything out."""
    ended, end = [], Span.end
    monkeypatch.setattr(Span, "end", lambda span, *when, **named: ended.append(span) or end(span, *when, **named))
    return ended


async def say_it_in_every_way(person):
    person.user = person.conversation = WORD
    await person.say(SAID)
    for verb in map(verb_name, filter(None, Verb.values())):
        for key, value in ((WORD, WORD), (WORD, "low"), ("type", WORD), (None, WORD)):
            for items in ([], [1], [WORD]):
                await person.say(
                    SAID, do("require", "type", "jacket"), do(verb, key, value, items=items), writes=[SAID]
                )
    for written in (calling(("find_order", {"number": WORD}), (WORD, {WORD: 1})), Error(400, WORD)):
        await person.say(SAID, do("act", value=SAID), writes=[written, SAID])


@pytest.mark.parametrize("switched_on", [False, True])
async def test_only_the_content_attributes_hold_a_persons_words(tmp_path, spans, switched_on):
    with ModelServer() as model:
        settings = model.settings(data_dir=tmp_path / "data", sandbox="off", trace_content=switched_on, _env_file=None)
        async with open_shop(tmp_path, settings, model) as chat:
            await say_it_in_every_way(chat())

    holding = {name for span in spans for name, value in span.attributes.items() if WORD in str(value).lower()}
    expected = {names.UNDERSTANDING, names.GEN_AI_QUERY, names.GEN_AI_TOOL_ARGUMENTS, names.GEN_AI_INPUT_MESSAGES}
    assert expected <= holding <= names.CONTENT if switched_on else not holding
    assert "execute_tool find_order" in {span.name for span in spans}
    assert not [span.name for span in spans if WORD in f"{span.name} {span.status.description}" or span.events]
