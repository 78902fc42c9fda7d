import random

import pytest

from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.v1.lessons_pb2 import Lesson
from kibitz.shared.agents.lessons import name_of, sections_of


def answer(text):
    return [LessonPart(kind=LessonPart.KIND_ANSWER, text=text)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("## Ports\nUse 8096.", "Ports"),
        ("```sh\nmake run\n```\n- **Start** it with `make`\n  first.", "Start it with make first."),
        ("```sh\nmake run\n```", "sh make run"),
        ("word " * 100, "word " * 19 + "word…"),
    ],
)
def test_a_lesson_is_named_by_its_heading_or_its_first_words(text, name):
    assert name_of(answer(text)) == name


@pytest.mark.parametrize("seed", range(5))
def test_long_text_is_cut_only_between_blocks_and_loses_nothing(seed):
    chance = random.Random(seed)
    kinds = ["Some prose.\nMore of it. " * 20, "```yaml\n" + "a:  1\n\nb: 2\n" * 90 + "```", "1. One\n\n   and more"]
    text = "\n\n".join(chance.choices(kinds, k=40))
    texts = [each.text for each in sections_of(Lesson(parts=answer(text)))]
    assert "\n\n".join(texts) == text
    assert all(len(each) < 4_100 and each.count("```") % 2 == 0 for each in texts)
