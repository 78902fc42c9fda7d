"""Keeps text that the model did not write from looking like a tag, and text in Markdown from looking like markup."""

import re
import textwrap
from collections.abc import Sequence

from kibitz.shared.language import markdown
from kibitz.shared.models.markup.scanner import PREFIX

_TAG_START = re.compile(rf"<(?=/?{PREFIX})", re.IGNORECASE)
_ENCLOSING_FENCE = re.compile(r"\A\s*+(`{3,}+)[^\n`]*+\n(.*)\1\Z", re.DOTALL)


def escape(text: str) -> str:
    return _TAG_START.sub("&lt;", text)


def program(body: str) -> str:
    """Models indent the body of a tag, and often put a fence inside it too."""
    enclosed = _ENCLOSING_FENCE.match(body.rstrip())
    return textwrap.dedent(enclosed[2] if enclosed else body).strip()


def inline(text: str) -> str:
    """On one line, and safe in a table's cell."""
    return escape(markdown.escape(markdown.one_line(text))).replace("|", "\\|")


def table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(map(inline, line))} |" for line in lines)
