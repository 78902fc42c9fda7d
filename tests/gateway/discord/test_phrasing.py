import pytest

from kibitz.gateway.discord.inbound.phrasing import Phrasing


@pytest.mark.parametrize(
    ("text", "is_question", "is_advice"),
    [
        ("hi all, how do i add a library", True, False),
        ("It stopped. Does anyone know why", True, False),
        ("can you tell me the port?", True, False),
        ("¿cómo cambio el puerto", True, False),
        ("怎么改端口\N{FULLWIDTH QUESTION MARK}", True, False),
        ("have you restarted it?", True, True),
        ("I think you need a newer driver", False, True),
        ("when you restart it, the cache is cleared", False, True),
        ("see https://docs.example/search?q=port and run `test $? = 0`", False, False),
        ("> how do I add a library?\nin the dashboard", False, False),
        ("Island mode is broken", False, False),
    ],
)
def test_a_question_is_told_from_advice(text, is_question, is_advice):
    said = Phrasing.of(text)
    assert (said.is_question, said.is_advice) == (is_question, is_advice)


@pytest.mark.parametrize(
    ("text", "is_content"),
    [
        ("never mind, I fixed it", True),
        ("love the new release", True),
        ("ya funciona, gracias", True),
        ("thanks, but the page is blank", False),
        ("it worked yesterday and now it doesn't", False),
        ("uploads fail since the update, thanks in advance", False),
        ("great, and on a phone?", False),
    ],
)
def test_thanks_end_a_matter_unless_something_is_left_open(text, is_content):
    assert Phrasing.of(text).is_content == is_content
