"""Who runs the bot."""

from kibitz.shared.platform.settings import Settings


def is_creator(settings: Settings, user: str) -> bool:
    """Whether the id is listed. It counts only where the gateway knows that the person really has that id."""
    return user in (f"discord:{listed}" if listed.isdigit() else listed for listed in settings.creators)
