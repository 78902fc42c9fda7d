"""A catalog's rows, and the blobs that they are stored as."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue, TypeAdapter


@dataclass(frozen=True, slots=True)
class CatalogItem:
    id: str
    name: str
    fields: dict[str, JsonValue] = field(default_factory=dict)
    """The rest of the row, with `optional` merged in. An unknown value is absent, and so is a private column.

    A value is text, a number, a boolean, a list of texts, or a mapping such as opening hours by day.
    """
    in_stock: bool = True


@dataclass(frozen=True, slots=True)
class Review:
    id: str
    item_id: str
    text: str
    rating: float | None = None


_ITEMS = TypeAdapter(list[CatalogItem])
_REVIEWS = TypeAdapter(list[Review])


def _compress(content: bytes) -> bytes:
    # With no time stamp, the same rows give the same digest.
    return gzip.compress(content, compresslevel=1, mtime=0)


def pack_items(items: Sequence[CatalogItem]) -> bytes:
    return _compress(_ITEMS.dump_json(list(items)))


def unpack_items(blob: bytes) -> list[CatalogItem]:
    return _ITEMS.validate_json(gzip.decompress(blob))


def pack_reviews(reviews: Sequence[Review]) -> bytes:
    return _compress(_REVIEWS.dump_json(list(reviews)))


def unpack_reviews(blob: bytes) -> list[Review]:
    return _REVIEWS.validate_json(gzip.decompress(blob))
