from dataclasses import replace

import pytest

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint
from kibitz.memory_sleep.store.entries import MemoryEntry
from kibitz.memory_sleep.store.partitions import MEMORY, SENTIMENT, MemoryScope
from kibitz.memory_sleep.store.preferences import as_preference
from kibitz.memory_sleep.wording import sentence

NOTE = MemoryEntry(MemoryScope("bot", "ann", ""), MEMORY, "ann", "", "", 0, ())


@pytest.mark.parametrize(
    ("stored", "constraint", "language", "shown"),
    [
        (
            "others: not peanuts",
            Constraint(key="others", value="peanuts", operator=OPERATOR_NOT),
            "en",
            "Does not want peanuts",
        ),
        ("otros: no nueces", Constraint(key="otros", value="nueces", operator=OPERATOR_NOT), "es", "No quiere nueces"),
        ("others: not nuts", Constraint(key="others", value="nuts", operator=OPERATOR_NOT), "es", "No quiere nuts"),
        ("color: azul", Constraint(key="color", value="azul", strength=STRENGTH_SOFT), "es", "Prefiere azul"),
        ("size: M", Constraint(key="size", value="M"), "en", "Always asks for size M"),
        ("size: 9", Constraint(key="size", value="9"), "en", "Always asks for size 9"),
        ("vegan: yes", Constraint(key="vegan", value="yes"), "en", "Always asks for vegan"),
        ("I'm vegan now", Constraint(key="diet", value="vegan"), "en", "I'm vegan now"),
    ],
)
def test_a_stored_preference_reads_as_a_sentence_unless_the_person_worded_it(stored, constraint, language, shown):
    assert sentence(as_preference(replace(NOTE, text=stored), constraint), language) == shown


def test_a_sentiment_has_no_label():
    assert (
        sentence(replace(NOTE, kind=SENTIMENT, text="No le gusta: el jazz", topic="el jazz"), "es")
        == "No aprecia el jazz"
    )
