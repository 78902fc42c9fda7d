"""Says how a turn's result differs from what was expected."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from kibitz.cli.evaluation.expectations import ExpectedList, ExpectedPhrases, ExpectedTurn
from kibitz.gateway.turns.result import Citation, TurnResult
from kibitz.shared.agents.knowledge import TITLE_SEPARATOR
from kibitz.shared.language.text import Language, fold

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_LETTERS = re.compile(r"[^\W\d_]+")


def normalized(text: str) -> str:
    """Without the differences of case, accents, spacing and kind of quotes."""
    return " ".join(fold(text).translate(_STRAIGHT_QUOTES).split())


@dataclass(frozen=True)
class _Actual:
    """A value or an item of a result, and whether an expected name means it."""

    shown: str
    matches: Callable[[str], bool]


def differences(
    expected: ExpectedTurn, result: TurnResult, item_names: Mapping[str, str], language: Language
) -> Iterator[str]:
    def stemmed(text: str) -> str:
        return _LETTERS.sub(lambda word: language.stem(word[0]), normalized(text))

    def value(text: str) -> _Actual:
        return _Actual(text, lambda name: stemmed(name) == stemmed(text))

    def item(item_id: str) -> _Actual:
        name = item_names.get(item_id, item_id)
        shown = name if name == item_id else f"{name} ({item_id})"
        return _Actual(shown, lambda written: normalized(written) in (normalized(item_id), normalized(name)))

    yield from _list_differences("intents", expected.intents, [value(intent) for intent in result.intents])
    if expected.action and normalized(expected.action) != result.action:
        yield f"action: expected {expected.action}; got {result.action}"
    if expected.outcome and normalized(expected.outcome) != result.outcome:
        yield f"outcome: expected {expected.outcome}; got {result.outcome}"
    for name, wanted in expected.state.constraint_groups():
        held = {normalized(key): values for key, values in getattr(result.state, name).items()}
        # An empty mapping expects that no key has a value.
        for key, members in (wanted or dict.fromkeys(held, ExpectedList(exactly=[]))).items():
            values = [value(text) for text in held.get(normalized(key), ())]
            yield from _list_differences(f"state.{name}.{key}", members, values)
    yield from _list_differences("state.wishes", expected.state.wishes, [value(wish) for wish in result.state.wishes])
    for name, members in expected.state.item_lists():
        yield from _list_differences(f"state.{name}", members, [item(each) for each in getattr(result.state, name)])
    yield from _list_differences("items", expected.items, [item(each.id) for each in result.items])
    yield from _list_differences("citations", expected.citations, list(map(_cited, result.citations)))
    yield from _reply_differences(expected.reply, result.text)


def _cited(citation: Citation) -> _Actual:
    """It goes by its link, its page, its file, its whole title or any one heading in that."""
    link = citation.link or ""
    names = {link, link.partition("#")[0], citation.source, citation.title, *citation.title.split(TITLE_SEPARATOR)}
    known = set(map(normalized, names))
    return _Actual(f"{citation.title} ({link or citation.source})", lambda written: normalized(written) in known)


def _list_differences(key: str, expected: ExpectedList | None, found: Sequence[_Actual]) -> Iterator[str]:
    for unmet in _unmet(expected, found) if expected else ():
        yield f"{key}: expected {unmet}; got {_listing([each.shown for each in found])}"


def _unmet(expected: ExpectedList, found: Sequence[_Actual]) -> Iterator[str]:
    def is_found(name: str) -> bool:
        return any(each.matches(name) for each in found)

    def all_among(names: Sequence[str]) -> bool:
        return all(any(map(each.matches, names)) for each in found)

    if expected.exactly is not None and not (all_among(expected.exactly) and all(map(is_found, expected.exactly))):
        yield _listing(expected.exactly)
    if expected.among is not None and not (found and all_among(expected.among)):
        yield f"one or more of {_listing(expected.among)}, and no other"
    if expected.first and not (found and found[0].matches(expected.first)):
        yield f"{expected.first} first"
    if missing := [name for name in expected.includes if not is_found(name)]:
        yield f"to include {_listing(missing)}"
    if unwanted := list(filter(is_found, expected.excludes)):
        yield f"not to include {_listing(unwanted)}"


def _reply_differences(expected: ExpectedPhrases, text: str) -> Iterator[str]:
    yield from (
        f"reply: expected to include “{each}”" for each in expected.includes if normalized(each) not in normalized(text)
    )
    yield from (
        f"reply: expected not to include “{each}”" for each in expected.excludes if normalized(each) in normalized(text)
    )


def _listing(names: Sequence[str]) -> str:
    return ", ".join(names) or "none"
