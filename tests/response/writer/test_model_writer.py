import asyncio
from contextlib import aclosing

import pytest

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, ROLE_USER, File, Usage, Utterance
from kibitz.contracts.stored.v1.turn_pb2 import Citation, TurnOptions
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.contracts.v1.state_pb2 import StoredFile
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.shared.agents.agent import Agent, KnowledgeSpec
from kibitz.shared.platform.bus.transport import NobodyServesError
from kibitz.shared.platform.errors import ModelUnavailableError, UnavailableError
from tests.response.samples import AGENT, CRANE, TASK, answer, consult, found, pieces, reply, speak, tell
from tests.support.model_server import STALL, Error, Reply

PIRATE = Agent(name="pirate", prompt="Talk like a pirate.")
LIBRARIAN = Agent(name="librarian", knowledge=KnowledgeSpec())
SHOP = AGENT.model_copy(update={"knowledge": KnowledgeSpec()})
TAGGED = Agent(name="tagged", tags=["note"])
RETURNS = Citation(number=1, title="Returns", source="policy.md", text="Bring it back within *30* days.")
SHIPPING = Citation(number=2, title="Shipping", source="policy.md", text="We ship on Mondays.")


class Services:
    """Stands in for state and the tag interpreter. An answer that is an error is raised."""

    def __init__(self, generated=()):
        self.generated, self.requests = generated, []

    async def generate(self, request):
        self.requests.append(request)
        for each in self.generated:
            if isinstance(each, Exception):
                raise each
            yield ReplyPiece(text=each)

    async def get_file(self, _):
        return StoredFile(file=File(media_type="image/png"), content=b"png")


async def test_the_prompt_is_the_agents_own_and_the_reply_is_untouched(server, model):
    server.script(Reply("Arr, ", "**42** <b>", usage=(7, 2)))
    history = [Utterance(role=ROLE_USER, text="Hi"), Utterance(role=ROLE_ASSISTANT, text="Ahoy")]
    received = await pieces(TASK, agent=PIRATE, model=model, history=history, text="6 x 7?")
    assert [piece.text for piece in received] == ["Arr, ", "**42** <b>", ""]
    assert received[-1].usage == Usage(model_calls=1, input_tokens=7, output_tokens=2)
    assert [tuple(message.values()) for message in server.requests[0].messages] == [
        ("system", "Talk like a pirate.\n\nIt is now Thursday 1970-01-01 00:00 (UTC)."),
        ("user", "Hi"),
        ("assistant", "Ahoy"),
        ("user", "6 x 7?"),
    ]


async def test_a_model_error_fails_the_reply_with_its_cause(server, model):
    server.answer = Error(401)
    with pytest.raises(ModelUnavailableError, match="OPENAI_API_KEY"):
        await pieces(TASK, agent=PIRATE, model=model, text="Hi")


async def test_a_reply_that_is_dropped_cancels_the_model_call(server, model):
    server.script(Reply("Arr", STALL))
    async with aclosing(speak(TASK, agent=PIRATE, model=model, text="Hi")) as stream:
        assert (await anext(stream)).text == "Arr"
    assert await asyncio.to_thread(server.requests[0].abandoned.wait, 30)


@pytest.mark.parametrize("agent", [TAGGED, Agent(name="handy", tools={})])
async def test_an_agent_with_tags_or_tools_is_handed_to_the_interpreter(server, model, agent):
    clients = Services(generated=["Noted", "."])
    assert await reply(TASK, agent=agent, model=model, clients=clients, text="<llmi:x>") == "Noted."
    assert [(each.role, each.text) for each in clients.requests[0].messages[2:]] == [("user", "<llmi:x>")]
    assert server.requests == []


async def test_an_interpreter_that_is_down_costs_only_its_feature(server, model):
    server.script("Plain")
    clients = Services(generated=[NobodyServesError("down")])
    notice, text, _ = await pieces(TASK, agent=TAGGED, model=model, clients=clients, text="Hi")
    assert "tag interpreter" in notice.notices[0]
    assert text.text == "Plain"


@pytest.mark.parametrize("written", [[], ["Half"]])
async def test_an_interpreter_that_dies_halfway_leaves_the_turn_to_be_resumed(model, written):
    clients = Services(generated=[*written, UnavailableError()])
    with pytest.raises(UnavailableError):
        await pieces(TASK, agent=TAGGED, model=model, clients=clients, text="Hi")


@pytest.mark.parametrize("agent", [LIBRARIAN, SHOP])
async def test_only_the_passages_that_were_cited_are_listed(server, model, agent):
    server.script("On `days[1]`, Mondays [2], not [7].")
    received = await pieces(consult(1, 2), agent=agent, model=model, passages=[RETURNS, SHIPPING], text="When?")
    assert "".join(piece.text for piece in received).endswith("[2], not.\n\nSources: [2] Shipping (policy.md)")
    assert [citation.number for piece in received for citation in piece.citations] == [2]
    assert "[2] Shipping: We ship on Mondays." in server.requests[0].prompt


async def test_a_catalog_agent_quotes_the_passage_when_its_model_is_down(server, model):
    server.answer = Error(401)
    *_, quote, sources = await pieces(consult(1), agent=SHOP, model=model, passages=[RETURNS], text="Returns?")
    assert "OPENAI_API_KEY" in quote.notices[0]
    assert sources.citations[0].title == "Returns"


async def test_an_attached_image_is_shown(server, model):
    server.script("A cat")
    photo = File(id="p", media_type="image/png")
    context = TurnContext(uploads=[photo], options=TurnOptions(attachments=[photo]))
    await reply(
        TASK, agent=Agent(name="eyes", model="gpt-4o"), model=model, clients=Services(), context=context, text="See?"
    )
    assert server.requests[0].messages[-1]["content"][1]["image_url"]["url"].endswith("cG5n")


@pytest.mark.parametrize(("choice", "used"), [("quick", "small"), ("costly", "scripted"), ("gpt-9", "scripted")])
async def test_a_person_chooses_only_among_the_choosable_models(server, model, choice, used):
    server.script("Hi")
    agent = Agent(name="a", models={"quick": {"model": "small", "choosable": True}, "costly": "large"})
    await reply(TASK, agent=agent, model=model, context=TurnContext(settings={"model": choice}), text="Hi")
    assert server.requests[0].body["model"] == used


async def test_a_dispatcher_is_told_of_the_agents_in_service(server, model):
    server.script("Hi")
    desk = Agent(name="desk", prompt="Choose:\n{agents}", agents=("cook", "gone"))
    await reply(TASK, agent=desk, model=model, others=[Agent(name="cook", description="Recipes")], text="Hi")
    assert server.requests[0].prompt.startswith("Choose:\ncook: Recipes\n\n")


async def test_passages_do_not_keep_a_model_from_its_tools(model):
    clients, agent = Services(), Agent(name="handy", knowledge=KnowledgeSpec(), tools={})
    await reply(
        consult(1), agent=agent, model=model, clients=clients, passages=[RETURNS], text="Has my return arrived?"
    )
    assert "use your tools" in clients.requests[-1].messages[1].text


async def test_a_question_that_a_document_answers_is_not_also_said_to_be_unknown():
    asked = tell(answer("Can I return it?", found(CRANE)), answer("Is it quiet?", CRANE))
    text = await reply(asked, consult(1, question="Can I return it?"), agent=SHOP, passages=[RETURNS])
    assert "smoky broth" in text
    assert text.endswith("Returns (policy.md)")
    assert "don't know" not in text
