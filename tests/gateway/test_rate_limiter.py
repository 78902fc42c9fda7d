from kibitz.gateway import rate_limiter


def test_only_the_keys_used_last_are_remembered(monkeypatch):
    monkeypatch.setattr(rate_limiter, "MAX_KEYS", 2)
    limiter = rate_limiter.RateLimiter(1, 60)
    allowed = [limiter.acquire(key, now=0).allowed for key in ("ann", "bob", "ann", "cat", "ann", "bob")]
    assert allowed == [True, True, False, True, False, True]
