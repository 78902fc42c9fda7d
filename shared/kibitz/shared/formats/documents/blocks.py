"""Writes blocks of Markdown. One that is too long comes back as several, each valid on its own."""

import re
from collections.abc import Iterable, Iterator

from kibitz.shared.language.markdown import backticks_for
from kibitz.shared.language.text import sentences

SECTION_CHARACTERS = 4_000
CODE_CHARACTERS = 20_000
"""A part of a config file is of no use, so code is cut much later than prose."""

_MARKUP = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|$)|`|\*(?:(?<! \*)|(?! ))|_(?:(?<![^\W_]_)|(?![^\W_]))"
    r"|<(?=[A-Za-z/!?]|$)|\](?=\()|&(?=#?\w{1,32};)|~(?=~)"
)
_BLOCK_START = re.compile(r"^(?=#{1,6}(?: |$)|>|[-=][-= ]*$|\[[^\]\n]{1,999}\]:|\|? ?:?-+:? ?\|)", re.MULTILINE)
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_WORDS = re.compile(rf"\S.{{0,{SECTION_CHARACTERS - 1}}}(?!\S)|\S{{{SECTION_CHARACTERS}}}", re.DOTALL)


def packed(pieces: Iterable[str], joint: str = "\n\n", limit: int = SECTION_CHARACTERS) -> Iterator[str]:
    """Joins neighbours for as long as they fit. A piece is never cut."""
    group: list[str] = []
    length = 0
    for piece in pieces:
        if group and length + len(piece) > limit:
            yield joint.join(group)
            group, length = [], 0
        group.append(piece)
        length += len(piece) + len(joint)
    if group:
        yield joint.join(group)


def escaped(text: str) -> str:
    """Escapes only what Markdown would take for markup, since models and people read the result as it is."""
    return _MARKUP.sub(r"\\\g<0>", text)


def raised(text: str) -> str:
    """Figures as superscripts. An exponent would else become a digit of the number before it."""
    return text.translate(_RAISED)


def code_span(code: str) -> str:
    ticks = backticks_for(code, 1)
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`"


def paragraph(markdown: str) -> list[str]:
    """From inline Markdown. It is cut between lines, or else sentences, or else words."""
    text = _BLOCK_START.sub(r"\\", markdown)
    if len(text) <= SECTION_CHARACTERS:
        return [text] if text else []
    return [part.rstrip() for part in packed((part for line in text.split("\n") for part in _cut(line)), "\n")]


def fenced(code: str, language: str = "", limit: int = CODE_CHARACTERS) -> list[str]:
    if not code.strip():
        return []
    fence = backticks_for(code, 3)
    lines = code.strip("\n").split("\n")
    pieces = (line[at : at + limit] for line in lines for at in range(0, len(line) or 1, limit))
    return [f"{fence}{language}\n{part}\n{fence}" for part in packed(pieces, "\n", limit)]


def quoted(blocks: list[str]) -> list[str]:
    return ["\n".join(f"> {line}" if line else ">" for line in part.split("\n")) for part in packed(blocks)]


def listed(items: Iterable[tuple[str, list[str]]]) -> list[str]:
    """Each item is its marker, such as `-` or `4.`, and its blocks. What overflows an item follows the list."""
    blocks: list[str] = []
    entries: list[str] = []
    for marker, content in items:
        first, *rest = list(packed(content)) or [""]
        indent = " " * (len(marker) + 1)
        lines = (indent + line if line else "" for line in first.split("\n"))
        entries.append(marker + "\n".join(lines)[len(marker) :])
        if rest:
            blocks += [*packed(entries, "\n"), *rest]
            entries = []
    return [*blocks, *packed(entries, "\n")]


def numeral(kind: str, number: int) -> str:
    """As a list counts whose first item is `1`, `a`, `A`, `i` or `I`."""
    if kind == "1" or not 0 < number < 4000:
        return str(number)
    label = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    if kind.lower() == "i":
        label = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            label += letters * times
    return label.upper() if kind.isupper() else label


def table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    """From cells of inline Markdown. Each part repeats the header, which may be empty."""
    width = max(map(len, [header, *rows]))
    head = _row(header + [""] * (width - len(header))) + "\n" + _row(["---"] * width)
    limit = max(SECTION_CHARACTERS - len(head), SECTION_CHARACTERS // 4)
    for part in packed(map(_row, rows), "\n", limit):
        yield f"{head}\n{part}"


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def _cut(line: str) -> Iterable[str]:
    if len(line) <= SECTION_CHARACTERS:
        return [line]
    return packed((run.strip() for sentence in sentences(line) for run in _WORDS.findall(sentence)), " ")
