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
