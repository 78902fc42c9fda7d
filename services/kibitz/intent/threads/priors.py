"""Adjusts the scorer's probabilities in channels with few mentions, where it tends to merge conversations."""

from collections.abc import Mapping, Sequence

import numpy as np

from kibitz.intent.threads.lines import BOT, ChannelLine, Vectors
from kibitz.shared.agents.agent import Agent

NEW = ""
_MOST_NAMING_LINES = 2
_RELATED = 0.2
_TERMS_OF_A_SUBJECT = 3
# What the odds are multiplied by.
_OWN_CONVERSATION, _BOTH_ON_CATALOG, _OWN_SUBJECT = 5, 3, 3


def catalog_subjects(agent: Agent) -> list[str]:
    """A text for each constraint key. They link "I'm vegan" to "under $20", which are not otherwise similar."""
    catalog = agent.catalog
    return [f"{catalog.domain}, {each.key}: {each.description}" for each in catalog.constraints] if catalog else []


def has_few_mentions(lines: Sequence[ChannelLine]) -> bool:
    return sum(bool(line.mentions) for line in lines if line.speaker != BOT) <= _MOST_NAMING_LINES


def with_priors(
    chances: Mapping[str, float], line: ChannelLine, earlier: Sequence[tuple[str, ChannelLine]], subjects: Vectors
) -> dict[str, float]:
    """Favours the speaker's own conversation, one on the catalog for a request, and a new one for a newcomer."""
    talks: dict[str, list[ChannelLine]] = {}
    for conversation, other in earlier:
        talks.setdefault(conversation, []).append(other)
    own = next((conversation for conversation, other in reversed(earlier) if other.speaker == line.speaker), None)
    on_catalog = {conversation for conversation, lines in talks.items() if _is_about(subjects, lines)}
    alike = on_catalog if _is_about(subjects, [line]) else talks.keys() - on_catalog

    odds = {conversation: chance for conversation, chance in chances.items() if conversation != NEW}
    continuing = sum(odds.values())
    if not continuing:
        return dict(chances)
    for conversation in odds.keys() & alike & on_catalog:
        odds[conversation] *= _BOTH_ON_CATALOG
    if own in odds and any(other.speaker != line.speaker for other in talks[own]):
        odds[own] *= _OWN_CONVERSATION
    scale = continuing / sum(odds.values())

    is_related = any(line.vector @ other.vector >= _RELATED for each in alike for other in talks[each])
    opens = own is None and len(line.terms) >= _TERMS_OF_A_SUBJECT and not (is_related or alike & on_catalog)
    new = chances[NEW] * (_OWN_SUBJECT if opens else 1)
    weighed = {NEW: new} | {conversation: scale * value for conversation, value in odds.items()}
    return {conversation: value / (new + continuing) for conversation, value in weighed.items()}


def _is_about(subjects: Vectors, lines: Sequence[ChannelLine]) -> bool:
    return len(subjects) > 0 and bool(np.mean([(subjects @ line.vector).max() for line in lines]) >= _RELATED)
