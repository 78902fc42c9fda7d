"""Decides what each clause does, from the classifier's scores and, in close calls, from the clause's contents."""

from collections.abc import Mapping, Sequence

from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.classifier import BEYOND_THE_ITEMS, Act
from kibitz.intent.domain.domain import Domain
from kibitz.intent.domain.similarity import best
from kibitz.intent.local.clauses import Clause
from kibitz.intent.local.surveys import is_survey
from kibitz.intent.tokens import Amount, Comparative, PlaceName, Reference, Term, token_at

_OVERRULES = 0.4
_LIKELY = 0.5
_SURE = 0.65
_IS_WORD_OF_DOMAIN = 0.37


def decide_acts(clauses: Sequence[Clause], context: ReadingContext, domain: Domain) -> None:
    for clause, scores in zip(clauses, domain.classifier.scores([each.tokens for each in clauses]), strict=True):
        possible = _about_items(clause, context) if clause.holds(Reference) else _possible(clause, context, domain)
        if not _may_ask(clause):
            possible = [act for act in possible if act != Act.INQUIRE] or possible
        if _is_bare_phrase(clause) and max(scores.values()) < _SURE:
            possible = [Act.PREFER] if _means_something(clause, context, domain) else [Act.CHAT]
        possible = [act for act in possible if not _is_unlikely(act, scores[act], clause)] or possible
        clause.act = _beyond_the_items(clause, scores, context, domain) or max(possible, key=scores.__getitem__)
        if clause.act == Act.CHAT and clause.has("being") and _similarity_to_items(clause, domain) > _IS_WORD_OF_DOMAIN:
            clause.act = Act.PREFER
    if any(clause.act == Act.TASK for clause in clauses):
        # The rest of a complaint is its story, and no request: "order 1042", "it came on Monday".
        for clause in clauses:
            if clause.act not in BEYOND_THE_ITEMS and not _stands_beside_a_task(clause):
                clause.act = Act.TASK


def _stands_beside_a_task(clause: Clause) -> bool:
    """ "A tent" asks for one, and "the tent I bought" does not."""
    is_theirs = clause.opening.is_a("definite") and clause.has("self")
    return (clause.holds(Term) and not is_theirs) or clause.holds(Reference) or clause.has("alternative")


def _beyond_the_items(
    clause: Clause, scores: Mapping[Act, float], context: ReadingContext, domain: Domain
) -> Act | None:
    """A survey, or something for the business itself."""
    if clause.holds(Reference, Comparative) or (clause.has_pronoun and context.current):
        return None
    likely = [act for act in BEYOND_THE_ITEMS if scores[act] > _OVERRULES]
    likeliest = max(likely, key=scores.__getitem__, default=None)
    if not clause.has_pronoun and is_survey(clause, context, domain, is_likeliest=likeliest == Act.SURVEY):
        return Act.SURVEY
    if likeliest in (None, Act.SURVEY) or clause.holds(PlaceName, Amount):
        return None
    # "Do you have maps?" and a bare "maps" are mostly requests for items.
    may_be_request = _is_bare_phrase(clause) or (clause.has("addressee") and clause.has("having"))
    if (may_be_request and scores[likeliest] < _SURE) or (likeliest == Act.HANDOFF and clause.holds(Term)):
        return None
    # Where the items are venues, each has hours and policies of its own.
    if domain.keys.place and likeliest != Act.HANDOFF and (context.current or clause.holds(Term)):
        return None
    return likeliest


def _is_unlikely(act: Act, score: float, clause: Clause) -> bool:
    """A wrong verdict hides items or ends the search, so one that points at no item must be clear."""
    if act not in (Act.ACCEPT, Act.ACKNOWLEDGE, Act.REJECT):
        return False
    if clause.has("approval" if act == Act.REJECT else "unsure"):
        return True
    names_something_else = any(token.is_free for token in clause.tokens) or clause.has("unsure")
    points_at_item = clause.has_pronoun or clause.holds(Reference) or clause.has("already")
    return names_something_else and not points_at_item and score < _LIKELY


def _may_ask(clause: Clause) -> bool:
    opens_as_question = clause.opening.is_a("auxiliary") and not clause.has("want")
    return _is_question(clause) or opens_as_question or clause.has("enquiring", "overview")


def _is_bare_phrase(clause: Clause) -> bool:
    is_bare = all(token.is_free or token.is_a("indefinite", "and", "or", "function") for token in clause.tokens)
    return is_bare and any(token.is_free for token in clause.tokens) and not clause.has_question_mark


def _means_something(clause: Clause, context: ReadingContext, domain: Domain) -> bool:
    words = [token for token in clause.tokens if token.is_free]
    if context.state.awaited_keys or any(domain.corpus.knows(token.word) for token in words):
        return True
    vector = domain.encoder.encode([" ".join(token.text for token in words)])[0]
    return best(domain.known_values.similarity.scores(vector))[1] > _IS_WORD_OF_DOMAIN


def _similarity_to_items(clause: Clause, domain: Domain) -> float:
    """ "I'm hungry" is small talk in a bookshop."""
    words = " ".join(token.text for token in clause.tokens if token.is_free)
    return domain.topics.scores(domain.encoder.encode([words])[0])["items"] if words else 0


def _about_items(clause: Clause, context: ReadingContext) -> list[Act]:
    if clause.has("overview", "propose") or _is_question(clause):
        return [Act.INQUIRE]
    if all(token.claim or token.is_a("definite", "and") for token in clause.tokens) and not clause.is_negative:
        is_news = not set(clause.item_ids) <= {*context.state.recommended, *context.state.last_offer}
        return [Act.INQUIRE if is_news else Act.ACCEPT]
    if clause.has("alternative", "similar") or _compares_with_item(clause):
        return [Act.REJECT] if clause.is_negative else [Act.PREFER]
    if clause.is_negative or clause.has_excess:
        return [Act.REJECT, Act.INQUIRE]
    return [Act.ACCEPT, Act.REJECT, Act.INQUIRE]


def _possible(clause: Clause, context: ReadingContext, domain: Domain) -> list[Act]:
    is_question, has_pronoun = _is_question(clause), clause.has_pronoun
    if clause.has("restart", "anywhere") or (clause.has("waive") and not (is_question or has_pronoun)):
        return [Act.PREFER]
    if clause.has("waive") and not is_question:
        return [Act.PREFER, Act.REJECT]
    if _seeks_extreme(clause, context, domain) or (
        clause.has("similar") and context.current and not clause.is_negative
    ):
        return [Act.PREFER]
    if is_question and _asks_about_items(clause):
        return [Act.INQUIRE] if clause.names_a_value else [Act.INQUIRE, Act.CHAT]
    if clause.has("alternative"):
        return [Act.OFFER]
    is_about_a_part = clause.has("propose") and clause.has("definite") and not clause.holds(PlaceName)
    if (clause.has("overview") or is_about_a_part) and context.current:
        return [Act.INQUIRE]
    if clause.names_a_value or clause.holds(Comparative) or clause.has("cheap", "dear", "moderate"):
        return _about_values(clause, context, domain)
    if _seeks_items(clause, context, domain):
        return [Act.PREFER, Act.OFFER, Act.CHAT]
    return _about_anything(clause, context, domain)


def _seeks_extreme(clause: Clause, context: ReadingContext, domain: Domain) -> bool:
    """ "What is your cheapest lamp?" searches the catalog, and "which is the cheapest?" compares what was offered."""
    if not any(each.is_extreme for each in clause.claims(Comparative)) or clause.has_pronoun:
        return False
    names_items = clause.holds(Term, PlaceName) or any(domain.keys.is_noun(token.word) for token in clause.tokens)
    goes_on = names_items or context.state.HasField("order")
    return not context.current or clause.has("addressee") or (goes_on and not clause.has("choosing"))


def _asks_about_items(clause: Clause) -> bool:
    """ "Do you have it in blue?" does, and "can you find one like it?" does not."""
    asks_a_favour = clause.has("instead", "alternative", "thing", "whichever") or clause.holds(Comparative)
    return clause.has("conditional") or (clause.has_pronoun and not (clause.has("addressee") and asks_a_favour))


def _about_anything(clause: Clause, context: ReadingContext, domain: Domain) -> list[Act]:
    if _is_question(clause):
        asks_about_items = context.current and clause.opening.is_a("inverting") and not clause.has("addressee")
        return [Act.INQUIRE, Act.OFFER, Act.CHAT, *([] if asks_about_items else [Act.PREFER])]
    has_noun = any(domain.keys.is_noun(token.word) for token in clause.tokens)
    is_answer = context.state.awaited_keys and not context.current and any(token.is_free for token in clause.tokens)
    if is_answer or (has_noun and not (clause.has("definite") or clause.has_pronoun)):
        return [Act.PREFER, Act.OFFER, Act.INQUIRE, Act.CHAT]
    return [act for act in Act if act not in BEYOND_THE_ITEMS and not (act == Act.ACCEPT and clause.is_negative)]


def _answers_what_was_asked(clause: Clause, context: ReadingContext, domain: Domain) -> bool:
    keys = {term.key for term in clause.claims(Term)} | {domain.keys.place for _ in clause.claims(PlaceName)}
    return not (keys.isdisjoint(context.state.awaited_keys) or _is_question(clause))


def _about_values(clause: Clause, context: ReadingContext, domain: Domain) -> list[Act]:
    if _answers_what_was_asked(clause, context, domain):
        return [Act.PREFER]
    turns_it_down = clause.has_pronoun and clause.is_negative
    if clause.has("want", "instead") and not clause.has("enquiring") and not turns_it_down:
        return [Act.PREFER]
    if clause.has_pronoun:
        return [Act.PREFER, Act.INQUIRE, Act.REJECT, *([] if clause.is_negative else [Act.ACCEPT])]
    if clause.has_excess and not clause.has("negation", "want") and context.current:
        return [Act.REJECT, Act.PREFER]
    is_about_a_fact = clause.opening.is_a("asking") and clause.has("definite") and not clause.has("praise", "thing")
    if is_about_a_fact and not (context.current or clause.holds(Term, Comparative) or clause.has("cheap")):
        return [Act.CHAT, Act.INQUIRE]
    if clause.has("propose") or _seeks_items(clause, context, domain):
        return [Act.PREFER]
    if not (context.current or clause.has("definite") or (clause.holds(Comparative) and _is_question(clause))):
        return [Act.PREFER]
    is_asked_back = clause.has_question_mark and not clause.opening.is_a("asking", "auxiliary")
    is_request = clause.holds(Comparative, PlaceName) or _names_a_filter(clause, domain)
    if is_asked_back and (context.state.awaited_keys or is_request):
        return [Act.PREFER]
    return [Act.PREFER, Act.INQUIRE]


def _names_a_filter(clause: Clause, domain: Domain) -> bool:
    """ "In pink?" asks for a pink one."""
    filters = all(domain.keys.all[term.key].word_filter for term in clause.claims(Term))
    return filters and clause.holds(Term) and clause.opening.is_a("locative", "any", "whichever")


def _is_question(clause: Clause) -> bool:
    opening = clause.opening
    following = token_at(clause.tokens, clause.tokens.index(opening) + 1)
    is_inverted = following.is_a("subject", "definite") or isinstance(following.claim, Reference)
    if opening.is_a("negation", "no_effect", "approval", "unsure"):
        return clause.has_question_mark and opening.is_a("auxiliary")
    return clause.has_question_mark or opening.is_a("asking") or (opening.is_a("inverting") and is_inverted)


def _seeks_items(clause: Clause, context: ReadingContext, domain: Domain) -> bool:
    """ "Is there a sushi place?" looks for an item, and "is there a patio?" asks about one."""
    if clause.has_pronoun:
        return False
    if (clause.has("addressee") and clause.has("having")) or (clause.has("seeking") and not context.current):
        return True
    if (clause.has("definite", "every") and (context.current or not clause.has("praise"))) or (
        clause.opening.is_a("asking") and context.current and not clause.holds(PlaceName)
    ):
        return False
    has_noun = any(token.claim is None and domain.keys.is_noun(token.word) for token in clause.tokens)
    is_request = clause.holds(PlaceName) or clause.has(
        "existential", "addressee", "requesting", "want", "any", "praise"
    )
    return clause.has("whichever") or (is_request and (has_noun or clause.has("site")))


def _compares_with_item(clause: Clause) -> bool:
    """ "Something cheaper than the first", "one like Alpha"."""
    return clause.has("whichever") or (clause.holds(Comparative) and clause.has("than"))
