"""Cuts a stream of text into sentences, the same way wherever its chunks were split."""

import re
from collections.abc import Iterable

# A sentence has ended only once the next has begun, and not with a small letter.
_END = re.compile(r"""\n|[.!?…]["”»'’*)]*[ \t]+(?=\S)""")
_STOP_IN_NAME = re.compile(r"[.!?](?=\s)")
_ONLY_A_NUMBER = re.compile(r"\W*\d{1,2}\.\s*")


class SentenceSplitter:
    def __init__(self, names: Iterable[str]) -> None:
        self._rest = ""
        self._unfinished_names = tuple(name[: stop.end()] for name in names for stop in _STOP_IN_NAME.finditer(name))

    def feed(self, chunk: str) -> list[str]:
        self._rest += chunk
        sentences, start = [], 0
        for end in _END.finditer(self._rest):
            candidate = self._rest[start : end.end()]
            if end[0] == "\n" or self._is_whole(candidate, self._rest[end.end()]):
                sentences.append(candidate.strip())
                start = end.end()
        self._rest = self._rest[start:]
        return list(filter(None, sentences))

    def flush(self) -> list[str]:
        rest, self._rest = self._rest.strip(), ""
        return [rest] if rest else []

    def _is_whole(self, text: str, following: str) -> bool:
        in_quote = sum(map(text.count, '"“”«»')) % 2 == 1
        in_name = text.rstrip().endswith(self._unfinished_names)
        return not (following.islower() or in_quote or in_name or _ONLY_A_NUMBER.fullmatch(text))
