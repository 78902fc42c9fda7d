"""Parts of the messages that tell an owner what is wrong."""

from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz, process


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    closest = process.extractOne(word, list(choices), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=65)
    return f" Did you mean “{closest[0]}”?" if closest else ""


def listing(names: Iterable[str], limit: int = 20) -> str:
    shown = [name[:40] for name in names]
    return ", ".join(shown[:limit]) + (f" and {len(shown) - limit} more" if len(shown) > limit else "")


def first_lines(lines: Sequence[str], limit: int) -> list[str]:
    return [*lines[:limit], *([f"And {len(lines) - limit:,} more."] if len(lines) > limit else [])]
