from datetime import datetime

import pytest
from pydantic import ValidationError

from kibitz.dialogue.staff_hours import Wait
from kibitz.shared.agents.agent import Agent

OFFICE = "Mon-Fri 9:00-13:00, 15:00-18:00"


def at(moment):
    return datetime.fromisoformat(moment).timestamp()


@pytest.mark.parametrize(
    ("hours", "now", "ends", "said"),
    [
        ("", "2027-01-02T03:00+01", "2027-01-02T03:30+01", "for 30 minutes"),
        (OFFICE, "2027-01-04T09:00+01", "2027-01-04T09:30+01", "for 30 minutes"),
        (OFFICE, "2027-01-04T13:00+01", "2027-01-04T15:30+01", "until Monday at 15:00 (Europe/Madrid)"),
        (OFFICE, "2027-03-26T19:00+01", "2027-03-29T09:30+02", "until Monday at 09:00"),
        ({"Sat": "10am-2pm"}, "2027-01-02T14:00+01", "2027-01-09T10:30+01", "until Saturday at 10:00"),
        (["viernes de 22:00 a 02:00"], "2027-01-02T01:00+01", "2027-01-02T01:30+01", "for 30 minutes"),
    ],
)
def test_the_wait_is_counted_from_when_staff_are_in(hours, now, ends, said):
    wait = Wait(Agent(name="shop", time_zone="Europe/Madrid", handoff={"hours": hours}), at(now))
    assert wait.ends_at == at(ends)
    assert said in wait.told("en")


@pytest.mark.parametrize("handoff", [{"hours": "whenever"}, {"hours": 9}, {"wait_minutes": 0}, {"wait": 5}])
def test_a_wrong_key_is_refused(handoff):
    with pytest.raises(ValidationError):
        Agent(name="shop", handoff=handoff)
