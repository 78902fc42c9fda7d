"""Marks the places in a message, whether or not the catalog knows them."""

from collections.abc import Iterator, Sequence

from kibitz.intent.domain.domain import Domain
from kibitz.intent.domain.similarity import best
from kibitz.intent.lexicon import unbroken_ends
from kibitz.intent.tokens import PlaceName, Term, Token, assign, plain_words, token_at, written

_LONGEST_PLACE = 6
_CITIES_ABBREVIATED = 200
_CANDIDATES_ENCODED = 8


def mark_known_places(text: str, tokens: Sequence[Token], domain: Domain) -> None:
    for mention in domain.gazetteer.find(text):
        inside = [at for at, token in enumerate(tokens) if token.start < mention.end and token.end > mention.start]
        # A city called "Nice" is one only where it is written as a name.
        if any(tokens[at].is_content or tokens[at].is_capitalised for at in inside):
            start, end = inside[0], inside[-1] + 1
            while mention.kind == "street" and token_at(tokens, end).is_a("bearing") and not tokens[end].follows_pause:
                end += 1
            name = written(tokens[start:end]) if mention.kind == "street" else mention.name
            assign(tokens, start, end, PlaceName(name))
    cities = [(city, words) for city in domain.cities[:_CITIES_ABBREVIATED] if len(words := plain_words(city)) > 1]
    for at, token in enumerate(tokens):
        for city, words in cities if token.claim is None and token.is_content else ():
            if length := _abbreviation(tokens[at : at + len(words)], words):
                assign(tokens, at, at + length, PlaceName(city))
                break


def mark_other_places(tokens: Sequence[Token], domain: Domain, *, is_awaited: bool) -> None:
    for start, end in _candidates(tokens, domain):
        if _is_address(tokens, start, end, is_awaited):
            assign(tokens, start, end, PlaceName(written(tokens[start:end])))
    unknown = [
        (start, end)
        for start, end in _candidates(tokens, domain)
        if all(token.claim is None and not token.word[0].isdigit() for token in tokens[start:end])
        and (_is_introduced(tokens, start) or _stands_alone(tokens, start, end) or (is_awaited and start == 0))
    ][:_CANDIDATES_ENCODED]
    for start, end in unknown:
        vector = domain.encoder.encode([written(tokens[start:end])])[0]
        as_place = domain.topics.scores(vector)["place"]
        as_value = best(domain.known_values.similarity.scores(vector))[1]
        if as_place + _benefit_of_doubt(tokens, start, end, domain, is_awaited) > max(as_value, 0.5):
            assign(tokens, start, end, PlaceName(written(tokens[start:end])))


def _abbreviation(tokens: Sequence[Token], city: Sequence[str]) -> int:
    """How many tokens shorten the city, as "NY", "NYC" and "San Fran" do."""
    initials = "".join(word[0] for word in city)
    first = tokens[0]
    if first.word == initials or (first.text.isupper() and first.word[:-1] == initials):
        return 1
    is_clipped = len(tokens) == len(city) and all(
        token.claim is None and len(token.word) > 2 and word.startswith(token.word)
        for token, word in zip(tokens, city, strict=True)
    )
    return len(city) if is_clipped else 0


def _candidates(tokens: Sequence[Token], domain: Domain) -> Iterator[tuple[int, int]]:
    def may_belong(token: Token) -> bool:
        if token.claim:
            # "Queen Street" is a street, even if queens are for sale.
            return isinstance(token.claim, Term) and token.is_capitalised
        if domain.keys.is_noun(token.word) or domain.keys.label_of(token.word):
            return False
        is_in_name = token.is_a("filler") and token.is_capitalised
        return token.is_content or token.is_a("district") or is_in_name

    start = 0
    while start < len(tokens):
        end = start
        for candidate in unbroken_ends(tokens, start, _LONGEST_PLACE):
            if not may_belong(tokens[candidate - 1]) or _leaves_name(tokens, start, candidate - 1):
                break
            end = candidate
        if any(token.is_content or token.is_a("district") for token in tokens[start:end]):
            yield start, end
        start = max(end, start + 1)


def _leaves_name(tokens: Sequence[Token], start: int, at: int) -> bool:
    """The capitals have ended, as after "Toronto" in "Toronto serving noodles"."""
    token = tokens[at]
    if at == start or token.is_a("street", "bearing"):
        return False
    previous = tokens[at - 1]
    if previous.is_a("district") or token.is_a("district") or previous.is_a("street"):
        return True
    return previous.is_capitalised and token.text.islower()


def _is_address(tokens: Sequence[Token], start: int, end: int, is_awaited: bool) -> bool:
    run = tokens[start:end]
    if all(token.is_a("district") for token in run):
        return True
    words = [token for token in run if not token.is_a("bearing")]
    ends_as_street = len(words) > 1 and words[-1].is_a("street")
    starts_as_street = len(words) > 1 and words[0].is_a("street") and words[1].is_capitalised
    is_plain = is_awaited or _is_introduced(tokens, start) or _stands_alone(tokens, start, end)
    return starts_as_street or (ends_as_street and (is_plain or words[-1].is_capitalised))


def _preposition(tokens: Sequence[Token], start: int) -> Token:
    earlier = [token for token in tokens[max(start - 3, 0) : start] if not token.is_a("definite", "indefinite")]
    if earlier and earlier[-1].is_a("infinitive", "of") and token_at(earlier, len(earlier) - 2).has_class("nearness"):
        return earlier[-2]
    return token_at(earlier, len(earlier) - 1)


def _is_located(tokens: Sequence[Token], start: int) -> bool:
    # "Closer to" counts although a comparative has claimed it.
    preposition = _preposition(tokens, start)
    follows_label = any(token.is_a("settlement") for token in tokens[max(start - 2, 0) : start])
    return follows_label or preposition.is_a("locative") or preposition.has_class("nearness")


def _is_introduced(tokens: Sequence[Token], start: int) -> bool:
    before = _preposition(tokens, start)
    return _is_located(tokens, start) or before.is_a("propose") or isinstance(before.claim, PlaceName)


def _stands_alone(tokens: Sequence[Token], start: int, end: int) -> bool:
    before, after = token_at(tokens, start - 1), token_at(tokens, end)
    starts = (
        tokens[start].follows_pause or before.is_a("instead", "answer", "and", "or") or tokens[start].is_capitalised
    )
    return starts and (after.follows_pause or after.is_a("filler", "instead", "and", "or"))


def _benefit_of_doubt(tokens: Sequence[Token], start: int, end: int, domain: Domain, is_awaited: bool) -> float:
    run = tokens[start:end]
    is_name = any(token.is_content and not domain.corpus.is_ordinary(token.word) for token in run)
    is_located = _is_located(tokens, start)
    # One is "in" a town, and "at" a venue or "for" an occasion.
    if _preposition(tokens, start).is_a("at", "purpose") and not (is_awaited and len(tokens) <= len(run) + 4):
        return -0.2
    if _preposition(tokens, start).has_class("nearness"):
        return 0.4
    is_venue = domain.keys.is_noun(token_at(tokens, end).word)
    if is_located and run[-1].is_capitalised and not is_venue:
        return 0.4 if is_name else 0.1
    if any(isinstance(token.claim, PlaceName) for token in tokens):
        # Once a place is known, another is likely only as a part of it: "Yorkville, Toronto".
        is_part = is_name and isinstance(token_at(tokens, end).claim, PlaceName) and run[-1].text[0].isupper()
        return 0.2 if is_part else 0.05 if is_located else -0.1
    if is_awaited and (is_located or (is_name and not any(token.claim for token in tokens))):
        return 0.25
    return 0.05 * is_located
