"""A reply before it is said: paragraphs that are ready as they are, some of which a model may word instead."""

from dataclasses import dataclass

PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True)
class Addendum:
    """A composed sentence that follows the model's words, unless they already hold its cue."""

    sentence: str
    cue: str | None = None


@dataclass(frozen=True)
class Brief:
    """All that a model may say in one paragraph, as plain text."""

    name: str = ""
    """The item's. Small talk has none."""
    questions: tuple[str, ...] = ()
    wanted: tuple[str, ...] = ()
    """What the person asked for and the item is known to have."""
    facts: tuple[str, ...] = ()
    reviews: tuple[str, ...] = ()
    description: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    """What the person asked for, and nothing speaks to."""
    unmentioned: tuple[str, ...] = ()
    """What the owner keeps out of explanations."""
    addenda: tuple[Addendum, ...] = ()


@dataclass(frozen=True)
class Passage:
    text: str
    brief: Brief | None = None
