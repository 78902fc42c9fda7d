"""Finds the items that a text names: those of the results, the catalog's others, and ones that do not exist."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.language.text import fold, words

_WORD = re.compile(r"[^\W_]+")
_BOLD = re.compile(r"\*\*(.+?)\*\*(:?)")
_JOINT = re.compile(r"[ '’&.-]{1,3}")
_OPENING = re.compile(r"(?:^|[.!?:;|(\[¿¡—–•]|\s-)[\W\d_]*$")


class CatalogNames:
    def __init__(self, items: Sequence[CatalogItem]) -> None:
        self._names: set[str] = set()
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in filter(None, (words(item.name) for item in items)):
            self._names.add(" ".join(name))
            self._lengths[name[0]].add(len(name))

    def longest_at(self, found: Sequence[str], start: int) -> int:
        """How many of the words from `start` make up an item's name."""
        lengths = (each for each in self._lengths.get(found[start], ()) if start + each <= len(found))
        return max((each for each in lengths if " ".join(found[start : start + each]) in self._names), default=0)


@dataclass(frozen=True)
class NameMention:
    """Words that are written like a name: in bold, with capitals, or as in the catalog."""

    start: int
    words: tuple[str, ...]
    is_in_catalog: bool = False
    is_bold: bool = False
    opens_sentence: bool = False


def names_in(line: str, catalog: CatalogNames) -> list[NameMention]:
    """The catalog's names, and then any other words in bold or with capitals, in the order of the line."""
    tokens = list(_WORD.finditer(line))
    folded = [fold(token[0]) for token in tokens]
    # What ends in a colon is a label: "**Delivery:** two days".
    spans = [(match.span(1), match[1].endswith(":") or bool(match[2])) for match in _BOLD.finditer(line)]
    bold = {at: span for at, token in enumerate(tokens) for span in spans if span[0][0] <= token.start() < span[0][1]}

    def name(start: int, end: int, *, is_in_catalog: bool = False) -> NameMention:
        is_bold = start in bold and (is_in_catalog or not bold[start][1])
        opens = bool(_OPENING.search(line[max(tokens[start].start() - 12, 0) : tokens[start].start()]))
        return NameMention(tokens[start].start(), tuple(folded[start:end]), is_in_catalog, is_bold, opens)

    names, at = [], 0
    runs: list[list[int]] = []
    while at < len(tokens):
        length = catalog.longest_at(folded, at)
        is_capitalised = not tokens[at][0][0].islower()
        if length and (is_capitalised or at in bold or length > 1):
            names.append(name(at, at + length, is_in_catalog=is_capitalised or at in bold))
        elif at in bold or any(map(str.isupper, tokens[at][0])):
            joins = runs and runs[-1][-1] == at - 1 and bold.get(at) == bold.get(at - 1)
            if joins and (
                at in bold or _JOINT.fullmatch(line[tokens[at - 1].end() : tokens[at].start()].replace(". ", "!"))
            ):
                runs[-1].append(at)
            elif not tokens[at][0].islower():
                runs.append([at])
            length = 0
        at += max(length, 1)
    return sorted([*names, *(name(run[0], run[-1] + 1) for run in runs)], key=lambda each: each.start)


def items_called(name: NameMention, items: Sequence[Item]) -> list[Item]:
    """By the whole name or, for one that is not the catalog's, by a part of it that fits one item best."""
    if whole := [item for item in items if tuple(words(item.name)) == name.words]:
        return whole
    if name.is_in_catalog or (name.opens_sentence and len(name.words) == 1 and not name.is_bold):
        return []
    said = set(name.words[name.opens_sentence and not name.is_bold :])
    shared = dict(_shared_words(said, items))
    return [item for item in items if item.id in shared and shared[item.id] == max(shared.values())][:1]


def _shared_words(said: set[str], items: Sequence[Item]) -> Iterator[tuple[str, int]]:
    for item in items:
        own = set(words(item.name))
        described = {word for fact in (*item.facts, *item.details) for word in words(fact.value)}
        # A word that also describes the item, such as "gloves", does not identify it.
        if said <= own | described and (telling := said & own - described):
            yield item.id, len(telling)
