"""Reads the annotated Ubuntu IRC logs of Kummerfeld et al. (2019)."""

import re
from pathlib import Path

from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER, Utterance

FIRST_ANNOTATED = 1000
SERVER = "server"
"""Who says that someone has joined or left."""
_SAID = re.compile(r"\[(\d\d):(\d\d)\] +(?:<(.+?)>|\* (\S+)) ?(.*)")


def read_log(path: Path) -> list[Utterance]:
    """A message's id is its line's number."""
    messages = []
    clock, last_minute = 1_700_000_040, None
    for number, line in enumerate(path.read_text().splitlines()):
        user, text = SERVER, line
        if said := _SAID.match(line):
            minute = int(said[1]) * 60 + int(said[2])
            # Some logs have a twelve-hour clock.
            clock += 0 if last_minute is None else (minute - last_minute) % 720 * 60
            last_minute, user, text = minute, said[3] or said[4], said[5]
        messages.append(Utterance(id=str(number), role=ROLE_USER, user=user, name=user, text=text, sent_at=clock))
    return messages


def read_links(log: Path) -> dict[int, set[int]]:
    """The lines that each annotated line answers. One that starts a conversation answers itself."""
    links: dict[int, set[int]] = {}
    for row in log.with_name(log.name.replace(".ascii.", ".annotation.")).read_text().splitlines():
        parent, child = sorted(map(int, row.split()[:2]))
        links.setdefault(child, set()).add(parent)
    return links
