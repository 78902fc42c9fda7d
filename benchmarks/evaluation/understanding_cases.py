"""Reads llm-convrec's case files, and says how each kind of case is scored."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz.contracts.stored.v1.command_pb2 import VERB_ASK, VERB_COMPARE, Reading
from kibitz.contracts.stored.v1.dialogue_state_pb2 import (
    OPERATOR_IS,
    OPERATOR_NOT,
    STRENGTH_HARD,
    STRENGTH_SOFT,
    Constraint,
    DialogueState,
)
from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, Utterance
from kibitz.contracts.stored.v1.turn_pb2 import INTENT_ACCEPT, INTENT_INQUIRE, INTENT_REJECT
from kibitz.dialogue.commands import plan_of
from kibitz.shared.agents.turns.commands import intents_of
from kibitz.shared.language.text import language, words

# The cases leave a preference unlabelled, so only these three are compared.
_INTENTS = {
    "Inquire": INTENT_INQUIRE,
    "AcceptRecommendation": INTENT_ACCEPT,
    "RejectRecommendation": INTENT_REJECT,
}
_QUESTIONS = (VERB_ASK, VERB_COMPARE)
# The intent and question cases have no conversation. They are read as if these had just been offered.
_OFFER = ["Terroni", "Soto Soto"]

Row = dict[str, str]


@dataclass(frozen=True)
class Case:
    text: str
    state: DialogueState
    score: Callable[[Reading, DialogueState], float]
    """Of the reading and the state after it, from 0 to 1."""
    names: Sequence[str] = ()
    """Items that the case needs in the catalog, each with its name for an id."""
    history: Sequence[Utterance] = ()


def load_cases(folder: Path) -> dict[str, list[Case]]:
    def rows(name: str) -> list[Row]:
        with (folder / name).open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            return [{key: _decoded(cell or "") for key, cell in row.items() if key} for row in csv.DictReader(file)]

    return {
        "Intents, exact match": list(map(_intent, rows("Restaurant_User_Intent_Test.csv"))),
        "Constraints, F1 of keys and values": list(_constraints(rows("restaurant_constraints_updater_test.csv"))),
        "Accepted items": [_verdict(row, "accepted") for row in rows("accepted_restaurants_extractor_test.csv")],
        "Rejected items": [_verdict(row, "rejected") for row in rows("rejected_restaurants_extractor_test.csv")],
        "Items named": list(map(_current, rows("current_restaurants_extractor_test.csv"))),
        "Questions, number of parts": list(map(_split, rows("rec_action/qa_separate_question_restaurants_test.csv"))),
    }


def _decoded(cell: str) -> str:
    """Some cells are in a Windows encoding, where the byte that is not UTF-8 is an apostrophe or a space."""
    return re.sub("[\udc80-\udcff]", "'", cell).strip("' ")


def _offering(names: Sequence[str], earlier: Sequence[str] = ()) -> DialogueState:
    return DialogueState(current=names, last_offer=names, recommended=list(dict.fromkeys([*earlier, *names])))


def _names(cell: str) -> list[str]:
    return [name for part in cell.rstrip(". ").split(",") if (name := part.strip()) and name != "None"]


def _intent(row: Row) -> Case:
    expected = {_INTENTS[name] for name in (row["Output1"], row["Output2"]) if name}
    labelled = set(_INTENTS.values())
    return Case(
        row["Input"], _offering(_OFFER), lambda got, _: set(intents_of(got.commands)) & labelled == expected, _OFFER
    )


def _verdict(row: Row, verdict: str) -> Case:
    mentioned, recent = _names(row["all mentioned items"]), _names(row["recently mentioned items"])
    expected = set(_names(row[f"{verdict} items"]))
    state = _offering(recent, mentioned)
    return Case(
        row["utterance"],
        state,
        lambda got, _: set(getattr(plan_of(got.commands), verdict)) == expected,
        [*mentioned, *recent],
    )


def _current(row: Row) -> Case:
    """Nothing has been offered: the name is to be found among all the catalog's."""
    names = _names(row["current_item_names"])
    return Case(
        row["user_input"],
        DialogueState(),
        lambda got, _: {item for each in got.commands for item in each.item_ids} == set(names),
        names,
    )


def _split(row: Row) -> Case:
    parts = len(row["individual_questions"].split("\\n"))
    return Case(
        row["question"],
        _offering(_OFFER),
        lambda got, _: sum(each.verb in _QUESTIONS for each in got.commands) == parts,
        _OFFER,
    )


def _pairs(cell: str) -> list[tuple[str, str]]:
    listed = re.findall(r"(\w[\w ]*)=\[(.*?)\]", cell)
    return [(key.strip(), value.lower()) for key, values in listed for value in re.findall(r'"(.*?)"', values)]


def _constraints(rows: Sequence[Row]) -> Iterator[Case]:
    for row in rows:
        *earlier, text = [cell for number in (1, 2, 3) if (cell := row[f"utterance {number}"])]
        reply = earlier[-1] if earlier else ""
        asks = reply.startswith(("Could you", "Can you", "Is there"))
        state = _offering(_OFFER if reply and not asks else [])
        state.awaited_keys.extend(key for key in ("location", "cuisine type", "dish type") if asks and key in reply)
        for strength, column in ((STRENGTH_HARD, "hard"), (STRENGTH_SOFT, "soft")):
            state.constraints.extend(
                Constraint(key=key, value=value, operator=OPERATOR_IS, strength=strength, speaker="user")
                for key, value in _pairs(row[f"old {column} constraints"])
            )
        expected = _pairs(row["new hard constraints"]) + _pairs(row["new soft constraints"])
        history = [Utterance(role=ROLE_ASSISTANT, text=reply)] if reply else []
        yield Case(text, state, _state_f1(expected), _OFFER, history)


def _state_f1(expected: Sequence[tuple[str, str]]) -> Callable[[Reading, DialogueState], float]:
    """Hard and soft alike. Two values of a key agree when the stems of one are among the other's."""

    def agree(first: tuple[str, str], second: tuple[str, str]) -> bool:
        ours, theirs = ({language("en").stem(word) for word in words(value)} for _, value in (first, second))
        return first[0] == second[0] and (ours <= theirs or theirs <= ours)

    def score(_: Reading, state: DialogueState) -> float:
        held = [(each.key, each.value) for each in state.constraints if each.operator != OPERATOR_NOT]
        if not held or not expected:
            return float(not held and not expected)
        precision = sum(any(agree(one, other) for other in expected) for one in held) / len(held)
        recall = sum(any(agree(one, other) for other in held) for one in expected) / len(expected)
        return 2 * precision * recall / (precision + recall) if precision else 0

    return score
