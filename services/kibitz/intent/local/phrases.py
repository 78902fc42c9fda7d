"""Finds the things that a clause asks for, and the stance that it takes on each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.tokens import Claim, Reference, Term, Token, plain_words, token_at, units

_LONGEST_PHRASE = 5


class Stance(Enum):
    WANTED = auto()
    UNWANTED = auto()
    DROPPED = auto()
    """No longer asked for, though not objected to: the pasta of "pizza instead of pasta"."""


@dataclass(frozen=True)
class Phrase:
    tokens: Sequence[Token]
    claim: Claim | None = None
    label: str | None = None
    """The key that a word beside it names: "size" in "size 10"."""
    head: str = ""
    """A general word that followed it: "food" in "spicy food"."""
    praise: str = ""
    is_purpose: bool = False
    """It is what the item is for: "somewhere to study"."""
    stance: Stance = Stance.WANTED
    is_soft: bool = False

    @property
    def text(self) -> str:
        """As it was typed, in lower case, with slips mended."""
        spelt = (token.text.lower() if plain_words(token.text) == [token.word] else token.word for token in self.tokens)
        return " ".join(spelt)


def phrases_in(clause: Clause, domain: Domain) -> list[Phrase]:
    stances = _stances(clause.tokens)
    soft_from = 0 if clause.has("soft_clause") else _first(clause.tokens, "soft")
    return [
        replace(phrase, stance=stances[position], is_soft=position >= soft_from)
        for start, end in _runs(clause.tokens, domain)
        for phrase in _divide(clause.tokens, start, end, domain)
        for position in [clause.tokens.index(phrase.tokens[0])]
    ]


def label_of(token: Token, domain: Domain) -> str | None:
    if token.claim:
        return None
    return domain.keys.price if token.is_a("money") else domain.keys.label_of(token.word)


def _first(tokens: Sequence[Token], kind: str) -> int:
    """Where the cue's reach begins. One that ends the clause reaches back over it: "Thai, ideally"."""
    position = next((at for at, token in enumerate(tokens) if token.is_a(kind)), len(tokens))
    return 0 if position == len(tokens) - 1 else position


def _stances(tokens: Sequence[Token]) -> list[Stance]:
    stances, stance, has_object = [], Stance.WANTED, False
    for at, token in enumerate(tokens):
        if token.is_a("negation", "instead_of") or (token.is_a("excess") and token_at(tokens, at + 1).is_free):
            stance, has_object = Stance.DROPPED if token.is_a("instead_of") else Stance.UNWANTED, False
        elif has_object and _ends_negation(tokens, at):
            stance = Stance.WANTED
        has_object = has_object or token.is_content or token.is_a("dear", "cheap") or token.claim is not None
        stances.append(stance)
    # "Sushi is not for me", "picante no".
    if tokens[-1].is_a("negation") or _is_denied_afterwards(tokens):
        return [Stance.UNWANTED] * len(tokens)
    return stances


def _ends_negation(tokens: Sequence[Token], at: int) -> bool:
    if tokens[at].follows_pause:
        return not any(token.is_a("or", "and") for token in tokens[at:])
    return tokens[at].is_a("locative", "nearness", "purpose", "soft", "want", "instead") or (
        tokens[at].is_a("and") and token_at(tokens, at + 1).is_a("having", "indefinite")
    )


def _is_denied_afterwards(tokens: Sequence[Token]) -> bool:
    position = next((at for at, token in enumerate(tokens) if token.is_a("negation")), 0)
    has_object = any(token.is_content or token.claim or token.is_a("dear", "cheap") for token in tokens[position:])
    return position > 0 and not has_object


def _runs(tokens: Sequence[Token], domain: Domain) -> Iterator[tuple[int, int]]:
    """Stretches of words that carry meaning."""
    start = None
    for at, token in enumerate(tokens):
        if token.claim:
            belongs = not isinstance(token.claim, Reference)
        else:
            belongs = (token.is_content and not _is_verb(tokens, at)) or _is_labelled_letter(tokens, at, domain)
        is_inside_claim = token.claim is not None and token.claim is token_at(tokens, at - 1).claim
        if start is not None and (not belongs or (token.follows_pause and not is_inside_claim)):
            yield start, at
            start = None
        if belongs and start is None:
            start = at
    if start is not None:
        yield start, len(tokens)


def _is_verb(tokens: Sequence[Token], at: int) -> bool:
    """ "I want to eat" says nothing yet."""
    return token_at(tokens, at - 1).is_a("verb_marker") and token_at(tokens, at - 2).is_a("want")


def _is_labelled_letter(tokens: Sequence[Token], at: int, domain: Domain) -> bool:
    return len(tokens[at].text) == 1 and tokens[at].is_capitalised and bool(label_of(token_at(tokens, at - 1), domain))


def _divide(tokens: Sequence[Token], start: int, end: int, domain: Domain) -> Iterator[Phrase]:
    """Each claim is a phrase, and so is each stretch of unknown words between claims and general words."""
    pieces: list[Phrase] = []
    for unit in units(tokens[start:end]):
        token, last = unit[0], pieces[-1] if pieces else None
        is_adjacent = last is not None and last.tokens[-1].end == token.start - len(token.before)
        if token.claim is None and (label_of(token, domain) or domain.keys.is_noun(token.word)):
            continue
        if last and is_adjacent and _is_general(token, domain):
            pieces[-1] = replace(last, head=token.text.lower())
        elif last and is_adjacent and _continues(last, token, domain):
            pieces[-1] = Phrase([*last.tokens, *unit])
        else:
            pieces.append(Phrase(unit, token.claim))
    for piece in pieces:
        first, last_position = tokens.index(piece.tokens[0]), tokens.index(piece.tokens[-1])
        before = token_at(tokens, first - 1)
        praise = before.text.lower() if before.is_a("praise") else ""
        if praise or not all(_is_general(token, domain) for token in piece.tokens):
            label = _label_near(tokens, first, last_position, domain)
            yield replace(piece, label=label, praise=praise, is_purpose=before.is_a("verb_marker") and not label)
    if not pieces and token_at(tokens, start - 1).is_a("praise") and label_of(tokens[start], domain):
        yield Phrase(tokens[start:end], praise=tokens[start - 1].text.lower())


def _is_general(token: Token, domain: Domain) -> bool:
    base = domain.wording.base(token.word)
    return token.claim is None and (base in domain.keys.described or base in domain.corpus.ubiquitous)


def _continues(phrase: Phrase, token: Token, domain: Domain) -> bool:
    claims = [claim for claim in (phrase.claim, token.claim) if claim]
    if not claims:
        return len(phrase.tokens) < _LONGEST_PHRASE and not _is_general(phrase.tokens[0], domain)
    # "French toast" is not French.
    is_half_known = len(claims) == 1 and isinstance(claims[0], Term)
    return is_half_known and domain.corpus.go_together(phrase.tokens[-1].word, token.word)


def _label_near(tokens: Sequence[Token], first: int, last: int, domain: Domain) -> str | None:
    after = last + 1 + token_at(tokens, last + 1).is_a("of")
    if not token_at(tokens, after).follows_pause and (label := label_of(token_at(tokens, after), domain)):
        return label
    for at in range(first - 1, max(first - 5, -1), -1):
        if label := label_of(tokens[at], domain):
            return label
        if not tokens[at].is_a("auxiliary", "of", "linking", "indefinite"):
            break
    return None
