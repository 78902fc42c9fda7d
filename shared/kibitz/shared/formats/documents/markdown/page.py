"""What the rules of the parser share while they read one file."""

import html
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from markdown_it.rules_block import StateBlock

from kibitz.shared.formats.documents.includes import Includes

_CALLOUTS = "note tip info hint important warning caution danger error success attention check callout admonition aside"
CALLOUTS = set(_CALLOUTS.split())
_PANELS = {"tab", "tabitem", "tab-item", "details", "dropdown", "accordion", "expandable", "collapsible"}


@dataclass
class Page:
    name: str
    includes: Includes
    slugs: Counter[str]
    is_mdx: bool = False
    closed_tags: set[str] = field(default_factory=set)
    imported: dict[str, str] = field(default_factory=dict)
    """The Markdown file that each component stands for."""
    open_containers: list[str] = field(default_factory=list)
    """Their end tags."""


def page_of(env: Mapping[str, Any]) -> Page:
    page: Page = env["page"]
    return page


def container(kind: str, title: str) -> tuple[str, str]:
    """The HTML that starts and ends a callout, a tab or a plain group. `title` is HTML."""
    kind = kind.lower()
    if kind in _PANELS:
        return f"<details><summary>{title}</summary>", "</details>"
    if kind in CALLOUTS:
        named = "" if kind in ("callout", "admonition", "aside") else html.escape(kind.capitalize())
        label = f"{named}: {title}" if named and title and title.lower() != kind else title or named
        return f"<blockquote><p><b>{label}</b></p>", "</blockquote>"
    return f"<div><p><b>{title}</b></p>", "</div>"


def line_at(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()


def push_html(state: StateBlock, markup: str) -> None:
    state.push("html_block", "", 0).content = markup
