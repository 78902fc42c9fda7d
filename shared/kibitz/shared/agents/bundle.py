"""An agent together with its data, ready to be published."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from kibitz.shared.agents.agent import Agent, CatalogPart
from kibitz.shared.agents.catalog import CatalogItem, Review, pack_items, pack_reviews
from kibitz.shared.agents.knowledge import Section, pack_sections

_SCHEME_AND_WWW = re.compile(r"^https?://(www\.)?")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class SharedItems(list[CatalogItem]):
    """A version's items, which all the services of a process read and none may change."""


ITEMS_IN_USE: WeakValueDictionary[str, SharedItems] = WeakValueDictionary()
"""By the digest of their blob."""


@dataclass(frozen=True)
class FileEnding:
    """How a table file ends, for telling whether it may have been cut short."""

    after_any_row: bool = False
    inside: str = ""
    """The column of the last cell, if neither a line break nor a quote closes that."""
    hidden_rows: int = 0
    """Rows that were left out as hidden, and so must not count as lost."""


@dataclass(frozen=True)
class UnreadDocument:
    source: str
    """That of the sections which are to be kept from the version in service, if any."""
    cause: str
    is_folder: bool = False
    """It stands for every source beneath it."""
    judged: frozenset[str] = frozenset()
    """Sources beneath it that were read at some time, so that they are missing only if they have gone."""

    def covers(self, source: str) -> bool:
        if not (self.is_folder and self.source):
            return source == self.source
        # A site's address often redirects to another spelling of itself.
        own, other = (_SCHEME_AND_WWW.sub("", each) for each in (self.source, source))
        return other.startswith(own) and source not in self.judged


@dataclass(frozen=True)
class Bundle:
    agent: Agent
    items: Sequence[CatalogItem] = ()
    reviews: Sequence[Review] = ()
    warnings: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    """Everything that was read, so that a change can be noticed."""
    refresh_seconds: float | None = None
    """How often to read it again, when some of it came from a URL."""
    sections: Sequence[Section] = ()
    """With none, the agent keeps any that it already names."""
    endings: Mapping[CatalogPart, FileEnding] = field(default_factory=dict)
    """Of the tables that were just read."""
    unread: Sequence[UnreadDocument] = ()

    def packed(self, items_blob: bytes | None = None) -> tuple[Agent, list[bytes]]:
        """The agent with its blobs' digests filled in, and the blobs. `items_blob` saves packing those again."""
        agent, blobs = self.agent, []
        if agent.catalog:
            items, reviews = items_blob or pack_items(self.items), pack_reviews(self.reviews)
            catalog = agent.catalog.model_copy(update={"items_blob": digest(items), "reviews_blob": digest(reviews)})
            agent, blobs = agent.model_copy(update={"catalog": catalog}), [items, reviews]
        if agent.knowledge and self.sections:
            blobs.append(pack_sections(self.sections))
            knowledge = agent.knowledge.model_copy(update={"passages_blob": digest(blobs[-1])})
            agent = agent.model_copy(update={"knowledge": knowledge})
        return agent, blobs
