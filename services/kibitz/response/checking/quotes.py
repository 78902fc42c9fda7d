"""Finds a model's quote in the text that it claims to be from."""

import re
from collections.abc import Iterable

_TRIMMED = " ,.;:!?…"
_QUOTE_MARK = "['’\"]"


def verbatim(quoted: str, sources: Iterable[str]) -> str | None:
    """The source's own characters. The model may differ in case, quote marks and the punctuation at either end."""
    core = quoted.strip(_TRIMMED)
    if not core:
        return None
    wording = re.sub(_QUOTE_MARK, _QUOTE_MARK, re.escape(core))
    pattern = re.compile(rf"(?<!\w){wording}(?!['’]?\w)([.!?]*)", re.IGNORECASE)
    match = next(filter(None, map(pattern.search, sources)), None)
    if match is None:
        return None
    return match[0] if quoted.rstrip().endswith(tuple(".!?")) else match[0].removesuffix(match[1])
