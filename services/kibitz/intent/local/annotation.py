"""Turns a message into tokens, and marks all that the language and the catalog know of them."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from rapidfuzz.distance import OSA

from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.domain.keys import ROLE_MEASURES
from kibitz.intent.domain.known_values import LONGEST_VALUE
from kibitz.intent.lexicon import longest_matches, unbroken_ends
from kibitz.intent.local.item_names import mark_names
from kibitz.intent.local.item_references import mark_pointers
from kibitz.intent.local.places import mark_known_places, mark_other_places
from kibitz.intent.tokens import (
    Amount,
    Comparative,
    PlaceName,
    Reference,
    Term,
    Token,
    assign,
    token_at,
    tokenize,
    units,
    word_classes,
)
from kibitz.shared.language.fields import readable
from kibitz.shared.language.reported_speech import is_reporting_verb
from kibitz.shared.quantities import find_ranges


def mark(text: str, context: ReadingContext, domain: Domain) -> list[Token]:
    """Later steps see what earlier ones have claimed. Only a name takes words from another claim."""
    tokens = tokenize(text)
    _correct_spelling(tokens, domain)
    domain.lexicon.mark(tokens)
    _mark_amounts(text, tokens, domain)
    if domain.keys.place:
        mark_known_places(text, tokens, domain)
    _mark_comparatives(tokens, domain)
    _mark_terms(tokens, domain)
    _mark_exceptions(tokens, domain)
    mark_names(tokens, context.offered, domain)
    mark_pointers(tokens, context, domain)
    _mark_attributions(tokens)
    if domain.keys.place:
        _mark_landmarks(tokens, domain)
        mark_other_places(tokens, domain, is_awaited=list(context.state.awaited_keys) == [domain.keys.place])
    return tokens


def _correct_spelling(tokens: Sequence[Token], domain: Domain) -> None:
    for token in tokens:
        word = token.word
        is_known = (
            word in domain.lexicon.words
            or domain.lexicon.base(word) in domain.keys.described
            or domain.corpus.is_established(word)
            or domain.known_values.term([word])
        )
        corrected = word if is_known else domain.speller.correct(word)
        # A wrong cue changes what the whole clause does, so it may be only one letter away.
        is_rash = corrected in domain.lexicon.words and OSA.distance(word, corrected) > 1
        if not is_rash and domain.lexicon.base(corrected) != domain.lexicon.base(word):
            token.word = corrected


def _mark_amounts(text: str, tokens: Sequence[Token], domain: Domain) -> None:
    for found in find_ranges(text, domain.lexicon.code):
        inside = [at for at, token in enumerate(tokens) if token.start < found.end and token.end > found.start]
        if inside:
            assign(tokens, inside[0], inside[-1] + 1, Amount(found.range))


def _mark_comparatives(tokens: Sequence[Token], domain: Domain) -> None:
    def field_named(bases: set[str]) -> str | None:
        return next((field for field, name in domain.keys.numeric_fields.items() if name & bases), None)

    def claim(start: int, end: int, measure: str | None, lower: bool) -> None:
        if measure and all(token.claim is None for token in tokens[start:end]):
            is_extreme = any(token.word in domain.lexicon.superlatives for token in tokens[start:end])
            assign(tokens, start, end, Comparative(measure, lower, is_extreme))

    for at, token in enumerate(tokens):
        following = token_at(tokens, at + 1)
        is_noun = (
            following.classes <= word_classes("filler", "linking", "spanning")
            and following.word not in domain.lexicon.comparing_words
        )
        if token.is_a("more", "less") and is_noun:
            claim(at, at + 2, field_named({domain.lexicon.base(following.word)}), token.is_a("less"))
    for start, end, (names, lower) in longest_matches(tokens, domain.lexicon.comparatives):
        is_role = names[0] in ROLE_MEASURES
        claim(start, end, names[0] if is_role else field_named(set(map(domain.lexicon.form, names))), lower)


def _mark_terms(tokens: Sequence[Token], domain: Domain) -> None:
    for start in range(len(tokens)):
        for end in reversed(list(unbroken_ends(tokens, start, LONGEST_VALUE + 1))):
            run = tokens[start:end]
            if any(token.claim for token in run) or not _may_be_value(run):
                continue
            words = [token.word for token in run]
            without_and = [token.word for token in run if not token.is_a("and")]
            if term := domain.known_values.term(words) or domain.known_values.term(without_and):
                assign(tokens, start, end, term)
                break


def _mark_exceptions(tokens: Sequence[Token], domain: Domain) -> None:
    """In "any colour but red", "but" negates, as it does not in "any price but red"."""
    for at, token in enumerate(tokens):
        noun, following = token_at(tokens, at - 1), token_at(tokens, at + 1)
        follows_any = token.is_a("contrast") and token_at(tokens, at - 2).is_a("any")
        if follows_any and isinstance(following.claim, Term | PlaceName):
            key = following.claim.key if isinstance(following.claim, Term) else domain.keys.place
            if not noun.is_a("money") and domain.keys.label_of(noun.word) in (key, None):
                token.classes = word_classes("negation")


def _mark_landmarks(tokens: Sequence[Token], domain: Domain) -> None:
    """In "near the Crown", an item is a place."""
    address = domain.catalog.roles.address or ""
    for unit in list(units(tokens)):
        start, claim = tokens.index(unit[0]), unit[0].claim
        before = token_at(tokens, start - 1 - token_at(tokens, start - 1).is_a("definite"))
        ids = claim.ids if isinstance(claim, Reference) and before.is_a("nearness") else ()
        if len(ids) == 1 and (item := domain.items.get(ids[0])):
            assign(tokens, start, start + len(unit), PlaceName(readable(item.fields.get(address)) or item.name))


def _may_be_value(run: Sequence[Token]) -> bool:
    if run[0].is_a("and") or run[-1].is_a("and"):
        return False
    if len(run) > 1:
        return any(token.is_content or token.is_a("filler") for token in run)
    token = run[0]
    return token.is_content or token.is_a("cheap", "dear", "moderate") or (token.is_capitalised and len(token.word) > 2)


def _mark_attributions(tokens: Sequence[Token]) -> None:
    """The words that say whose a quotation is, as "my brother says" does, ask for nothing."""
    runs = [(is_reported, list(run)) for is_reported, run in groupby(tokens, lambda token: token.is_reported)]
    for at, (is_reported, run) in enumerate(runs):
        if not is_reported:
            leading = _before_quotation(run) if at + 1 < len(runs) else []
            for token in (*leading, *(_after_quotation(run) if at else [])):
                token.classes |= word_classes("filler")


def _before_quotation(run: Sequence[Token]) -> Iterator[Token]:
    """From the verb's subject on."""
    start = max(at for at, token in enumerate(run) if not at or token.follows_pause)
    if verbs := [at for at in range(start, len(run)) if is_reporting_verb(run[at].word)]:
        subject = (token for token in reversed(run[start : verbs[-1]]) if not token.is_a("habit", "also"))
        yield from takewhile(lambda token: token.is_free, subject)
        yield from run[verbs[-1] :]


def _after_quotation(run: Sequence[Token]) -> list[Token]:
    """Up to where the sentence goes on to something else."""
    following = takewhile(lambda token: not (token.follows_pause or token.is_a("and", "contrast", "subject")), run[1:])
    clause = [run[0], *following]
    return clause if any(is_reporting_verb(token.word) for token in clause) else []
