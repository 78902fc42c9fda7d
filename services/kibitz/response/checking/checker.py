"""Holds a model's sentence against all that it was allowed to say."""

import re
from dataclasses import replace

from kibitz.response.checking import figures
from kibitz.response.checking.catalog_words import CatalogWords
from kibitz.response.checking.quotes import verbatim
from kibitz.response.checking.sentence import NAME, QUOTE, Sentence
from kibitz.response.passages import Brief
from kibitz.shared.language import fold, words

# Markup, or a quote mark with no partner.
_MARKUP = re.compile(r"""[<>\[\]{}|\\"“”«»„‹›「」]|^[#=~+-]|(?<![\w\ue001])['‘]""")
_WORD = re.compile(r"[^\W_]+|[^\w\s'’&-]")
_OPENING_WORD = re.compile(r"^[¡¿]?(\w+)[,.!:;]\s*")
_LONGEST_SENTENCE = 500
_GROUNDED_PER_NEW_WORD = 2


class Checker:
    """`background` is the owner's own text, which small talk may draw on."""

    def __init__(self, brief: Brief, catalog: CatalogWords, background: str) -> None:
        self._brief = brief
        self._catalog = catalog
        self._lexicon = catalog.lexicon
        self._quotable = (*brief.reviews, *brief.description)
        self._facts = (*brief.facts, *brief.description) if brief.name else tuple(background.splitlines())
        self._stated = "\n".join([brief.name, *brief.wanted, *self._facts])
        self._source = "\n".join([self._stated, *brief.reviews])
        self._stems = set(self._lexicon.language.stems(self._source))
        self._claims = self._lexicon.claims(
            "\n".join([brief.name, *brief.wanted, *map(self._as_clause, self._facts), *brief.reviews])
        )

    def approve(self, sentence: Sentence, *, bold: bool) -> str | None:
        """The sentence as Markdown, or None if it may not be shown."""
        name = self._brief.name
        quotes = [found for quoted in sentence.quotes if (found := verbatim(quoted, self._quotable))]
        if len(quotes) < len(sentence.quotes):
            return None
        if name:
            sentence = self._without_verdict(sentence)
        prose = sentence.prose
        holds = (
            len(prose) <= _LONGEST_SENTENCE
            and not _MARKUP.search(prose)
            and figures.links_hold(prose, self._facts)
            and figures.numbers_hold(prose, self._facts, self._lexicon)
            and not self._names_another_item(sentence.spelt_out(name, [QUOTE] * len(quotes)))
            and not self._invents_a_name(prose)
            and (self._is_grounded(sentence, quotes) if name else self._is_small_talk(prose))
        )
        return sentence.as_markdown(name, quotes, bold=bold) if holds else None

    def _as_clause(self, fact: str) -> str:
        """A fact such as "parking: no" denies what comes before the colon."""
        label, _, value = fact.rpartition(":")
        return f"{value} {label}" if fold(value).strip() in self._lexicon.negations else fact

    def _without_verdict(self, sentence: Sentence) -> Sentence:
        """Nothing can confirm a bare "yes" or "no", so the reason given for it has to speak for itself."""
        opening = _OPENING_WORD.match(sentence.prose)
        if not opening or fold(opening[1]) not in self._lexicon.verdicts:
            return sentence
        rest = sentence.prose[opening.end() :]
        return replace(sentence, prose=rest[:1].upper() + rest[1:])

    def _names_another_item(self, text: str) -> bool:
        """An item can be called "Green Tea", and a sentence may still speak of green tea."""
        for name in self._catalog.names_in(text):
            is_common_noun = name in text and (" " not in name or _holds_phrase(self._source, name))
            if not (is_common_noun or _holds_phrase(self._stated, name)):
                return True
        return False

    def _invents_a_name(self, prose: str) -> bool:
        tokens = _WORD.findall(prose.lstrip("¡¿("))
        if tokens and self._is_ordinary_opening(tokens):
            tokens = tokens[1:]
        marked = " ".join(token if token[0].isupper() and token != "I" else "\n" for token in tokens)
        return not all(self._is_known_name(run) for line in marked.split("\n") if (run := line.strip()))

    def _is_ordinary_opening(self, tokens: list[str]) -> bool:
        first, second = fold(tokens[0]), tokens[1] if len(tokens) > 1 else ""
        if self._lexicon.is_neutral(first):
            return True
        if second[:1].isupper() and second != "I":
            return False
        if self._brief.name:
            return self._lexicon.language.stem(first) in self._stems
        return fold(second) not in self._lexicon.linking_verbs

    def _is_known_name(self, run: str) -> bool:
        if run in " ".join(_WORD.findall(self._source)) and _holds_phrase(self._source, run):
            return True
        is_attribute = " " not in run and self._lexicon.language.stem(fold(run)) in self._catalog.attributes
        return _holds_phrase(self._stated, run) or (is_attribute and not self._brief.name)

    def _is_grounded(self, sentence: Sentence, quotes: list[str]) -> bool:
        telling = self._lexicon.telling_stems(sentence.prose)
        grounded, new = telling & self._stems, telling - self._stems
        # With something unknown, any new word could be a synonym for it.
        allowance = 0 if self._brief.unknown else len(grounded) // _GROUNDED_PER_NEW_WORD
        return (
            bool(grounded or quotes or NAME in sentence.prose)
            and len(new) <= allowance
            and not new & self._catalog.attributes
            and not self._touches_the_forbidden(sentence.prose)
            and self._keeps_polarity(sentence.spelt_out(NAME, quotes))
        )

    def _touches_the_forbidden(self, prose: str) -> bool:
        terms = self._lexicon.language.terms
        used = set(terms(prose))
        aspects = [set(terms(aspect)) for aspect in (*self._brief.unknown, *self._brief.unmentioned)]
        return any(aspect and (aspect <= used or (aspect & used) - self._stems) for aspect in aspects)

    def _keeps_polarity(self, text: str) -> bool:
        """Only what the source denies may be denied, and that may not be asserted."""
        negations = self._lexicon.negations
        if not negations.isdisjoint(words(text)) and negations.isdisjoint(words(self._source)):
            return False
        return all(
            (stem, denied) in self._claims or not (denied or (stem, True) in self._claims)
            for stem, denied in self._lexicon.claims(text)
        )

    def _is_small_talk(self, prose: str) -> bool:
        said = words(prose)
        points_at_an_item = not self._lexicon.item_pronouns.isdisjoint(said)
        describes = (self._lexicon.telling_stems(prose) - self._stems) & self._catalog.attributes
        return any(map(self._lexicon.is_neutral, said)) and not (points_at_an_item and describes)


def _holds_phrase(text: str, phrase: str) -> bool:
    return f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "
