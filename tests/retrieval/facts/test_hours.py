from datetime import datetime

import pytest

from kibitz.retrieval.facts.hours.answers import OpeningHours
from kibitz.shared.language.week import read_week

HOURS = OpeningHours("hours", "en")
WEEK = read_week("Tue-Thu 11am-9pm, Fri-Sat 11am-2am, Sun 11-2, 5-10")
FRIDAY_NOON = datetime(2027, 1, 1, 12)


def said(question, now=FRIDAY_NOON, hours=HOURS):
    assert hours.are_asked_for(question)
    return "; ".join(f"{fact.label}: {fact.value}" for fact in hours.answer(question, WEEK, now))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("Mon-Fri 9am-5pm", "Monday–Friday 09:00–17:00, Saturday–Sunday closed"),
        ("9:30 a.m. to 5 p.m. weekdays; 10-2 weekends", "Monday–Friday 09:30–17:00, Saturday–Sunday 10:00–14:00"),
        ("11:00-22:00, closed Mondays", "Monday closed, Tuesday–Sunday 11:00–22:00"),
        ("Sat–Mon 5-10pm", "Monday 17:00–22:00, Tuesday–Friday closed, Saturday–Sunday 17:00–22:00"),
        ("Daily noon to midnight", "Monday–Sunday 12:00–00:00"),
        ("Mo-Su 18:00-02:00", "Monday–Sunday 18:00–02:00"),
        ("Mo-Su 11:00-2:00", "Monday–Sunday 11:00–02:00"),
        ("Daily 17:00-5:00", "Monday–Sunday 17:00–05:00"),
        ("24/7", "Monday–Sunday open 24 hours"),
        (["Mon, Tue 8-12", "Wed closed"], "Monday–Tuesday 08:00–12:00, Wednesday–Sunday closed"),
        ("De lunes a sábado de 9 a 14h y de 17 a 20:30", "Monday–Saturday 09:00–14:00 & 17:00–20:30, Sunday closed"),
        (
            {"Monday": "0:0-0:0", "Tuesday": "11:0-4:0"},
            "Monday not listed, Tuesday 11:00–04:00, Wednesday–Sunday closed",
        ),
        ({"Mon": "by appointment", "Tue-Sun": "9:0-0:0"}, "Monday not listed, Tuesday–Sunday 09:00–00:00"),
        ({"Mon-Sun": "0:0-0:0"}, "Monday–Sunday open 24 hours"),
    ],
)
def test_hours_are_read_in_their_usual_forms(value, expected):
    assert HOURS.whole(read_week(value)).value == expected


@pytest.mark.parametrize("value", [None, "", "by appointment", {}, 7, "closed"])
def test_other_text_gives_no_week(value):
    assert read_week(value) is None


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is it open on Sunday?", "open on Sunday: yes; hours on Sunday: 11:00–14:00 & 17:00–22:00"),
        ("open mondays?", "open on Monday: no"),
        ("Are they closed tomorrow?", "open on Saturday: yes; hours on Saturday: 11:00–02:00"),
        ("When do they close?", "closing time on Friday: 02:00"),
        ("What time do they open on Tuesday?", "opening time on Tuesday: 11:00"),
        ("When do they open on Monday?", "hours on Monday: closed"),
        ("Are they open late?", "hours on Friday: 11:00–02:00"),
        ("Open at 3pm on Sunday?", "open on Sunday at 15:00: no; hours on Sunday: 11:00–14:00 & 17:00–22:00"),
        ("Are they open at 1am tonight?", "open on Friday at 01:00: yes; hours on Friday: 11:00–02:00"),
        ("Open until 9pm on Tuesday?", "open on Tuesday at 21:00: yes; hours on Tuesday: 11:00–21:00"),
        ("Are they open at 9 on Tuesday?", "hours on Tuesday: 11:00–21:00"),
    ],
)
def test_a_question_gets_the_hours_that_it_asks_for(question, expected):
    assert said(question) == expected


@pytest.mark.parametrize(("day", "hour", "answer"), [(1, 1, "no"), (1, 11, "yes"), (2, 1, "yes"), (2, 2, "no")])
def test_open_now_counts_the_night_before(day, hour, answer):
    assert said("Is it open now?", datetime(2027, 1, day, hour)).startswith(f"open now: {answer};")


@pytest.mark.parametrize("question", ["Is it close to the park?", "Is it an open kitchen?", "Any happy hours?"])
def test_other_senses_of_the_words_are_not_about_hours(question):
    assert not HOURS.are_asked_for(question)


def test_spanish():
    spanish = OpeningHours("horario", "es")
    assert said("¿Abren los lunes?", hours=spanish) == "abierto el lunes: no"
    assert said("¿A qué hora cierran mañana?", hours=spanish) == "hora de cierre del sábado: 02:00"
