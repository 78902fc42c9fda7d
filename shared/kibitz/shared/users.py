import hashlib

ANONYMOUS_PREFIX = "anonymous-chat:"


def user_digest(user: str) -> str:
    """Stands for a person where not even their id may outlast an erasure."""
    return hashlib.sha256(user.encode()).hexdigest()


def anonymous_user(chat: str) -> str:
    """Where a client names nobody, each chat counts as a person of its own."""
    return ANONYMOUS_PREFIX + chat


def is_anonymous(user: str) -> bool:
    return user.startswith(ANONYMOUS_PREFIX)
