"""Whether a wish is said of the person, and so outlasts the request: "I hate Thai", "I'm vegetarian"."""

from kibitz.intent.lexicon import Lexicon
from kibitz.intent.local.clauses import Clause, split_clauses
from kibitz.intent.tokens import plain_words, token_at

_CHARACTERS_READ = 2000


def is_habit(clause: Clause) -> bool:
    own = Clause([token for token in clause.tokens if not token.is_reported])
    return own.has("self") and own.has("habit") and not own.has("want")


def is_lasting_in(text: str, said: str, lexicon: Lexicon) -> bool:
    """For a model's command, whose format has no field for this."""
    telling = {word for word in plain_words(said) if lexicon.is_content(word)}
    for clause in split_clauses(lexicon.read(text[:_CHARACTERS_READ])):
        for at, token in enumerate(clause.tokens):
            if token.word in telling and not token.is_reported:
                before = token_at(clause.tokens, at - 1 - token_at(clause.tokens, at - 1).is_a("indefinite"))
                is_state = before.is_a("being") and not token.word.endswith(lexicon.gerund_endings)
                return is_habit(clause) or (is_state and token_at(clause.tokens, at + 1).follows_pause)
    return False
