"""What a user's id says about them, and the digest that stands for it."""

import hashlib

ANONYMOUS_PREFIX = "anonymous-chat:"
# The gateways that let people in with no key.
_PUBLIC_PREFIXES = ("web:", "discord:")


def user_digest(user: str) -> str:
    """Identifies a person in records that outlast their erasure, where their id may not be kept."""
    return hashlib.sha256(user.encode()).hexdigest()


def anonymous_user(chat: str) -> str:
    """Where a client names nobody, each chat counts as a person of its own."""
    return ANONYMOUS_PREFIX + chat


def is_public(user: str) -> bool:
    """Whether they came through the web page or Discord, and not through a client with a key."""
    return user.startswith(_PUBLIC_PREFIXES)


def is_anonymous(user: str) -> bool:
    return user.startswith(ANONYMOUS_PREFIX)
