"""Text that both databases and the bus can hold."""

import re

# PostgreSQL cannot store NUL, and UTF-8 cannot hold half of a surrogate pair.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)
