"""A reply's citations, as OpenAI annotates them."""

from collections.abc import Iterator
from typing import Any

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.gateway.turns.result import link_of


def response_annotations(outcome: Outcome) -> Iterator[dict[str, Any]]:
    """Each is on its number in the list of sources that ends the reply."""
    for citation in outcome.citations:
        mark, source = f"[{citation.number}]", citation.source
        if (start := outcome.text.rfind(mark)) < 0:
            continue
        if link := link_of(citation):
            span = {"start_index": start, "end_index": start + len(mark)}
            yield {"type": "url_citation", "url": link, "title": citation.title, **span}
        else:
            yield {"type": "file_citation", "file_id": source, "filename": source, "index": start}


def completion_annotations(outcome: Outcome) -> dict[str, Any]:
    """The field of a chat completion's message, which knows only links. Empty if there are none."""
    links = [each for each in response_annotations(outcome) if each.pop("type") == "url_citation"]
    return {"annotations": [{"type": "url_citation", "url_citation": each} for each in links]} if links else {}
