"""Finds the moves that a model's reply does not cover, so that the templates can add them."""

from collections.abc import Collection, Iterable

from kibitz.contracts.stored.v1.catalog_pb2 import Item, Option
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.response.checker.availability import REFUSALS, has_denial
from kibitz.response.checker.figures import numbers_in
from kibitz.response.checker.quotes import is_verbatim
from kibitz.response.citation_marks import numbers_cited
from kibitz.response.templates.basket import BASKET_MOVES
from kibitz.response.templates.phrasebook import PARAGRAPH_BREAK
from kibitz.response.writer.review_guard import can_act, is_answered_by_reviews
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.basket import is_refused, option_values, says_sold_out
from kibitz.shared.agents.turns.items import items_in
from kibitz.shared.language.loader import LANGUAGES
from kibitz.shared.language.text import language, sentences, words
from kibitz.shared.quantities import currency_name


class Coverage:
    """Looks for a shared name, figure or word, so it detects a missing part but not a badly written one."""

    def __init__(
        self, text: str, named: Collection[str], request: ReplyRequest, agent: Agent, *, has_acted: bool
    ) -> None:
        self._has_acted = has_acted
        self._text = text
        self._named = named
        self._request = request
        self._agent = agent
        self._speech = language(agent.language)
        spoken = request.state.language or agent.language
        self._is_foreign = spoken != agent.language
        # A denial cannot be detected in a language without word lists.
        self._may_deny = spoken not in LANGUAGES or has_denial(text)

    def covers(self, move: Move) -> bool:
        match move.WhichOneof("kind"):
            case "offer":
                return self._names(move.offer.items) or self._says_there_is_none(move.offer)
            case "compare":
                return self._names(move.compare.items)
            case "tell":
                return self._tells(move)
            case "survey":
                survey = move.survey
                texts = [f"{survey.item_count}", survey.lowest, *(each.value for each in survey.tallies)]
                return self._names(survey.items) or self._mentions(texts) or (self._may_deny and not survey.item_count)
            case "consult":
                own = [each for each in self._request.passages if each.number in move.consult.passage_numbers]
                is_cited = not numbers_cited(self._text).isdisjoint(move.consult.passage_numbers)
                return self._may_deny or is_cited or self._has_acted or self._mentions(each.text for each in own)
            case "task":
                return self._covers_task(move.task)
            case kind if kind in BASKET_MOVES:
                return self._covers_basket(move)
        return self._covers_remark(move)

    def _covers_basket(self, move: Move) -> bool:
        """The basket itself, with its total and its link, is always the templates'."""
        if move.HasField("ask_option"):
            lists_them = all(is_verbatim(value, [self._text]) for value in move.ask_option.option.values)
            return lists_them and self._asks()
        if move.HasField("unavailable"):
            return self._may_deny and self._names([move.unavailable.item])
        change = move.basket_change
        lines = [*change.added, *change.changed, *change.removed]
        is_told = all(it.item.id in self._named and self._has_values(it.options) for it in lines)
        return bool(lines) and is_told and not (change.is_emptied or change.is_over_limit)

    def _has_values(self, options: Iterable[Option]) -> bool:
        return self._is_foreign or set(words(option_values(options))) <= set(words(self._text))

    def _covers_remark(self, move: Move) -> bool:
        match kind := move.WhichOneof("kind"):
            case "no_match" | "unmeasured" | "unanswered":
                return self._may_deny
            case "request" if currency := move.request.currency:
                return self._is_foreign or currency_name(currency, self._agent.language).lower() in self._text.lower()
            case "request" | "clarify":
                return self._asks()
            case "remind" | "conflict":
                return self._mentions(each.value for each in getattr(move, kind).constraints)
            case "handoff":
                return False  # Only the fixed words say truly what happens next.
            case "acknowledge" | "chat":
                return True
        raise NotImplementedError(f"Coverage has no case for the move “{kind}”.")

    def fully_covers(self, move: Move) -> bool:
        """A stricter test than `covers`, for a reply that was cut off."""
        done = move.acknowledge
        if move.HasField("consult"):
            return not numbers_cited(self._text).isdisjoint(move.consult.passage_numbers)
        if move.HasField("basket_change"):
            return self._covers_basket(move)
        return bool(done.accepted) and all(item.id in self._named for item in (*done.accepted, *done.unavailable))

    def says_sold_out(self, item: Item) -> bool:
        naming = [each for each in sentences(self._text) if is_verbatim(item.name, [each])]
        return any(map(says_sold_out, naming))

    def _tells(self, move: Move) -> bool:
        if can_act(self._request, self._agent) and is_answered_by_reviews(move):
            return False
        if any(is_refused(match) for answer in move.tell.answers for match in answer.matches):
            return self._may_deny
        items = items_in(move)
        found = (text for it in items for text in (*(f.value for f in it.facts), *(e.text for e in it.evidence)))
        return self._may_deny or self._names(items) or self._mentions(found)

    def _covers_task(self, task: Move.Task) -> bool:
        """A task can be about anything, so any paragraph that names no item counts."""
        is_apart = any("**" not in paragraph for paragraph in self._text.strip().split(PARAGRAPH_BREAK))
        is_alone = len(self._request.moves) == 1
        return self._may_deny or self._has_acted or is_alone or is_apart or self._mentions([task.text])

    def _says_there_is_none(self, offer: Move.Offer) -> bool:
        asked = [self._request.context.message.text, *(each.value for each in offer.request.constraints)]
        is_doubtful = any(item.unsupported for item in offer.items)
        return self._may_deny and (is_doubtful or self._mentions(asked) or not REFUSALS.isdisjoint(words(self._text)))

    def _asks(self) -> bool:
        return any(mark in self._text for mark in "?？؟")

    def _names(self, items: Iterable[Item]) -> bool:
        return any(item.id in self._named for item in items)

    def _mentions(self, texts: Iterable[str]) -> bool:
        texts = list(texts)
        shares_a_word = not set(self._speech.terms(" ".join(texts))).isdisjoint(self._speech.terms(self._text))
        return self._is_foreign or shares_a_word or not numbers_in(texts).isdisjoint(numbers_in([self._text]))
