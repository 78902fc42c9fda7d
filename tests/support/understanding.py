"""Three made-up catalogs with no few-shots, understood with the real encoder."""

from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_IS, STRENGTH_HARD, DialogueState
from kibitz.dialogue.commands import plan_of
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.reader import read
from kibitz.intent.validation import validated
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.agents.catalog import CatalogItem, Review
from kibitz.shared.agents.turns.commands import intents_of, verb_name
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.settings import Settings


def _items(columns, *rows):
    return [CatalogItem(item_id, name, dict(zip(columns, fields, strict=True))) for item_id, name, *fields in rows]


DINERS = {
    "items": _items(
        ("categories", "city", "address", "price"),
        ("kumo", "Kumo Garden", ["Japanese", "Sushi Bars"], "Port Ellery", "4 Quay Road", "$30"),
        ("forno", "Il Forno Vecchio", ["Italian", "Pizza"], "Port Ellery", "12 Mill Lane", "$15"),
        ("lotus", "Lotus & Lime", ["Thai"], "Port Ellery", "80 Quay Road", "$20"),
        ("sol", "Casa del Sol", ["Mexican"], "Harwick", "3 High Street", "$12"),
        ("bun1", "Bunhouse", ["Burgers"], "Harwick", "9 High Street", "$10"),
        ("bun2", "Bunhouse", ["Burgers"], "Port Ellery", "1 Mill Lane", "$10"),
    ),
    "reviews": [
        Review("1", "kumo", "The ramen is rich, and the garden is lovely."),
        Review("2", "kumo", "Best ramen around. We sat in the garden."),
        Review("3", "forno", "The food was very spicy and too spicy for my son."),
    ],
    "domain": "restaurants",
    "constraints": [
        {"key": "location", "status": "location"},
        {"key": "cuisine", "description": "The style of food, such as Italian or Thai."},
        {"key": "dish", "description": "A dish, such as pizza, sushi or burgers.", "cumulative": True},
        {"key": "price"},
        {"key": "atmosphere"},
        {"key": "others", "description": "Any other wish.", "cumulative": True},
    ],
    "required": [{"keys": ["location"]}, {"keys": ["cuisine", "dish"]}],
    "filters": [
        {"type": "word_in", "keys": ["cuisine", "dish"], "field": "categories"},
        {"type": "value_range", "keys": ["price"], "field": "price"},
    ],
    "roles": {"city": "city", "address": "address", "price": "price"},
}

LAPTOPS = {
    "items": _items(
        ("sku", "type", "brand", "memory", "storage", "weight", "price"),
        ("aero", "Aero 13", "LP-100", "Ultrabook", "Norvik", "16 GB", "512 GB", "1.1 kg", "$999"),
        ("titan", "Titan X17", "LP-200", "Gaming", "Zephra", "32 GB", "1 TB", "3.2 kg", "$2199"),
        ("go", "Scholar Go", "LP-300", "Convertible", "Quillon", "8 GB", "256 GB", "1.3 kg", "$349"),
    ),
    "domain": "laptops",
    "constraints": [{"key": key} for key in ("type", "brand", "memory", "storage", "weight", "price")],
    "filters": [
        *({"type": "word_in", "keys": [key], "field": key} for key in ("type", "brand")),
        *({"type": "value_range", "keys": [key], "field": key} for key in ("memory", "storage", "weight", "price")),
    ],
    "roles": {"sku": "sku", "price": "price"},
}

BOOKS = {
    "language": "es",
    "items": _items(
        ("género", "precio"),
        ("niebla", "La niebla del páramo", "Misterio", "18 €"),
        ("orbita", "Órbita baja", "Ciencia ficción", "12 €"),
        ("versos", "Versos de sal", "Poesía", "9 €"),
    ),
    "domain": "libros",
    "constraints": [{"key": "género"}, {"key": "precio"}, {"key": "otros", "cumulative": True}],
    "filters": [
        {"type": "word_in", "keys": ["género"], "field": "género"},
        {"type": "value_range", "keys": ["precio"], "field": "precio"},
    ],
    "roles": {"price": "precio"},
}


class Listener:
    def __init__(self, items, reviews=(), language="en", **spec):
        self.agent = Agent(name="shop", language=language, catalog=CatalogSpec(**spec))
        self.domain = Domain(self.agent.catalog, language, items, reviews, encoder_for(self.agent, Settings()))

    def context(self, offer=(), held=None, history=(), **state):
        constraints = [
            {"key": key, "value": value, "operator": OPERATOR_IS, "strength": STRENGTH_HARD}
            for key, value in (held or {}).items()
        ]
        state = {"current": offer, "last_offer": offer, "recommended": offer, "constraints": constraints} | state
        return ReadingContext.of(DialogueState(**state), history, self.domain.items)

    def hears(self, text, **context):
        commands, standalone = read(text, self.context(**context), self.domain)
        reading = validated(commands, verbs.READER_LOCAL, text, self.domain)
        assert not reading.dropped
        return Heard(reading.commands, standalone)


class Heard:
    """Commands, and what `dialogue` makes of them."""

    def __init__(self, commands, standalone=""):
        self.commands, self.standalone, self.intents = list(commands), standalone, intents_of(commands)
        plan = plan_of(commands)
        self.accepted, self.rejected, self.questions = plan.accepted, plan.rejected, plan.questions
        self.compared, self.starts_over = plan.compared, plan.restarts
        self.changes = [each for request in plan.requests for each in request.changes]
        self.wishes, self.comparisons = plan.request.wishes, plan.request.comparisons
        self.wants_offer = plan.request.wants_more
        self.mentioned = [item for each in commands for item in each.item_ids]


def spelt(commands):
    """Such as `require dish sushi` and `accept kumo`."""
    return [" ".join(filter(None, [verb_name(it.verb), it.key, it.value, *it.item_ids])) for it in commands]


def changes(heard):
    """Such as `dish: sushi`, `not dish: sushi`, `soft dish: sushi`, `only dish: sushi` and `drop dish: sushi`."""
    cleared = {each.key for each in heard.changes if each.verb == verbs.VERB_DROP and not each.value}
    replaced = cleared & {each.key for each in heard.changes if each.verb in (verbs.VERB_REQUIRE, verbs.VERB_PREFER)}
    leads = {verbs.VERB_DROP: "drop ", verbs.VERB_PREFER: "soft ", verbs.VERB_AVOID: "not "}
    return {
        "only " * (each.key in replaced and each.verb != verbs.VERB_DROP)
        + leads.get(each.verb, "")
        + f"{each.key}: {each.value}".rstrip(": ")
        for each in heard.changes
        if each.value or each.key not in replaced
    }
