"""Makes a document's own Markdown fit to stand in a reply: it keeps its form, and nothing in it acts."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kibitz.shared.language.markdown import CITED, WEB_ADDRESS, as_no_citation, fenced, without_controls

_CELL_EDGE = re.compile(r"((?<!\\)\|)")
_CODE_SPAN = r"(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)"
_LABEL = r"(?:\\.|[^\\\[\]]|\[[^\[\]]{0,1000}+\]){0,1000}+"
_TARGET = r"<[^<>\n]{0,2000}+>|(?:\\.|[^\s\\()]|\([^\s()]{0,200}+\)){0,2000}+"
_INLINE = re.compile(
    rf"""(?P<kept> \\. | {_CODE_SPAN} | `++ | <{WEB_ADDRESS}> | <[\w.+-]++@[\w.-]++> )
    | !? \[ (?P<label>{_LABEL}) \] \( \s*+ (?P<target>{_TARGET}) (?:\s++ (?:"[^"]*+"|'[^']*+'))? \s*+ \)
    | (?P<ping> (?<!\w) @(?:everyone|here|channel) \b )
    | (?P<number> (?-x:{CITED.pattern}) )
    | (?P<escaped> <(?=[\w/!?@\#:]) | (?<=\])[(:] )""",
    re.VERBOSE | re.DOTALL,
)
_SAFE_TARGET = re.compile(rf"{WEB_ADDRESS}|(?:mailto|tel):[^\s<>`]+", re.IGNORECASE)


class _Credulous(MarkdownIt):
    """Reads a text as the least careful client would."""

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return True


_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])
_CREDULOUS = _Credulous("commonmark").enable("table")


def harmless(text: str) -> str:
    """Code, lists and tables stay exact. HTML becomes text, a picture a link, and a link off the web its words."""
    text = without_controls(text).replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()
    lines, blocks = text.split("\n"), _BLOCKS.parse(f"{text}\n\n.")
    for block in reversed(blocks):
        start, end = block.map or (0, 0)
        if block.type == "tr_open":
            lines[start] = "".join(map(_inline, _CELL_EDGE.split(lines[start])))
        elif block.type in ("paragraph_open", "heading_open") and start < len(lines):
            lines[start:end] = [_inline("\n".join(lines[start:end]))]
    # A fence that is left open would take in the rest of the reply.
    shown = "\n".join([*lines, blocks[-1].markup] if blocks[-1].type == "fence" else lines)
    # Taking a link's brackets away can join its words to their neighbours, as new markup.
    read = _CREDULOUS.parse(f"{shown}\n\n.")
    return fenced(text) if read[-1].type == "fence" or any(map(_acts, _all(read))) else shown


def top_blocks(text: str) -> list[tuple[str, str]]:
    """Each outermost block, or item of a list, with its kind and the blank lines that follow it."""
    lines = text.split("\n")
    starts = {
        block.map[0]: block.type.removesuffix("_open")
        for block in _BLOCKS.parse(text)
        if block.map and block.level == (block.type == "list_item_open")
    }
    ends = [*starts, len(lines)][1:]
    return [(kind, "\n".join(lines[start:end]) + "\n") for (start, kind), end in zip(starts.items(), ends, strict=True)]


def code_apart(text: str) -> Iterator[tuple[str, str | None]]:
    """The stretches of Markdown with None, and between them each fenced block's code with its language."""
    lines, at = text.split("\n"), 0
    for block in _BLOCKS.parse(text):
        # A list's marker on the fence's own line would be lost.
        if block.type == "fence" and block.map and lines[block.map[0]].lstrip("> ").startswith(block.markup):
            yield "\n".join(lines[at : block.map[0]]), None
            yield block.content, block.info.strip()
            at = block.map[1]
    yield "\n".join(lines[at:]), None


def _inline(text: str, *, is_label: bool = False) -> str:
    def replacement(found: re.Match[str]) -> str:
        if found["kept"]:
            return found[0]
        if found["ping"]:
            return f"`{found[0]}`"
        if found["number"]:
            return as_no_citation(found[0])
        if found["escaped"]:
            return f"\\{found[0]}"
        target = found["target"].strip("<>").replace(" ", "%20")
        label = _inline(found["label"], is_label=True)
        if is_label or not _SAFE_TARGET.fullmatch(target):
            return label
        return f"[{label}]({target})" if label.strip() else f"<{target}>"

    return _INLINE.sub(replacement, text)


def _all(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _all(token.children or ())


def _acts(token: Token) -> bool:
    is_unsafe_link = token.type == "link_open" and not _SAFE_TARGET.fullmatch(str(token.attrs["href"]))
    return is_unsafe_link or token.type in ("html_block", "html_inline", "image")
