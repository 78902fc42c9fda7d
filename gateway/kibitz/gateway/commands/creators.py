"""Who runs the bot."""

from kibitz.shared.errors import ForbiddenError
from kibitz.shared.keys import check_key
from kibitz.shared.settings import Settings


def is_creator(settings: Settings, user: str) -> bool:
    """Whether the id is listed. It counts only where the gateway knows that the person really has that id."""
    return user in (f"discord:{listed}" if listed.isdigit() else listed for listed in settings.creators)


def is_creator_by_key(settings: Settings, user: str, authorization: str) -> bool:
    """For a client that names its user. Any client can name anyone, so only one with an admin key is believed."""
    if not is_creator(settings, user):
        return False
    try:
        check_key(settings, authorization, admin=True)
    except ForbiddenError:
        return False
    return True
