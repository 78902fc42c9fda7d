"""Adapts Markdown to what Discord shows, and splits it into messages that fit."""

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest

MESSAGE_LIMIT = 2000
FENCE = "```"

_FENCE_LINE = re.compile(r"(?P<before>(?:> ?)? {0,8})(?P<fence>`{3,}|~{3,})(?P<language>[^`]*)")
_LANGUAGE = re.compile(r"[\w+#.-]{0,20}")
_TABLE_RULE = re.compile(r"\|[\s:|-]*-[\s:|-]*")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_CELL_MARKUP = re.compile(r"\\(\W|_)|\*\*|`")
_WIDEST_COLUMN = 40
_DEEP_HEADING = re.compile(r"#{4,6} +(.+)")
# The best place to cut first. Each match is the space that a cut drops.
_BREAKS = [re.compile(each) for each in (r"\n\n", r"\n", r"(?<=[.!?…]) |(?<=[。！？])", r" ")]
_ROOM_FOR_A_FENCE = len("\n> " + " " * 8 + FENCE)


def split_messages(text: str) -> list[str]:
    """Earlier messages do not change as text is added, so a streamed reply only edits its last one."""
    rest, messages = "\n".join(_adapted(text.split("\n"))).strip(), []
    while rest:
        head, rest = _cut(rest)
        if head.strip():
            messages.append(head.strip())
    return messages


def length(text: str) -> int:
    """In UTF-16 code units, as the strictest of Discord's clients counts."""
    return len(text.encode("utf-16-le")) // 2


def truncated(text: str, limit: int) -> str:
    return text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")


def _adapted(lines: list[str]) -> Iterator[str]:
    """Discord knows one kind of fence, three levels of heading, and no tables."""
    marked = _with_plain_fences(lines)
    for (is_code, is_row), group in groupby(marked, lambda each: (each[0], each[1].startswith("|"))):
        run = [line for _, line in group]
        if is_code:
            yield from run
        elif is_row and len(run) > 1 and _TABLE_RULE.fullmatch(run[1]):
            yield from _table([run[0], *run[2:]])
        else:
            yield from map(_prose, run)


def _with_plain_fences(lines: list[str]) -> Iterator[tuple[bool, str]]:
    """Each line, with whether it is code. A block that is left open is closed."""
    opened: re.Match[str] | None = None
    for line in lines:
        found = _FENCE_LINE.fullmatch(line)
        if found and not opened:
            opened, language = found, found["language"].strip()
            yield True, found["before"] + FENCE + (language if _LANGUAGE.fullmatch(language) else f"\n{language}")
        elif found and opened and found["fence"].startswith(opened["fence"]) and not found["language"].strip():
            opened = None
            yield True, found["before"] + FENCE
        else:
            yield bool(opened), line.replace("``", "`\N{ZERO WIDTH SPACE}`") if opened and FENCE in line else line
    if opened:
        yield True, opened["before"] + FENCE


def _prose(line: str) -> str:
    if heading := _DEEP_HEADING.fullmatch(line):
        return f"**{heading[1].strip('* ')}**"
    return "> " if line == ">" else line


def _table(lines: list[str]) -> Iterator[str]:
    rows = [
        [_CELL_MARKUP.sub(r"\1", cell).strip() for cell in _CELL_EDGE.split(line.strip().removesuffix("|"))[1:]]
        for line in lines
    ]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip_longest(*rows, fillvalue="")]
    yield FENCE
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False)).rstrip()
        yield line.replace("``", "`\N{ZERO WIDTH SPACE}`")
    yield FENCE


def _cut(text: str) -> tuple[str, str]:
    if length(text[: MESSAGE_LIMIT + 1]) <= MESSAGE_LIMIT:
        return text, ""
    window = truncated(text, MESSAGE_LIMIT - _ROOM_FOR_A_FENCE)
    gaps = (gap.span() for pattern in _BREAKS for gap in [*pattern.finditer(window, len(window) // 2)][-1:])
    end, start = next(gaps, (len(window), len(window)))
    head, rest = text[:end], text[start:]
    last_line = head.rpartition("\n")[2]
    if last_line.startswith("> ") and "\n" not in text[end:start]:
        rest = "> " + rest
    fences = [found for line in head.split("\n") if (found := _FENCE_LINE.fullmatch(line))]
    fences = [found for found in fences if found["fence"] == FENCE and _LANGUAGE.fullmatch(found["language"])]
    if len(fences) % 2 == 0:
        return head, rest
    opening, closing = fences[-1][0], fences[-1]["before"] + FENCE
    # Neither message gets an empty block.
    head = head.removesuffix(opening) if last_line == opening else f"{head}\n{closing}"
    first_line, _, after = rest.partition("\n")
    return head, after if first_line == closing else f"{opening}\n{rest}"
