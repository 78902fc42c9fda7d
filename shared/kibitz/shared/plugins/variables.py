"""The environment variables that hold tools' secrets."""

import os

_SLASHGPT_PREFIX = "SLASH_GPT_ENV_"


def read_variable(name: str) -> str:
    """SlashGPT's owners have theirs under a prefix that its manifests leave out."""
    return (os.environ.get(name) or os.environ.get(_SLASHGPT_PREFIX + name, "")).strip()
