import hashlib

ANONYMOUS_PREFIX = "anonymous-chat:"
# The gateways that let people in with no key.
_PUBLIC_PREFIXES = ("web:", "discord:")


def user_digest(user: str) -> str:
    """Stands for a person where not even their id may outlast an erasure."""
    return hashlib.sha256(user.encode()).hexdigest()


def anonymous_user(chat: str) -> str:
    """Where a client names nobody, each chat counts as a person of its own."""
    return ANONYMOUS_PREFIX + chat


def is_public(user: str) -> bool:
    """Whether they are a visitor of the web page or on Discord, and so no trusted client answers for them."""
    return user.startswith(_PUBLIC_PREFIXES)


def is_anonymous(user: str) -> bool:
    return user.startswith(ANONYMOUS_PREFIX)
