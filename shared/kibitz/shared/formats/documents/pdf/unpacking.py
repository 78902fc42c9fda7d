"""Bounds what a page unpacks to, before PDFium, which has no such bound, loads it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pypdf.errors import LimitReachedError
from pypdf.generic import ArrayObject, DictionaryObject, StreamObject

MAX_PAGE_BYTES = 32 * 2**20
"""Without its pictures."""

_PLACING = re.compile(rb"(/[^\s/]{1,127})\s+Do\b")
_PLACING_BYTES = 64


def is_too_large(page: Any) -> bool:
    contents = page.get("/Contents", ArrayObject()).get_object()
    try:
        streams = (each.get_object() for each in (contents if isinstance(contents, list) else [contents]))
        return _drawn_bytes((each for each in streams if isinstance(each, StreamObject)), page, {}) > MAX_PAGE_BYTES
    except LimitReachedError:
        return True


def _drawn_bytes(streams: Iterator[StreamObject], owner: Any, known: dict[int, int]) -> int:
    """A drawing counts each time that it is placed, since drawings within drawings multiply."""
    total = 0
    for stream in streams:
        total += len(data := stream.get_data())
        stream.decoded_self = None  # Or every page would stay in memory.
        if total > MAX_PAGE_BYTES:
            break
        placed = _dictionary(_dictionary(owner, "/Resources"), "/XObject")
        for key, times in Counter(_PLACING.findall(data) if placed else ()).items():
            drawing = _dictionary(placed, key.decode("latin-1"))
            if isinstance(drawing, StreamObject) and drawing.get("/Subtype") == "/Form":
                if id(drawing) not in known:
                    known[id(drawing)] = 0
                    inner = drawing if "/Resources" in drawing else owner
                    known[id(drawing)] = _PLACING_BYTES + _drawn_bytes(iter([drawing]), inner, known)
                total += times * known[id(drawing)]
    return total


def _dictionary(parent: Any, key: str) -> DictionaryObject:
    value = parent[key] if key in parent else None  # noqa: SIM401  # Only indexing follows a reference.
    return value if isinstance(value, DictionaryObject) else DictionaryObject()
