"""A shop of any size as files, with vectors for its texts, since embedding a million sentences takes an hour.

A sentence is two clauses and a rare word. A clause is a verdict on one of 200 subjects, and the real encoder embeds all
the clauses. A sentence's vector is a random mix of its clauses' vectors, plus noise that has their covariance and noise
that has none. So the vectors have the encoder's own topics and uneven spread, and real queries find them. Subjects and
rare words follow Zipf's law, and an item's reviews dwell on a few subjects. Reviews to an item are log-normal.
"""

import csv
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, product, repeat
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from pydantic import JsonValue

from kibitz.cli.services import running
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_IS, STRENGTH_HARD, Constraint, DialogueState
from kibitz.contracts.v1.retrieval_pb2 import SearchRequest
from kibitz.retrieval.index.compact import batches
from kibitz.retrieval.index.vector_cache import STORED_DTYPE, digest_of
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.catalog import CatalogItem, ItemVariant
from kibitz.shared.models.encoders.encoder import Encoder, Vectors, unit_rows
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings

SENTENCES_AN_ITEM = 20

_SENTENCES_A_REVIEW = 5
_PARTS = (
    "battery handle lid strap zipper screen cable blade motor fabric lining sole button charger remote filter hinge "
    "cushion frame wheel pocket speaker lens timer nozzle drawer collar sleeve packaging manual warranty delivery "
    "price colour smell weight stitching coating stand switch"
)
_QUALITIES = "quiet,soft,waterproof,adjustable"
_VERDICTS = (
    "the {} is excellent,I love the {},the {} works well,a very sturdy {},the {} was awful,my {} broke in a week,"
    "it has no {},it comes with a {}"
)
_KINDS = "jackets lamps kettles headphones tents chairs drills backpacks cameras shoes blenders bicycles"
_HUES = "black white grey navy blue green olive red rust pink purple yellow orange brown teal"
KINDS = _KINDS.split()
HUES = _HUES.split()
SHADES = [
    f"{tone}{ending}" for tone in ("dusk", "frost", "smok", "mist", "sand") for ending in ("y", "ed", "en", "ish")
]
_SIZES = ("XSmall", "Small", "Medium", "Large", "XLarge")
_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprtvz", "aiou")]
_MANIFEST = """\
catalog:
  domain: products
  items: items.csv
  reviews: reviews.csv
  constraints: [{key: category}, {key: price}, {key: rating}, {key: features, cumulative: true}]
  filters:
    - {type: word_in, keys: category, field: category}
    - {type: value_range, keys: price, field: price}
    - {type: value_range, keys: rating, field: rating}
"""

SUBJECTS = [*_PARTS.split(), *map(" ".join, product(_QUALITIES.split(","), _PARTS.split()))]
_CLAUSES = [verdict.format(subject).lower() for subject in SUBJECTS for verdict in _VERDICTS.split(",")]
_RARE_WORDS = list(map("".join, product(_SYLLABLES, repeat=3)))


def _zipf(count: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


def write_shop(folder: Path, items: int) -> tuple[Path, list[str]]:
    """Gives the manifest, and the sentences and names that need vectors."""
    folder.mkdir(parents=True)
    chance, kinds = random.Random(0), KINDS
    spread = np.random.default_rng(0).lognormal(size=items)
    counts = np.random.default_rng(1).multinomial(
        items * SENTENCES_AN_ITEM // _SENTENCES_A_REVIEW, spread / spread.sum()
    )
    texts, popularity, brands = [], _zipf(len(kinds)), _RARE_WORDS[:500]
    with (folder / "items.csv").open("w") as items_file, (folder / "reviews.csv").open("w") as reviews_file:
        item_rows, review_rows = csv.writer(items_file), csv.writer(reviews_file)
        item_rows.writerow(["id", "name", "category", "price", "rating", "brand", "foldable"])
        review_rows.writerow(["item_id", "review", "rating"])
        for number, own in enumerate(reviews(chance, counts.tolist())):
            (kind,) = chance.choices(kinds, cum_weights=popularity)
            brand = chance.choice(brands).title()
            name = f"{brand} {kind.removesuffix('s')} {number}"
            price, rating = f"${chance.randint(5, 500)}", chance.randint(25, 50) / 10
            item_rows.writerow([f"p{number}", name, kind, price, rating, brand, chance.choice(["yes", "no"])])
            review_rows.writerows([f"p{number}", " ".join(review), chance.randint(2, 5)] for review in own)
            texts += [name, *(sentence for review in own for sentence in review)]
    (manifest := folder / f"{folder.name}.yaml").write_text(_MANIFEST)
    return manifest, texts


def products(count: int) -> tuple[list[CatalogItem], list[str]]:
    """With ten variants each. It also gives the sentences and names that need vectors."""
    chance, items, texts, popularity = random.Random(0), [], [], _zipf(len(KINDS))
    for number, (sentences,) in enumerate(reviews(chance, [1] * count)):
        (kind,), brand = chance.choices(KINDS, cum_weights=popularity), chance.choice(_RARE_WORDS[:500]).title()
        colours = [f"{chance.choice(SHADES)} {hue}".title() for hue in chance.sample(HUES, 2)]
        price, is_reduced = chance.randint(5, 500), chance.random() < 0.2
        variants = tuple(
            ItemVariant(
                f"{size}/{colour}",
                {"size": size, "color": colour},
                price=price + 5 * step,
                former_price=2 * price + 30 if is_reduced else None,
                in_stock=chance.random() < 0.8,
            )
            for (step, size), colour in product(enumerate(_SIZES), colours)
        )
        name = f"{brand} {kind.removesuffix('s')} {number}"
        fields: dict[str, JsonValue] = {"category": kind, "brand": brand, "price": f"${price} - ${price + 20}"}
        fields |= {"size": [*_SIZES], "color": [*colours], "description": " ".join(sentences[:3])}
        items.append(CatalogItem(f"p{number}", name, fields, variants=variants))
        texts += [name, *sentences[:3]]
    return items, texts


def reviews(chance: random.Random, counts: Sequence[int]) -> Iterator[list[list[str]]]:
    verdicts, subjects, rare = len(_CLAUSES) // len(SUBJECTS), _zipf(len(SUBJECTS)), _zipf(len(_RARE_WORDS))

    def sentence(own: list[int]) -> str:
        pair = chance.choice(own), *chance.choices(range(len(SUBJECTS)), cum_weights=subjects)
        first, second = (_CLAUSES[subject * verdicts + chance.randrange(verdicts)] for subject in pair)
        return f"{first.capitalize()}, {second}, said {chance.choices(_RARE_WORDS, cum_weights=rare)[0]}."

    for count in counts:
        own = chance.choices(range(len(SUBJECTS)), cum_weights=subjects, k=6)
        yield [[sentence(own) for _ in range(_SENTENCES_A_REVIEW)] for _ in range(count)]


class _Mixer:
    def __init__(self, real: Encoder) -> None:
        pieces = [*_CLAUSES, *(kind.removesuffix("s") for kind in KINDS)]
        self._rows = {piece: row for row, piece in enumerate(pieces)}
        self._vectors = real.encode(pieces)
        self._random = random = np.random.default_rng(0)
        mixes = random.standard_normal((20_000, len(pieces)), np.float32)
        shaped = unit_rows(mixes @ (self._vectors - self._vectors.mean(axis=0)))
        self._noises = unit_rows(shaped + unit_rows(random.standard_normal(shaped.shape, np.float32)))

    def encode(self, texts: Sequence[str]) -> Vectors:
        pieces = (text.lower().split(", ")[:2] if ", " in text else text.split()[1:2] * 2 for text in texts)
        first, second = self._vectors[np.array([[self._rows[piece] for piece in pair] for pair in pieces]).T]
        share = self._random.uniform(0.3, 0.8, (len(texts), 1)).astype(np.float32)
        noise = self._noises[self._random.integers(len(self._noises), size=(2, len(texts)))].sum(axis=0)
        return unit_rows(unit_rows(share * first + (1 - share) * second) + 0.5 * unit_rows(noise))


async def store_vectors(settings: Settings, texts: Sequence[str], like: Sequence[str] = ()) -> None:
    """Under the real encoder's name, so that the product finds them as its own. `like` may stand in for them."""
    encoder = encoder_for(Agent(name="shop"), settings)
    mixer, by_digest = _Mixer(encoder), sorted(dict(zip(map(digest_of, texts), like or texts, strict=True)).items())

    def store(connection: sa.Connection) -> None:
        for batch in batches(len(by_digest)):
            digests, own = zip(*by_digest[batch], strict=True)
            rows = list(zip(repeat(encoder.name), digests, map(bytes, mixer.encode(own).astype(STORED_DTYPE))))
            connection.exec_driver_sql("INSERT INTO embeddings (encoder, digest, vector) VALUES (?, ?, ?)", rows)

    async with Host.open(settings) as host, running(host, ["state"]):
        await host.database.transact(store)


def requests(count: int) -> list[SearchRequest]:
    """Each has a price limit and one or two features. Half have a category too, and a quarter a lowest rating."""
    chance, kinds = random.Random(1), KINDS

    def state(number: int) -> DialogueState:
        wanted = [("price", f"under ${chance.randint(50, 500)}")]
        wanted += [("features", subject) for subject in chance.sample(SUBJECTS, chance.randint(1, 2))]
        wanted += [("category", *chance.choices(kinds, cum_weights=_zipf(len(kinds))))] * (number % 2)
        wanted += [("rating", "at least 3")] * (chance.random() < 0.25)
        return DialogueState(
            constraints=[
                Constraint(key=key, value=value, operator=OPERATOR_IS, strength=STRENGTH_HARD) for key, value in wanted
            ]
        )

    return [SearchRequest(state=state(number), limit=10) for number in range(count)]
