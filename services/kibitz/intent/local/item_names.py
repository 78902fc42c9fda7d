"""Marks the items that a message calls by name. Many names are also everyday phrases, so each needs a sign."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kibitz.intent.domain.domain import Domain
from kibitz.intent.domain.names import NameMatch
from kibitz.intent.domain.spelling import is_typo
from kibitz.intent.tokens import Reference, Term, Token, assign, plain_words, token_at, written


def mark_names(tokens: Sequence[Token], offered: Sequence[str], domain: Domain) -> None:
    """`offered` is newest first. The longest name wins, and of two as long, the one that was offered."""
    found: dict[tuple[int, int], list[tuple[str, bool]]] = {}
    for item_id in offered:
        for start, end, is_whole in _offered_runs(tokens, domain.items[item_id].name, domain):
            found.setdefault((start, end), []).append((item_id, is_whole))
    references = {span: Reference(_likeliest(matches, domain)) for span, matches in found.items()}
    for start in range(len(tokens)):
        match = domain.names.sku_at(tokens, start) or _catalog_name(tokens, start, domain)
        if match and (span := (start, start + match.length)) not in references:
            references[span] = Reference(match.ids[:1], namesakes=match.ids[1:])
    references |= dict(_qualified_names(tokens, offered, domain))
    for start, end in sorted(references, key=lambda span: span[0] - span[1]):
        if not any(isinstance(token.claim, Reference) for token in tokens[start:end]):
            assign(tokens, start, end, references[start, end])


def _qualified_names(
    tokens: Sequence[Token], offered: Sequence[str], domain: Domain
) -> Iterator[tuple[tuple[int, int], Reference]]:
    """A name that is an everyday word is a name beside its item's own brand or kind: "the Norvik Comet"."""
    start = 0
    for is_telling, run in groupby(tokens, key=lambda token: token.is_content or isinstance(token.claim, Term)):
        words = list(run)
        before, end = token_at(tokens, start - 1), start + len(words)
        has_both = any(isinstance(each.claim, Term) for each in words) and any(each.is_free for each in words)
        if is_telling and has_both and before.is_a("definite") and not any(each.follows_pause for each in words):
            found = domain.items_called(written(words), offered)
            if found and domain.names.share_said(domain.items[found[0]].name, domain.names.bases(written(words))) == 1:
                yield (start, end), Reference(tuple(found[:1]), namesakes=tuple(found[1:]))
        start = end


def _likeliest(matches: Sequence[tuple[str, bool]], domain: Domain) -> tuple[str, ...]:
    ids = [item_id for item_id, is_whole in matches if is_whole] or [item_id for item_id, _ in matches]
    newest_by_name = {domain.items[item_id].name: item_id for item_id in reversed(ids)}
    return tuple(item_id for item_id in ids if item_id in newest_by_name.values())[:2]


def _offered_runs(tokens: Sequence[Token], name: str, domain: Domain) -> Iterator[tuple[int, int, bool]]:
    words = plain_words(name)
    bases = {domain.lexicon.base(word) for word in words}

    def belongs(token: Token) -> bool:
        if domain.lexicon.base(token.word) in bases or token.word in words:
            return True
        may_be_typo = token.is_content and not domain.corpus.is_ordinary(token.word)
        return may_be_typo and any(is_typo(token.word, word) for word in words)

    start = 0
    while start < len(tokens):
        end = start
        while end < len(tokens) and (belongs(tokens[end]) or (end > start and tokens[end].is_a("and") and "&" in name)):
            end += 1
        if end > start and (run := _as_name(tokens, start, end, name, domain)):
            yield run
        start = end + 1


def _as_name(tokens: Sequence[Token], start: int, end: int, name: str, domain: Domain) -> tuple[int, int, bool] | None:
    spelt = domain.names.spell(name)
    is_whole = len(domain.names.spell(" ".join({token.word for token in tokens[start:end]}))) >= len(set(spelt))
    telling = [at for at in range(start, end) if tokens[at].is_content]
    if not is_whole and telling:
        start, end = telling[0], telling[-1] + 1
    run = tokens[start:end]
    is_capitalised = any(token.is_capitalised for token in run)
    if (not telling and not (is_whole and is_capitalised)) or (_is_wished_for(tokens, start) and not is_capitalised):
        return None
    is_one_claim = run[0].claim is not None and run[0].claim is run[-1].claim
    before = token_at(tokens, start - 1)
    if is_whole:
        is_name = not is_one_claim or _is_led(tokens, start)
    elif all(domain.keys.is_noun(token.word) or domain.keys.label_of(token.word) for token in run):
        is_name = False
    elif before.is_a("definite") and not token_at(tokens, start - 2).is_a("waive", "locative"):
        is_name = not token_at(tokens, end).is_free
    elif is_capitalised or _is_led(tokens, start):
        is_name = not is_one_claim and (len(run) > 1 or is_capitalised or _has_rare_word(run, domain))
    else:
        is_name = _has_rare_word(run, domain) and (len(run) > 1 or run[0].word[:3] == spelt[0][:3])
    return (start, end, is_whole) if is_name else None


def _catalog_name(tokens: Sequence[Token], start: int, domain: Domain) -> NameMatch | None:
    match = domain.names.name_at(tokens, start)
    if match is None:
        return None
    run = tokens[start : start + match.length]
    telling = [token for token in run if token.is_content]
    is_capitalised = bool(telling) and all(token.text[0].isupper() or token.text[0].isdigit() for token in telling)
    is_one_claim = run[0].claim is not None and run[0].claim is run[-1].claim
    if not telling or is_one_claim or (_is_wished_for(tokens, start) and not is_capitalised):
        return None
    before = token_at(tokens, start - 1)
    is_led, is_rare = _is_led(tokens, start), _has_rare_word(run, domain)
    has_own_word = any(token.is_free and not domain.keys.is_noun(token.word) for token in run)
    if before.is_a("indefinite") or all(domain.keys.is_noun(token.word) for token in telling):
        return None
    if match.is_whole and len(run) > 1:
        is_written_as_name = is_capitalised and (has_own_word or run[-1].is_capitalised)
        is_name = is_rare or is_led or (has_own_word and before.is_a("at")) or is_written_as_name
    elif match.is_whole:
        is_name = (is_rare and (is_capitalised or is_led or before.is_a("definite"))) or (
            is_capitalised and (is_led or run[0].is_capitalised)
        )
    elif len(run) > 1:
        is_name = has_own_word and run[-1].is_content and is_led + is_rare + is_capitalised > 1
    else:
        is_titled = before.is_a("definite") and run[0].is_capitalised and is_rare
        is_name = is_titled or (is_led and is_rare + is_capitalised + before.is_a("name_lead") > 1)
    return match if is_name else None


def _has_rare_word(run: Sequence[Token], domain: Domain) -> bool:
    return any(
        token.is_free and not (domain.corpus.is_ordinary(token.word) or domain.keys.is_noun(token.word))
        for token in run
    )


def _is_led(tokens: Sequence[Token], start: int) -> bool:
    """It stands where a name does: "tell me about X", "does X have"."""
    at = start - 1 - token_at(tokens, start - 1).is_a("definite")
    before, earlier = token_at(tokens, at), token_at(tokens, at - 1)
    return before.is_a("name_lead") or (before.is_a("auxiliary") and (before.follows_pause or earlier.is_a("asking")))


def _is_wished_for(tokens: Sequence[Token], start: int) -> bool:
    """It stands where a kind or a quality does: "a leather jacket", "is it waterproof"."""
    before = token_at(tokens, start - 1)
    if tokens[start].follows_pause or before.is_a("definite"):
        return False
    return before.is_a("indefinite", "having", "pronoun", "degree", "praise") and not before.is_a("name_lead")
