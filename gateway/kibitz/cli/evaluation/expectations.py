"""The keys of a turn in a conversations file. What is left out is not checked."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints

CONSTRAINT_GROUPS = ("hard", "soft", "excluded")
ITEM_LISTS = ("current", "recommended", "accepted", "rejected")


def _shorthand_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class _StrictModel(BaseModel):
    # A misspelt expectation must not pass as one that holds.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class ExpectedPhrases(_StrictModel):
    includes: Texts = []
    excludes: Texts = []


class ExpectedList(ExpectedPhrases):
    """What a list must hold."""

    exactly: Texts | None = None
    among: Texts | None = None
    first: Text | None = None

    def named(self) -> list[str]:
        first = [self.first] if self.first else []
        return [*self.includes, *self.excludes, *(self.exactly or ()), *(self.among or ()), *first]


ListOrShorthand = Annotated[ExpectedList, _shorthand_for("exactly")]


class ExpectedState(_StrictModel):
    hard: dict[str, ListOrShorthand] | None = None
    soft: dict[str, ListOrShorthand] | None = None
    excluded: dict[str, ListOrShorthand] | None = None
    wishes: ListOrShorthand | None = None
    current: ListOrShorthand | None = None
    recommended: ListOrShorthand | None = None
    accepted: ListOrShorthand | None = None
    rejected: ListOrShorthand | None = None

    def constraint_groups(self) -> Iterator[tuple[str, dict[str, ExpectedList]]]:
        return ((name, group) for name in CONSTRAINT_GROUPS if (group := getattr(self, name)) is not None)

    def item_lists(self) -> Iterator[tuple[str, ExpectedList]]:
        return ((name, members) for name in ITEM_LISTS if (members := getattr(self, name)) is not None)


class ExpectedTurn(_StrictModel):
    say: Text
    intents: ListOrShorthand | None = None
    action: Text | None = None
    outcome: Text | None = None
    state: ExpectedState = ExpectedState()
    items: ListOrShorthand | None = None
    citations: ListOrShorthand | None = None
    reply: Annotated[ExpectedPhrases, _shorthand_for("includes")] = ExpectedPhrases()
