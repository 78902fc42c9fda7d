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


class Keys(BaseModel):
    # A misspelt expectation must not pass as one that holds.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Phrases(Keys):
    includes: Texts = []
    excludes: Texts = []


class Members(Phrases):
    """What a list must hold."""

    exactly: Texts | None = None
    among: Texts | None = None
    first: Text | None = None

    def named(self) -> list[str]:
        first = [self.first] if self.first else []
        return [*self.includes, *self.excludes, *(self.exactly or ()), *(self.among or ()), *first]


Listed = Annotated[Members, _shorthand_for("exactly")]


class ExpectedState(Keys):
    hard: dict[str, Listed] | None = None
    soft: dict[str, Listed] | None = None
    excluded: dict[str, Listed] | None = None
    wishes: Listed | None = None
    current: Listed | None = None
    recommended: Listed | None = None
    accepted: Listed | None = None
    rejected: Listed | None = None

    def constraint_groups(self) -> Iterator[tuple[str, dict[str, Members]]]:
        return ((name, group) for name in CONSTRAINT_GROUPS if (group := getattr(self, name)) is not None)

    def item_lists(self) -> Iterator[tuple[str, Members]]:
        return ((name, members) for name in ITEM_LISTS if (members := getattr(self, name)) is not None)


class ExpectedTurn(Keys):
    say: Text
    intents: Listed | None = None
    action: Text | None = None
    state: ExpectedState = ExpectedState()
    items: Listed | None = None
    reply: Annotated[Phrases, _shorthand_for("includes")] = Phrases()
