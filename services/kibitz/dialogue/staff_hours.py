"""When staff can next be expected, and how that is said."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.manifest_keys import HandoffSpec
from kibitz.shared.agents.turns.handoffs import phrase
from kibitz.shared.language.loader import language_data
from kibitz.shared.language.week import read_week


class Wait:
    """For staff, by someone who writes at `now`."""

    def __init__(self, agent: Agent, now: float) -> None:
        spec = agent.handoff or HandoffSpec()
        self._minutes = spec.wait_minutes
        self._opening = _next_opening(spec.hours, datetime.fromtimestamp(now, ZoneInfo(agent.time_zone)))
        self.ends_at = (self._opening.timestamp() if self._opening else now) + 60 * spec.wait_minutes

    def told(self, language: str) -> str:
        hours, rest = divmod(self._minutes, 60)
        unit = "hours" if hours > 1 and not rest else "minute" if self._minutes == 1 else "minutes"
        wait = phrase(language, unit, count=f"{hours if unit == 'hours' else self._minutes:g}")
        if (at := self._opening) is None:
            return phrase(language, "asked", wait=wait)
        day = language_data(language, "grammar.weekdays")[at.weekday()]
        opening = phrase(language, "opening", day=day, time=f"{at:%H:%M}", zone=str(at.tzinfo).replace("_", " "))
        return phrase(language, "asked_away", opening=opening, wait=wait)


def _next_opening(hours: str, now: datetime) -> datetime | None:
    """None while staff are in."""
    week = read_week(hours)
    if week is None or week.is_open(now.weekday(), now.hour * 60 + now.minute):
        return None
    midnight = datetime.combine(now, time(), now.tzinfo)
    days = (midnight + timedelta(days=ahead) for ahead in range(8))
    starts = (day + timedelta(minutes=start) for day in days for start, _ in week.days[day.weekday()] or ())
    return min((each for each in starts if each > now), default=None)
