import hashlib


def user_digest(user: str) -> str:
    """Stands for a person where not even their id may outlast an erasure."""
    return hashlib.sha256(user.encode()).hexdigest()
