"""Reads many sentences. That is pure Python, so on a thread it would use one core, and hold up the turns."""

import os
import pickle
import subprocess
import sys
from array import array
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from kibitz.retrieval.index.postings import TermLists
from kibitz.retrieval.sentiment.lexicon import SentimentLexicon, lexicon
from kibitz.retrieval.sentiment.polarity import SentencePolarity, read_polarity

# Fewer are read sooner than a process starts.
_WORTH_A_PROCESS = 10_000
_MOST_A_PROCESS = 100_000
_NICENESS = 5


class Readings:
    """Columns, with a row for each text."""

    def __init__(self, readings: Iterable[SentencePolarity] = ()) -> None:
        self.terms, self.denied, self.faulted, self.praised = TermLists(), TermLists(), TermLists(), TermLists()
        self.polarities = array("f")
        for reading in readings:
            self.terms.append(reading.terms)
            self.denied.append(reading.denied)
            self.faulted.append(reading.faulted)
            self.praised.append(reading.praised)
            self.polarities.append(reading.polarity)

    def extend(self, more: "Readings") -> None:
        self.terms.extend(more.terms)
        self.denied.extend(more.denied)
        self.faulted.extend(more.faulted)
        self.praised.extend(more.praised)
        self.polarities.extend(more.polarities)


def read_all(texts: Sequence[str], wording: SentimentLexicon) -> Readings:
    if len(texts) < _WORTH_A_PROCESS:
        return Readings(read_polarity(text, wording) for text in texts)
    cores = os.cpu_count() or 1
    share = min(max(len(texts) // cores + 1, _WORTH_A_PROCESS), _MOST_A_PROCESS)

    def read_share(start: int) -> Readings:
        # A pool of `multiprocessing` would run the main module again, which may be anybody's script.
        command = [sys.executable, "-P", "-c", f"import {__name__} as module; module.read_for_parent()"]
        task = pickle.dumps((texts[start : start + share], wording.language.code))
        readings: Readings = pickle.loads(subprocess.check_output(command, input=task))
        return readings

    whole = Readings()
    with ThreadPoolExecutor(cores, "reader") as threads:
        for part in threads.map(read_share, range(0, len(texts), share)):
            whole.extend(part)
    return whole


def read_for_parent() -> None:
    os.nice(_NICENESS)
    texts, language_code = pickle.load(sys.stdin.buffer)
    wording = lexicon(language_code)
    pickle.dump(Readings(read_polarity(text, wording) for text in texts), sys.stdout.buffer)
