"""A small made-up catalog, and the response service speaking for it."""

from kibitz.contracts.stored.v1.catalog_pb2 import Evidence, Fact, Item, Question
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_IS, STRENGTH_HARD, Constraint, DialogueState
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.contracts.v1.retrieval_pb2 import Answer
from kibitz.response.checker.names import CatalogNames
from kibitz.response.service import ResponseService
from kibitz.response.writer.model_writer import Clients
from kibitz.shared.agents.agent import Agent, CatalogSpec, ConstraintSpec, FieldRoles
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.platform.bus.transport import NobodyServesError
from kibitz.shared.platform.errors import NotFoundError
from kibitz.shared.platform.settings import Settings

CATALOG = CatalogSpec(
    domain="restaurants",
    constraints=(ConstraintSpec(key="location", in_explanation=False), ConstraintSpec(key="price range")),
    roles=FieldRoles(price="price"),
    unexplained_fields=("address",),
)
AGENT = Agent(name="town", catalog=CATALOG)
ROWS = [
    CatalogItem("1", "Paper Crane", {"parking": False, "tags": ["Japanese"]}),
    CatalogItem("2", "Mr. Noodle", {"outdoor_seating": True}),
    CatalogItem("3", "Golden Lotus", {"tags": ["Vegan", "Thai"]}),
    CatalogItem("4", "Paper Crane Express"),
    CatalogItem("5", "Ember"),
]
WANTS = {"location": "Mill Lane", "dish": "ramen", "price range": "under $25", "mood": "quiet"}
STATE = DialogueState(
    constraints=[
        Constraint(key=key, value=value, operator=OPERATOR_IS, strength=STRENGTH_HARD) for key, value in WANTS.items()
    ]
)
CRANE = Item(
    id="1",
    name="Paper Crane",
    price="$18",
    distance_km=1.23,
    evidence=[
        Evidence(id="r1", text="The ramen has a deep, smoky broth.", aspect="ramen"),
        Evidence(id="r2", text="It's quiet, and the staff are never rude", aspect="quiet"),
    ],
    objections=[Evidence(id="r3", text="My ramen was cold.", aspect="ramen")],
    facts=[
        Fact(field="tags", label="cuisine", value="Japanese"),
        Fact(field="parking", label="parking", value="no", holds=False),
        Fact(field="address", label="address", value="9 Mill Lane"),
    ],
)
NOODLE = Item(
    id="2",
    name="Mr. Noodle",
    evidence=[Evidence(id="r4", text="Springy noodles in every bowl of ramen! Huge portions.", aspect="ramen")],
    unknown=["price range"],
    unsupported=["quiet"],
)
OFFER = Move(offer=Move.Offer(items=[CRANE, NOODLE], request=STATE))
TASK = Move(task=Move.Task())


def chat(kind):
    return Move(chat=Move.Chat(kind=kind))


def consult(*numbers, question="", answers=1):
    return Move(consult=Move.Consult(question=question, passage_numbers=numbers, answer_numbers=numbers[:answers]))


def no_match(request=STATE, **shortfall):
    return Move(no_match=Move.NoMatch(shortfall=shortfall, request=request))


def tell(*answers):
    return Move(tell=Move.Tell(answers=answers))


def answer(text, *items, **question):
    return Answer(question=Question(text=text, **question), items=items)


def found(item, **what):
    return Item(id=item.id, name=item.name, **what)


class Directory:
    """Gives the agent under test for the empty reference."""

    def __init__(self, agent, others):
        self._agents = {"": agent, **{other.name: other for other in others}}

    async def current(self, name):
        if name not in self._agents:
            raise NotFoundError(name)
        return AgentRef(name=name)

    async def get(self, ref):
        return self._agents[ref.name]


class NoInterpreter:
    async def generate(self, _):
        raise NobodyServesError("down")
        yield


def reply_request(text="", **fields):
    request = ReplyRequest(**fields)
    request.context.message.text = text
    return request


def speak(*moves, agent=AGENT, model=None, state=STATE, others=(), clients=None, **request):
    async def catalog_names(_):
        return CatalogNames(ROWS)

    service = ResponseService(
        Clients(Directory(agent, others), state=clients, tags=clients or NoInterpreter()),
        catalog_names,
        model or ModelClient(Settings(openai_base_url=None, openai_api_key=None)),
    )
    return service.reply(reply_request(moves=moves, state=state, with_tools=True, **request))


async def pieces(*moves, **options):
    """Without the last, which has only the result."""
    return [piece async for piece in speak(*moves, **options) if not piece.result]


async def reply(*moves, **options):
    return "".join(piece.text for piece in await pieces(*moves, **options))
