"""Reads opening hours as catalogs write them."""

import re
from dataclasses import dataclass
from itertools import groupby

from pydantic import JsonValue

from kibitz.shared.language.text import fold
from kibitz.shared.language.wordlists import any_of, in_any_language, meanings

DAY = 24 * 60
Span = tuple[int, int]
"""Minutes from the day's start. The end is past `DAY` when it is after midnight."""

DAYS = meanings("hours.days")
CLOCK = r"\d{1,2}(?:[:.h]\d{1,2})?(?::00)?(?!\d)\s?(?:[ap]\.?m\b\.?|h\b)?"
_ANY_DAYS = DAYS | meanings("hours.short_days")
_NAMED_TIMES = meanings("hours.named_times")
_THROUGH = rf"\.?\s*(?:[-–—]|{any_of(in_any_language('hours.through'))})\s*"
_PIECE = re.compile(
    rf"(?P<first>{any_of(_ANY_DAYS)})(?:{_THROUGH}(?P<last>{any_of(_ANY_DAYS)}))?"
    rf"|(?P<opens>{CLOCK}){_THROUGH}(?P<closes>{CLOCK})"
    rf"|(?P<all_day>{any_of(in_any_language('hours.all_day'))})"
    rf"|(?P<closed>{any_of(in_any_language('hours.closed'))})"
)
_NO_HOURS_GIVEN = (0, 0)


@dataclass(frozen=True)
class Week:
    days: list[list[Span] | None]
    """From Monday. A day with no spans is closed, and None is a day that the catalog is unclear about."""

    def is_open(self, day: int, minute: int) -> bool | None:
        if any(minute + DAY < end for _, end in self.days[day - 1] or ()):
            return True
        spans = self.days[day]
        return None if spans is None else any(start <= minute < end for start, end in spans)


def read_week(value: JsonValue) -> Week | None:
    """None if no hours can be made out."""
    by_day: dict[int, list[Span] | None] = {}
    if isinstance(value, dict):
        for name, hours in value.items():
            by_day |= _read(f"{name} {hours}") or dict.fromkeys(_days(list(_PIECE.finditer(fold(name)))))
    else:
        by_day = _read("; ".join(map(str, value)) if isinstance(value, list) else str(value))
    if not any(by_day.values()):
        return None
    days = [by_day.get(day, []) for day in range(7)]
    # Exports write 0:0-0:0 both for "always" and for a day that they know nothing of.
    always = all(spans == [_NO_HOURS_GIVEN] for spans in days)
    return Week([[(0, DAY)] if always else None if spans == [_NO_HOURS_GIVEN] else spans for spans in days])


def with_clock_times(text: str) -> str:
    return re.sub(rf"(?:12 )?({any_of(_NAMED_TIMES)})", lambda named: _NAMED_TIMES[named[1]], text)


def minutes(clock: str) -> int:
    hour, minute, *_ = [*map(int, re.findall(r"\d+", clock)), 0]
    if "m" in clock:
        hour = hour % 12 + (12 if "p" in clock else 0)
    return hour * 60 + minute


def _read(text: str) -> dict[int, list[Span] | None]:
    """Pairs each run of days with the hours beside it, whichever comes first."""
    pieces = _PIECE.finditer(with_clock_times(fold(text)))
    runs = [list(run) for _, run in groupby(pieces, key=lambda piece: (bool(piece["first"]), bool(piece["closed"])))]
    by_day: dict[int, list[Span] | None] = {}
    while runs:
        run = runs.pop(0)
        if runs and bool(run[0]["first"]) != bool(runs[0][0]["first"]):
            days, hours = (run, runs.pop(0)) if run[0]["first"] else (runs.pop(0), run)
            by_day |= dict.fromkeys(_days(days), _spans(hours))
        elif spans := _spans(run):
            by_day = dict.fromkeys(range(7), spans) | by_day
    return by_day


def _days(pieces: list[re.Match[str]]) -> list[int]:
    days: list[int] = []
    for piece in (piece for piece in pieces if piece["first"]):
        named = [int(day) for day in _ANY_DAYS[piece["first"]]]
        length = (int(_ANY_DAYS[piece["last"]][-1]) - named[0]) % 7 + 1 if piece["last"] else len(named)
        days += [(named[0] + offset) % 7 for offset in range(length)]
    return days


def _spans(pieces: list[re.Match[str]]) -> list[Span]:
    spans: list[Span] = []
    for piece in pieces:
        if piece["all_day"]:
            spans.append((0, DAY))
        elif piece["opens"]:
            spans.append(_span(piece["opens"], piece["closes"], after=spans[-1][1] if spans else 0))
    return spans


def _span(opens: str, closes: str, after: int) -> Span:
    start, end, noon = minutes(opens), minutes(closes), DAY // 2
    if start == end == 0 and "m" not in closes:
        return _NO_HOURS_GIVEN
    # "5-10pm" starts in the afternoon, and so does the second of "11-2, 5-10".
    if "m" not in opens and start < noon and (("p" in closes and start + noon < end) or start < after <= start + noon):
        start += noon
    # "9-5" and "9:00-5:00" end in the afternoon. "11:0-2:0" and "09:00-02:00" are on the 24-hour clock.
    is_twelve_hour = "m" not in closes and not closes.startswith("0") and not re.search(r":\d\b", opens + " " + closes)
    if end <= start < end + noon and is_twelve_hour and (closes.strip().isdigit() or end >= 4 * 60):
        end += noon
    return start, end + DAY if end <= start else end
