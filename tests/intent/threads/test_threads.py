import pytest

from kibitz.cli.services import running
from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, ROLE_USER, Utterance
from kibitz.contracts.v1.threads_pb2 import UnsortedMessages
from kibitz.contracts.v1.threads_rpc import ThreadClient
from kibitz.contracts.v1.turn_pb2 import RoomMessage
from kibitz.gateway.publisher import Publisher
from kibitz.intent.threads import sorter
from kibitz.shared.agents.agent import Agent, CatalogSpec, ConstraintSpec
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from tests.support.model_server import Error, ModelServer


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
async def assign(model):
    async with (
        Host.open(model.settings()) as host,
        running(host, ["state", "intent"]),
        Runtime("test", host) as runtime,
    ):

        async def assigned(*messages, catalog=None):
            agent = await Publisher(runtime).publish(Bundle(Agent(name="bot", catalog=catalog)))
            for number, each in enumerate(messages, 1):
                each.number, each.message.id = number, str(number)
                each.message.sent_at += 1_800_000_000 + 15 * number
            context = [each for each in messages if each.conversation_id]
            request = UnsortedMessages(agent=agent, context=context, fresh=messages[len(context) :])
            return (await runtime.client(ThreadClient).assign(request)).placements

        yield assigned


def said(user, text, conversation="", addressed=False, role=ROLE_USER, **more):
    message = Utterance(user=user, text=text, role=role, **more)
    return RoomMessage(message=message, conversation_id=conversation, addressed=addressed)


def exchange():
    return [
        said("ann", "Where can I get good sushi?", "a", addressed=True),
        said("ann", "Try the sushi bar by the harbour.", "a", role=ROLE_ASSISTANT),
    ]


def grouping(placements):
    """A letter for each conversation, in the order that they appear."""
    letters = {}
    return "".join(letters.setdefault(each.conversation_id, chr(97 + len(letters))) for each in placements)


async def test_two_interleaved_conversations_are_told_apart_with_no_model_call(assign, model):
    placements = await assign(
        said("ann", "Where should we go for dinner tonight?"),
        said("dev", "Does anyone know why my printer keeps jamming?"),
        said("bob", "I would love sushi for dinner"),
        said("eli", "Try cleaning the printer's rollers"),
        said("ann", "bob: sushi again? We had that on Monday"),
        said("dev", "thanks eli, the rollers were filthy"),
    )
    assert grouping(placements) == "ababab"
    assert not model.requests


async def test_two_conversations_with_no_names_in_them_stay_apart(assign):
    placements = await assign(
        said("ann", "I want Thai food tonight"),
        said("dev", "my laptop will not boot after the update"),
        said("bob", "I'm vegetarian, so it needs veggie options"),
        said("eli", "have you tried safe mode?"),
        said("dev", "yes and it just hangs"),
        said("ann", "and nothing too expensive"),
        said("eli", "then reinstall the driver"),
        said("ann", "what do you recommend for us?"),
    )
    assert grouping(placements) == "ababbaba"


async def test_wishes_that_the_catalog_knows_belong_together(assign):
    constraints = [
        ConstraintSpec(key="cuisine", description="The style of food."),
        ConstraintSpec(key="price", description="What one person will spend."),
    ]
    placements = await assign(
        said("dev", "Anyone know how to fix a flat bike tire?"),
        said("ann", "Who's up for dinner? I'm thinking Mexican"),
        said("eli", "You need a patch kit and tire levers"),
        said("bob", "I'm in, but I'm gluten-free"),
        said("dev", "Thanks, where do I buy a patch kit?"),
        said("cat", "Keep it under $20 for me"),
        catalog=CatalogSpec(domain="restaurants", constraints=constraints),
    )
    assert grouping(placements) == "ababab"


async def test_a_reply_joins_its_conversation_and_a_new_day_starts_another(assign):
    printer = said("ann", "Is the printer fixed yet?", sent_at=86_400)
    placements = await assign(*exchange(), printer, said("bob", "Agreed!", reply_to="1", sent_at=86_400))
    assert [each.conversation_id == "a" for each in placements] == [False, True]


@pytest.mark.parametrize(
    ("following", "for_bot"),
    [
        ([said("ann", "Is it expensive?")], True),
        ([said("bob", "Does it have parking?", reply_to="2")], True),
        ([said("bob", "I have been to that sushi bar")], False),
        ([said("bob", "That sushi bar is great"), said("ann", "bob, want to come along?")], False),
        ([said("ann", "Is it expensive?", sent_at=3600)], False),
    ],
    ids=["follow-up", "reply to the bot", "bystander", "to someone else", "much later"],
)
async def test_only_someone_who_is_talking_to_the_bot_is_answered_unasked(assign, following, for_bot):
    assert (await assign(*exchange(), *following))[-1].for_bot == for_bot


@pytest.mark.parametrize(
    ("answer", "continues"), [({"conversation": 0}, False), ({"conversation": 1}, True), (Error(400), True)]
)
async def test_the_model_settles_only_a_doubtful_message_that_must_be_answered(
    assign, model, monkeypatch, answer, continues
):
    monkeypatch.setattr(sorter, "_SURE", 1)
    model.answer = answer
    await assign(*exchange(), said("ann", "Is the sushi expensive?"))
    assert not model.requests
    [placement] = await assign(*exchange(), said("ann", "Is the sushi expensive?", addressed=True))
    assert (placement.conversation_id == "a") == continues
    assert "harbour" in model.requests[0].prompt
