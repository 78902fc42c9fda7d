"""The terms and polarities of many texts. Child processes read large sets, since threads would hold the GIL."""

import os
import pickle
import subprocess
import sys
from array import array
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from kibitz.retrieval.index.keywords import TermLists
from kibitz.retrieval.sentiment.polarity import SentencePolarity, SentimentLexicon, lexicon_for, read_polarity

# Fewer are read sooner than a process starts.
_WORTH_A_PROCESS = 10_000
_MOST_A_PROCESS = 100_000
_NICENESS = 5


class PolarityColumns:
    """Columns, with a row for each text."""

    def __init__(self, polarities: Iterable[SentencePolarity] = ()) -> None:
        self.terms, self.denied, self.faulted, self.praised = TermLists(), TermLists(), TermLists(), TermLists()
        self.polarities = array("f")
        for each in polarities:
            self.terms.append(each.terms)
            self.denied.append(each.denied)
            self.faulted.append(each.faulted)
            self.praised.append(each.praised)
            self.polarities.append(each.polarity)

    def extend(self, more: "PolarityColumns") -> None:
        self.terms.extend(more.terms)
        self.denied.extend(more.denied)
        self.faulted.extend(more.faulted)
        self.praised.extend(more.praised)
        self.polarities.extend(more.polarities)


def read_polarities(texts: Sequence[str], lexicon: SentimentLexicon) -> PolarityColumns:
    if len(texts) < _WORTH_A_PROCESS:
        return PolarityColumns(read_polarity(text, lexicon) for text in texts)
    cores = os.cpu_count() or 1
    share = min(max(len(texts) // cores + 1, _WORTH_A_PROCESS), _MOST_A_PROCESS)

    def read_share(start: int) -> PolarityColumns:
        # A pool of `multiprocessing` would run the main module again, which may be anybody's script.
        command = [sys.executable, "-P", "-c", f"import {__name__} as module; module.read_for_parent()"]
        task = pickle.dumps((texts[start : start + share], lexicon.language.code))
        columns: PolarityColumns = pickle.loads(subprocess.check_output(command, input=task))
        return columns

    whole = PolarityColumns()
    with ThreadPoolExecutor(cores, "reader") as threads:
        for part in threads.map(read_share, range(0, len(texts), share)):
            whole.extend(part)
    return whole


def read_for_parent() -> None:
    os.nice(_NICENESS)
    texts, language_code = pickle.load(sys.stdin.buffer)
    lexicon = lexicon_for(language_code)
    pickle.dump(PolarityColumns(read_polarity(text, lexicon) for text in texts), sys.stdout.buffer)
