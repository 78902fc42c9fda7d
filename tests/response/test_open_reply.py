import asyncio
from contextlib import aclosing

import pytest

from kibitz.contracts.v1.common_pb2 import ROLE_ASSISTANT, ROLE_USER, Usage, Utterance
from kibitz.contracts.v1.knowledge_pb2 import ConsultResult
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.contracts.v1.state_pb2 import StoredFile
from kibitz.contracts.v1.turn_pb2 import Citation, File, TurnContext, TurnOptions
from kibitz.shared.agents.agent import Agent, KnowledgeSpec
from kibitz.shared.bus.transport import NobodyServesError
from kibitz.shared.errors import ModelUnavailableError, UnavailableError
from tests.response.scene import AGENT, CHAT, CRANE, OFFER, answer, found, pieces, reply, speak, tell
from tests.support.model_server import STALL, Error, Reply

PIRATE = Agent(name="pirate", prompt="Talk like a pirate.")
LIBRARIAN = Agent(name="librarian", knowledge=KnowledgeSpec())
SHOP = AGENT.model_copy(update={"knowledge": KnowledgeSpec()})
TAGGED = Agent(name="tagged", tags=["note"])
RETURNS = Citation(title="Returns", source="policy.md", text="Bring it back within *30* days.")
SHIPPING = Citation(title="Shipping", source="policy.md", text="We ship on Mondays.")


class Services:
    """Stands in for knowledge, state and the tag interpreter. An answer that is an error is raised."""

    def __init__(self, passages=(), generated=(), unread=None):
        self.passages, self.generated, self.unread, self.requests = passages, generated, unread, []

    async def consult(self, request):
        self.requests.append(request)
        if isinstance(self.passages, Exception):
            raise self.passages
        return ConsultResult(passages=self.passages, unread=self.unread)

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
    received = await pieces(CHAT, agent=PIRATE, model=model, history=history, text="6 x 7?")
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
        await pieces(CHAT, agent=PIRATE, model=model, text="Hi")


async def test_a_reply_that_is_dropped_cancels_the_model_call(server, model):
    server.script(Reply("Arr", STALL))
    async with aclosing(speak(CHAT, agent=PIRATE, model=model, text="Hi")) as stream:
        assert (await anext(stream)).text == "Arr"
    assert await asyncio.to_thread(server.requests[0].abandoned.wait, 30)


@pytest.mark.parametrize("agent", [TAGGED, Agent(name="handy", tools={})])
async def test_an_agent_with_tags_or_tools_is_handed_to_the_interpreter(server, model, agent):
    peers = Services(generated=["Noted", "."])
    assert await reply(CHAT, agent=agent, model=model, peers=peers, text="<llmi:x>") == "Noted."
    assert [(each.role, each.text) for each in peers.requests[0].messages[1:]] == [("user", "<llmi:x>")]
    assert server.requests == []


async def test_an_interpreter_that_is_down_costs_only_its_feature(server, model):
    server.script("Plain")
    peers = Services(generated=[NobodyServesError("down")])
    notice, text, _ = await pieces(CHAT, agent=TAGGED, model=model, peers=peers, text="Hi")
    assert "tag interpreter" in notice.notices[0]
    assert text.text == "Plain"


@pytest.mark.parametrize("written", [[], ["Half"]])
async def test_an_interpreter_that_dies_halfway_leaves_the_turn_to_be_resumed(model, written):
    peers = Services(generated=[*written, UnavailableError()])
    with pytest.raises(UnavailableError):
        await pieces(CHAT, agent=TAGGED, model=model, peers=peers, text="Hi")


@pytest.mark.parametrize("agent", [LIBRARIAN, SHOP])
async def test_only_the_passages_that_were_cited_are_listed(server, model, agent):
    server.script("On `days[1]`, Mondays [2], not [7].")
    peers = Services([RETURNS, SHIPPING])
    received = await pieces(CHAT, agent=agent, model=model, peers=peers, text="When?", standalone="When do you ship?")
    assert "".join(piece.text for piece in received).endswith("[7].\n\nSources: [2] Shipping (policy.md)")
    assert [citation.number for piece in received for citation in piece.citations] == [2]
    assert "[2] Shipping: We ship on Mondays." in server.requests[0].prompt
    assert peers.requests[0].query == "When do you ship?"


async def test_with_no_model_the_best_passage_is_quoted():
    assert await reply(CHAT, agent=LIBRARIAN, peers=Services([RETURNS, SHIPPING]), text="Returns?") == (
        "This is the closest that I found: “Bring it back within \\*30\\* days.” [1]"
        "\n\nSources: [1] Returns (policy.md)"
    )
    assert (await reply(CHAT, agent=LIBRARIAN, peers=Services(), text="Returns?")).startswith("I don't know")


async def test_a_catalog_agent_quotes_the_passage_when_its_model_is_down(server, model):
    server.answer = Error(401)
    *_, notice, quote = await pieces(CHAT, agent=SHOP, model=model, peers=Services([RETURNS]), text="Returns?")
    assert "OPENAI_API_KEY" in notice.notices[0]
    assert quote.citations[0].title == "Returns"


async def test_a_catalog_agent_stays_checked_unless_a_document_speaks(server, model):
    server.answer = "Golden Lotus is great."
    for move, peers in ((CHAT, Services()), (OFFER, Services([RETURNS]))):
        assert "Golden Lotus" not in await reply(move, agent=SHOP, model=model, peers=peers, text="Hi")


async def test_documents_that_cannot_be_searched_cost_only_a_notice(server, model):
    server.script("Hi")
    notice, text, _ = await pieces(CHAT, agent=LIBRARIAN, model=model, peers=Services(UnavailableError("Down.")))
    assert (list(notice.notices), text.text) == (["The documents could not be searched. Down."], "Hi")


async def test_uploaded_documents_are_searched_and_images_are_shown(server, model):
    server.script("A cat")
    photo, report = File(id="p", media_type="image/png"), File(id="r", name="r.pdf", media_type="application/pdf")
    context, peers = TurnContext(uploads=[report, photo], options=TurnOptions(attachments=[photo])), Services()
    await reply(CHAT, agent=Agent(name="eyes", model="gpt-4o"), model=model, peers=peers, context=context, text="See?")
    assert list(peers.requests[0].files) == [report]
    assert server.requests[0].messages[-1]["content"][1]["image_url"]["url"].endswith("cG5n")


@pytest.mark.parametrize("in_older_uploads", [[], [RETURNS]])
async def test_a_new_attachment_that_the_message_does_not_match_is_read_from_its_start(server, model, in_older_uploads):
    server.script("A summary")
    report, peers = File(id="r", name="r.pdf", media_type="application/pdf"), Services(in_older_uploads)
    context = TurnContext(uploads=[report], options=TurnOptions(attachments=[report]))
    await reply(CHAT, agent=PIRATE, model=model, peers=peers, context=context, text="Summarise this")
    assert [request.query for request in peers.requests] == ["Summarise this", ""]


@pytest.mark.parametrize(("choice", "used"), [("quick", "small"), ("costly", "scripted"), ("gpt-9", "scripted")])
async def test_a_person_chooses_only_among_the_choosable_models(server, model, choice, used):
    server.script("Hi")
    agent = Agent(name="a", models={"quick": {"model": "small", "choosable": True}, "costly": "large"})
    await reply(CHAT, agent=agent, model=model, context=TurnContext(settings={"model": choice}), text="Hi")
    assert server.requests[0].body["model"] == used


async def test_a_dispatcher_is_told_of_the_agents_in_service(server, model):
    server.script("Hi")
    desk = Agent(name="desk", prompt="Choose:\n{agents}", agents=("cook", "gone"))
    await reply(CHAT, agent=desk, model=model, others=[Agent(name="cook", description="Recipes")], text="Hi")
    assert server.requests[0].prompt.startswith("Choose:\ncook: Recipes\n\n")


@pytest.mark.parametrize(
    ("agent", "is_new", "notices"),
    [(PIRATE, True, ["No text."]), (PIRATE, False, []), (Agent(name="coder", tags=["code"]), True, [])],
)
async def test_an_unreadable_upload_is_reported_once_unless_code_can_read_it(server, model, agent, is_new, notices):
    server.script("Hi")
    sheet, peers = File(id="s", name="sales.xlsx"), Services(unread={"s": "No text."})
    context = TurnContext(uploads=[sheet], options=TurnOptions(attachments=[sheet] if is_new else []))
    received = await pieces(CHAT, agent=agent, model=model, peers=peers, context=context, text="Look")
    assert [notice for piece in received for notice in piece.notices] == notices


async def test_passages_do_not_keep_a_model_from_its_tools(model):
    peers = Services([RETURNS])
    agent = Agent(name="handy", knowledge=KnowledgeSpec(), tools={})
    await reply(CHAT, agent=agent, model=model, peers=peers, text="Has my return arrived?")
    assert "use your tools" in peers.requests[-1].messages[0].text


async def test_a_question_that_the_catalog_cannot_answer_goes_to_the_documents():
    peers = Services([RETURNS])
    moves = tell(answer("Can I return it?", found(CRANE)), answer("Is it quiet?", CRANE))
    assert (await reply(moves, agent=SHOP, peers=peers)).endswith("Returns (policy.md)")
    assert "policy.md" not in await reply(tell(answer("Is it quiet?", CRANE)), agent=SHOP, peers=peers)
    assert [request.query for request in peers.requests] == ["Can I return it?"]
