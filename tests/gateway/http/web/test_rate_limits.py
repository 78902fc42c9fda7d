import pytest
from fastapi import Request

from kibitz.gateway.http.web.rate_limits import RateLimit, address_of
from kibitz.shared.platform.errors import RateLimitedError


def test_an_allowance_refills_evenly_and_a_refusal_costs_nothing():
    now = 0
    rate = RateLimit("messages", 3, 60, lambda: now)
    rate.take("ann", 3)
    rate.take("bob")
    with pytest.raises(RateLimitedError, match="too many messages") as refusal:
        rate.take("ann")
    assert refusal.value.retry_after == 20
    now = 20
    rate.take("ann")
    with pytest.raises(RateLimitedError):
        rate.take("ann")


def test_a_debt_is_paid_off_before_anything_more_is_allowed():
    rate = RateLimit("seconds", 10, 60, lambda: 0)
    rate.charge("ann", 30)
    with pytest.raises(RateLimitedError) as refusal:
        rate.take("ann", 0)
    assert refusal.value.retry_after == 120


def test_a_clock_that_is_set_back_shuts_nobody_out():
    now = 3600
    rate = RateLimit("messages", 3, 60, lambda: now)
    rate.take("ann")
    now = 0
    rate.take("ann", 2)
    with pytest.raises(RateLimitedError) as refusal:
        rate.take("ann")
    assert refusal.value.retry_after == 20


@pytest.mark.parametrize(
    ("host", "counted_as"),
    [("192.0.2.7", "192.0.2.7"), ("::ffff:192.0.2.7", "192.0.2.7"), ("2001:db8:0:1:a:b:c:d", "2001:db8:0:1::/64")],
)
def test_one_household_is_one_address(host, counted_as):
    assert address_of(Request({"type": "http", "client": (host, 1)})) == counted_as
