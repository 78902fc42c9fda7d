"""Reads the Retry-After header."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

_LONGEST_SECONDS = 24 * 3600


def retry_after(headers: Mapping[str, str]) -> float:
    """For how many seconds a server asks to be left alone, or 0. The header has seconds or a date."""
    written, seconds = headers.get("Retry-After", ""), 0.0
    with suppress(ValueError, OverflowError):
        seconds = float(written) if written[:1].isdigit() else parsedate_to_datetime(written).timestamp() - time.time()
    return min(max(seconds, 0), _LONGEST_SECONDS)
