"""Gathers the errors of a log, since "what is wrong?" shares no word with them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from kibitz.shared.agents.knowledge import TITLE_SEPARATOR, Section
from kibitz.shared.formats.documents.blocks import SECTION_CHARACTERS, fenced

_LEVEL = r"(?:\b(?:{0})\b|\[(?i:{0})\]|(?i:(?:level|severity)\W{{1,4}}(?:{0})\b))"
_ROUTINE = re.compile(_LEVEL.format("TRACE|DEBUG|DBG|INFO|INF|NOTICE|WARNING|WARN|WRN"))
_ERROR = re.compile(
    _LEVEL.format("ERROR|ERR|SEVERE|CRITICAL|CRIT|FATAL|FTL|EMERG")
    + r"|\b(?i:error|fatal|panic):|(?:Error|Exception):|^Traceback "
)
_STAMPED = re.compile(r"^.{0,40}\d\d:\d\d")
_NUMBER = re.compile(r"\d+")
_LINES_OF_A_TRACE = 30
_ROUTINE_LINES = 20


def errors_in(sections: Sequence[Section]) -> list[Section]:
    """One section with each distinct error and its stack trace, the last ones if they are many. Or else none."""
    lines = [line for each in sections if each.text.startswith("```") for line in each.text.split("\n")[1:-1]]
    if len(list(islice(filter(_opens_entry, lines), _ROUTINE_LINES))) < _ROUTINE_LINES:
        return []
    distinct = {_NUMBER.sub("", entry): entry for entry in _errors(lines)}
    latest = "\n".join(distinct.values())
    if len(latest) > SECTION_CHARACTERS:
        latest = latest[-SECTION_CHARACTERS:].split("\n", 1)[-1]
    return [Section(f"{sections[0].title}{TITLE_SEPARATOR}errors", sections[0].source, each) for each in fenced(latest)]


def _errors(lines: Sequence[str]) -> Iterator[str]:
    after = 0
    for at, line in enumerate(lines):
        if at >= after and _ERROR.search(line):
            trace = list(takewhile(lambda each: not _opens_entry(each), lines[at + 1 : at + _LINES_OF_A_TRACE]))
            after = at + 1 + len(trace)
            yield "\n".join([line, *trace])


def _opens_entry(line: str) -> bool:
    return bool(_STAMPED.match(line) or _ROUTINE.search(line))
