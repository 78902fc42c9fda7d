"""Answers "is it open on Sunday?", "open now?" and "when do they close?"."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

from kibitz.contracts.stored.v1.catalog_pb2 import Fact
from kibitz.shared.language.fields import readable
from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import fold
from kibitz.shared.language.week import CLOCK, DAY, DAYS, Span, Week, minutes, with_clock_times
from kibitz.shared.language.wordlists import any_of, in_any_language

_DAY_NAMED = re.compile(any_of(DAYS))
_TIME_NAMED = re.compile(
    rf"(?P<word>{any_of(in_any_language('hours.before_time'))} )(?P<clock>{CLOCK})"
    r"|\b(?P<alone>\d[\d:]* ?[ap]m)\b"
)
_JUST_BEFORE = frozenset(in_any_language("hours.up_to_time"))
_NIGHT_ENDS = 5 * 60


class OpeningHours:
    def __init__(self, field: str, language: str) -> None:
        self._field = field
        self._language = language
        self._words = language_data(language, "hours")
        self._weekdays = language_data(language, "grammar.weekdays")

    def are_asked_for(self, question: str) -> bool:
        return self._asks("hours", fold(question))

    def names_a_day(self, wish: str) -> bool:
        return self.are_asked_for(wish) and _DAY_NAMED.search(fold(wish)) is not None

    def meeting(self, wish: str, week: Week) -> list[Fact]:
        """Whether it is open on each day that the wish names. Days with unclear hours are left out."""
        text = with_clock_times(fold(wish))
        days, minute = self._days(text, today=0), self._minute(text)
        if minute is not None:
            return [fact for day in days for fact in self._open_at(week, day, minute) if fact.HasField("holds")]
        return [fact for day in days for fact in self._open_on(week, day)]

    def answer(self, question: str, week: Week, now: datetime) -> list[Fact]:
        text = with_clock_times(fold(question))
        days = self._days(text, now.weekday())
        minute = self._minute(text)
        if minute is not None:
            return [fact for day in days or [now.weekday()] for fact in self._open_at(week, day, minute)]
        if self._asks("when", text) or _TIME_NAMED.search(text):
            return self._when(text, week, days, now.weekday())
        if self._asks("now", text) or not days:
            holds = week.is_open(now.weekday(), now.hour * 60 + now.minute)
            return [*self._flag(self._say("open_now"), holds), self.on(week, now.weekday())]
        if len(days) > 2:
            return [self.whole(week)]
        facts = []
        for day in days:
            facts += self._open_on(week, day)
            if week.days[day] != []:
                facts.append(self.on(week, day))
        return facts

    def on(self, week: Week, day: int) -> Fact:
        return Fact(field=self._field, label=self._say("hours_on", day), value=self._written(week.days[day]))

    def whole(self, week: Week) -> Fact:
        names, parts = self._weekdays, []
        for spans, run in groupby(range(7), key=lambda day: week.days[day]):
            first, *rest = run
            parts.append(f"{names[first]}{f'–{names[rest[-1]]}' if rest else ''} {self._written(spans)}")
        return Fact(field=self._field, label=self._say("hours"), value=", ".join(parts))

    def _when(self, text: str, week: Week, days: Sequence[int], today: int) -> list[Fact]:
        closing, opening = self._asks("closing", text), self._asks("opening", text)
        if len(days) > 2 or (not days and (self._asks("whole_week", text) or not week.days[today])):
            return [self.whole(week)]
        if closing == opening or not self._asks("what_time", text):
            return [self.on(week, day) for day in days or [today]]
        return [self._edge(week, day, closing) for day in days or [today]]

    def _edge(self, week: Week, day: int, closing: bool) -> Fact:
        spans = week.days[day]
        if not spans or len(spans) > 1 or spans == [(0, DAY)]:
            return self.on(week, day)
        label = self._say("closes_on" if closing else "opens_on", day)
        return Fact(field=self._field, label=label, value=_clock(spans[0][1 if closing else 0]))

    def _open_on(self, week: Week, day: int) -> list[Fact]:
        spans = week.days[day]
        return self._flag(self._say("open_on", day), None if spans is None else bool(spans))

    def _open_at(self, week: Week, day: int, minute: int) -> list[Fact]:
        """A minute past `DAY` is in that day's night."""
        holds = week.is_open((day + minute // DAY) % 7, minute % DAY)
        time = _clock(round(minute / 5) * 5)
        return [*self._flag(self._say("open_at", day, time=time), holds), self.on(week, day)]

    def _days(self, text: str, today: int) -> list[int]:
        named = [int(day) for name in _DAY_NAMED.findall(text) for day in DAYS[name]]
        relative = [(today + ahead) % 7 for ahead, cue in enumerate(("today", "tomorrow")) if self._asks(cue, text)]
        return list(dict.fromkeys(named or relative))

    def _minute(self, text: str) -> int | None:
        found = _TIME_NAMED.search(text)
        if found is None:
            return None
        clock = found["clock"] or found["alone"]
        minute = minutes(clock)
        if minute > DAY:
            return None
        if "m" not in clock and not clock.startswith("0") and minute < DAY // 2:
            if self._asks("evening", text):
                minute += DAY // 2
            elif not self._asks("morning", text):
                # "At 9" may be morning or evening, so the answer gives the day's hours instead.
                return None
        # "Friday at 1am" is Friday night. "Until ten" holds for a place that closes at ten.
        return minute + (DAY if minute < _NIGHT_ENDS else 0) - ((found["word"] or "").strip() in _JUST_BEFORE)

    def _flag(self, label: str, holds: bool | None) -> list[Fact]:
        if holds is None:
            return []
        return [Fact(field=self._field, label=label, value=readable(holds, self._language), holds=holds)]

    def _written(self, spans: list[Span] | None) -> str:
        if not spans or spans == [(0, DAY)]:
            return self._say("not_listed" if spans is None else "all_day" if spans else "closed")
        return " & ".join(f"{_clock(start)}–{_clock(end)}" for start, end in spans)

    def _asks(self, cue: str, text: str) -> bool:
        return re.search(self._words["asks"][cue], text) is not None

    def _say(self, name: str, day: int = 0, time: str = "") -> str:
        return str(self._words["says"][name]).format(day=self._weekdays[day], time=time)


def _clock(minute: int) -> str:
    return f"{minute // 60 % 24:02}:{minute % 60:02}"
