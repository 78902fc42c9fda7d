"""Says whose preferences shape an offer: remembered ones, and those of a group that conflict."""

from collections.abc import Sequence

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, Constraint
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.shared.language import markdown


def remind(constraints: Sequence[Constraint], say: Phrasebook) -> str:
    return say("remind", preferences=say.all_of(_preferences(constraints, say)))


def conflict(constraints: Sequence[Constraint], say: Phrasebook) -> str:
    first, *others = _preferences(constraints, say)
    return say("conflict", first=first, others=say.all_of(others) or first)


def _preferences(constraints: Sequence[Constraint], say: Phrasebook) -> list[str]:
    """A clause for what each person wants, and one for what they do not. With no name, the person is "you"."""
    values: dict[tuple[str, bool], list[str]] = {}
    for each in constraints:
        values.setdefault((each.speaker_name, each.operator == OPERATOR_NOT), []).append(markdown.italic(each.value))
    return [
        say(
            f"{'they' if name else 'you'}_{'avoid' if avoids else 'want'}",
            name=markdown.plain(name),
            values=(say.any_of if avoids else say.all_of)(wanted),
        )
        for (name, avoids), wanted in values.items()
    ]
