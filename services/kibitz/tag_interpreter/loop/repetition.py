"""Drops text that the person has already read, since a resumed model often starts again from the top."""

import re
from collections.abc import Mapping

from kibitz.tag_interpreter.scope import StopPoint

_LAST_CHARACTERS = (".", ":", "!", "?", ">")


def passages_of(text: str, stop: StopPoint | None = None) -> dict[str, str]:
    """The parts of a step that the model might repeat, each with the tag that it ends in."""
    prose = text[: stop.element.start] if stop else text
    tag = text.removeprefix(prose)
    if stop and stop.element.name == "output" and not stop.is_made_up:
        # It was refused, so the model will write its sentence again with another.
        passages = {prose: ""}
    else:
        request = "" if stop and stop.is_made_up else tag
        passages = {text: request, tag: request} if tag else {}
        # An unfinished sentence, such as "The sum is", may rightly start the answer too.
        if len(prose.split()) > 1 and prose.rstrip().endswith(_LAST_CHARACTERS):
            passages[prose] = ""
    return {_without_spaces(passage): ending for passage, ending in passages.items() if passage.strip()}


class RepetitionFilter:
    """Holds back the start of a step for as long as it matches earlier passages, ignoring whitespace."""

    def __init__(self, passages: Mapping[str, str]) -> None:
        self._passages = passages
        self._held = self._letters = self._request = ""

    def feed(self, chunk: str) -> str:
        if not self._passages:
            return chunk
        self._held += chunk
        self._letters += _without_spaces(chunk)
        while not any(passage.startswith(self._letters) for passage in self._passages):
            if not self._drop_passage():
                return self._release()
        return ""

    def finish(self) -> str:
        """Gives what is held back. A model that only repeats a tag and stops does want it run again."""
        while self._drop_passage():
            pass
        return self._release() if self._letters else self._request

    def _drop_passage(self) -> bool:
        passage = max(filter(self._letters.startswith, self._passages), key=len, default="")
        rest = re.split(r"\S", self._held, maxsplit=len(passage))[-1]
        if not passage or (passage[-1].isalnum() and rest[:1].isalnum()):
            return False
        self._held, self._letters, self._request = rest, self._letters[len(passage) :], self._passages[passage]
        return True

    def _release(self) -> str:
        held, self._passages = self._held, {}
        self._held = self._letters = self._request = ""
        return held


def _without_spaces(text: str) -> str:
    return re.sub(r"\s+", "", text)
