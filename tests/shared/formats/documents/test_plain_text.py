import pytest

from tests.support.sections import sections_of, text_in


def test_a_log_keeps_its_lines():
    lines = [f"2024-05-01 10:00:{at % 60:02} INFO  <job_{at}> *done*" for at in range(3000)]
    lines[1500:1500] = ["Traceback:", "", '  File "a.py"', "\tOut of memory"]
    parts = [each.text.split("\n") for each in sections_of("app.log", "\r\n".join(lines))]
    assert {(part[0], part[-1]) for part in parts} == {("```", "```")}
    assert [line for part in parts for line in part[1:-1]] == lines


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (
            "Dear all,\nwe open at nine.\n\n1. Be kind\n2. No spam",
            "Dear all,\nwe open at nine.\n\n1. Be kind\n2. No spam",
        ),
        ("Mail <staff> *now*.", "Mail \\<staff> \\*now\\*."),
        ("<?xml version='1.0'?>\n<port>80</port>", "```\n<?xml version='1.0'?>\n<port>80</port>\n```"),
        ("\x1b[31mERROR\x1b[0m full\nINFO ok", "```\nERROR full\nINFO ok\n```"),
        ("[main]\nport = 80", "```\n[main]\nport = 80\n```"),
        ("Hello.\n\nSee:\n\nMon    9\nTue    10\n\nBye.", "Hello.\n\nSee:\n\n```\nMon    9\nTue    10\n```\n\nBye."),
    ],
)
def test_only_what_is_not_prose_is_fenced(written, text):
    assert text_in("a.txt", written) == text


def test_a_line_of_spaces_is_an_empty_line():
    assert text_in("a.txt", "Set this.\nThen go.\n \t\na = 1\nb = 2") == "Set this.\nThen go.\n\n```\na = 1\nb = 2\n```"
