"""Digests of messages, by which the gateway and `state` recognise a history that a client resends."""

import hashlib

HISTORY_MESSAGES = 100
DIGEST_BYTES = 16
FILES_MARK = "[//]: # (files)"
"""Starts what the gateway adds to a reply. Markdown shows nothing for it."""
_WHITESPACE = b" \t\n\r\f\v"


def without_spaces(text: str) -> bytes:
    """A form for comparing texts, since clients trim them and change their line endings."""
    return text.encode(errors="surrogatepass").translate(None, _WHITESPACE)


def digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:DIGEST_BYTES]


def reply_digest(text: str) -> bytes:
    return digest(without_spaces(text.partition(FILES_MARK)[0]))
