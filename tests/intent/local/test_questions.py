import pytest

from kibitz.contracts.stored.v1.catalog_pb2 import Question

OFFER = ["kumo", "forno"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is it open on sunday and do they deliver", ["Is it open on sunday?", "Do they deliver?"]),
        ("Is there a lift or a ramp?", ["Is there a lift?", "Is there a ramp?"]),
        (
            "Do they have tea, juice or soda at night?",
            ["Do they have tea at night?", "Do they have juice at night?", "Do they have soda at night?"],
        ),
        ("Is Lotus and Lime busy?", ["Is Lotus and Lime busy?"]),
    ],
)
def test_compound_questions_are_split(diners, text, expected):
    assert [each.text for each in diners.hears(text, offer=OFFER).questions] == expected


def test_each_question_has_its_own_items(diners):
    questions = diners.hears("Where is the first? Is it big? And does the second deliver?", offer=OFFER).questions
    assert [list(each.item_ids) for each in questions] == [["kumo"], ["kumo"], ["forno"]]


@pytest.mark.parametrize("text", ["which is cheaper?", "Which is the cheaper one?"])
def test_a_comparison_is_marked(diners, text):
    (question,) = diners.hears(text, offer=OFFER).questions
    assert (question.comparison.measure, question.comparison.lower, question.item_ids) == ("price", True, [])


@pytest.mark.parametrize(
    ("text", "is_overview"),
    [
        ("tell me more", True),
        ("tell me more about the parking", False),
        ("when do they shut?", False),
    ],
)
def test_an_overview_asks_for_no_one_thing(diners, text, is_overview):
    assert [each.overview for each in diners.hears(text, offer=OFFER).questions] == [is_overview]


def test_compare_them_is_about_the_current_items(diners):
    assert diners.hears("compare them", offer=OFFER).compared == [[]]


def test_what_about_the_second_asks_the_last_question_again(diners):
    asked = [Question(text="Does Kumo Garden have parking?", item_ids=["kumo"])]
    (question,) = diners.hears("what about the second one?", offer=OFFER, last_questions=asked).questions
    assert (question.text, question.item_ids) == ("Does Il Forno Vecchio have parking?", ["forno"])
