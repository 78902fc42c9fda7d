"""The environment variables that hold tools' secrets."""

import os

_SLASHGPT_PREFIX = "SLASH_GPT_ENV_"


def read_variable(name: str) -> str:
    """Also looks under SlashGPT's prefix, which its manifests leave out of a variable's name."""
    return (os.environ.get(name) or os.environ.get(_SLASHGPT_PREFIX + name, "")).strip()
