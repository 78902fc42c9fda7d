"""A catalog's rows, and the blobs that they are stored as."""

import gzip
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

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


Row = TypeVar("Row")

_ITEMS = TypeAdapter(list[CatalogItem])
_REVIEWS = TypeAdapter(list[Review])
_ROWS_A_LINE = 200


def pack_items(items: Sequence[CatalogItem]) -> bytes:
    return _pack(items, _ITEMS)


def unpack_items(blob: bytes) -> list[CatalogItem]:
    return _unpack(blob, _ITEMS)


def pack_reviews(reviews: Sequence[Review]) -> bytes:
    return _pack(reviews, _REVIEWS)


def unpack_reviews(blob: bytes) -> list[Review]:
    return _unpack(blob, _REVIEWS)


def _pack(rows: Sequence[Row], adapter: TypeAdapter[list[Row]]) -> bytes:
    """One JSON list, in lines of whole rows. While pydantic works on a line, no other thread runs."""
    blob = io.BytesIO()
    # With no time stamp, the same rows give the same digest.
    with gzip.GzipFile(fileobj=blob, mode="wb", compresslevel=1, mtime=0) as file:
        file.write(b"[")
        for start in range(0, len(rows), _ROWS_A_LINE):
            file.write(b",\n" * bool(start) + adapter.dump_json(list(rows[start : start + _ROWS_A_LINE]))[1:-1])
        file.write(b"]")
    return blob.getvalue()


def _unpack(blob: bytes, adapter: TypeAdapter[list[Row]]) -> list[Row]:
    with gzip.open(io.BytesIO(blob)) as lines:
        return [row for line in lines for row in adapter.validate_json(b"[%b]" % line.strip(b"[],\n"))]
