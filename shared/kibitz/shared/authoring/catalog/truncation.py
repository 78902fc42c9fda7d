"""Detects a file that was cut after a row or in its last cell, and so parses, by comparing it with the last one."""

import operator
import re
from dataclasses import replace
from itertools import pairwise

from kibitz.shared.agents.agent import CatalogPart
from kibitz.shared.agents.bundle import Bundle, FileEnding
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.authoring.catalog.cells import as_text
from kibitz.shared.authoring.catalog.columns import means
from kibitz.shared.formats.tables.table import heading_key
from kibitz.shared.quantities import parse_range

# What an ordinary edit takes off the end: so many rows, or this share of them.
_FEW_ROWS = 2
_SMALL_SHARE = 0.1
_DROP_OF_A_CUT = 5
_PADDING = re.compile(r"(?:(?<=\.\d)0)?(?: [A-Z]{3}| €)?$")


def truncation_cause(old: Bundle, new: Bundle) -> str | None:
    """A sentence that says why the tables in `new.endings` look cut short, if they do."""
    cause = None
    if ending := new.endings.get("items"):
        # A file that ends on a new item is not the first part of the old one.
        if new.items[-1].id not in {item.id for item in old.items}:
            ending = replace(ending, after_any_row=False)
        cause = _cut_item(old, new, ending.inside) or _fewer("items", ending, old, _items_lost(old, new))
    if not cause and (ending := new.endings.get("reviews")):
        ids = {item.id for item in new.items}
        lost = sum(review.item_id in ids for review in old.reviews) - len(new.reviews)
        cause = _cut_review(old, new, ending.inside) or _fewer(
            "reviews", ending, old, _lost_from_file("reviews", old, new, lost)
        )
    return cause and f"The new catalog looks cut short: {cause}."


def _fewer(part: CatalogPart, ending: FileEnding, old: Bundle, lost: int) -> str | None:
    before, lost = len(getattr(old, part)), lost - ending.hidden_rows
    if lost * 2 > before or (ending.after_any_row and lost > max(_FEW_ROWS, before * _SMALL_SHARE)):
        return f"it lacks {lost:,} of the {before:,} {part} in service"
    return None


def _lost_from_file(part: CatalogPart, old: Bundle, new: Bundle, lost: int) -> int:
    """When a file replaces a longer upload, counts only the rows that the file itself had before."""
    if part in old.agent.uploaded and part not in new.agent.uploaded and (origin := old.agent.origins.get(part)):
        return min(lost, origin.rows - len(getattr(new, part)))
    return lost


def _items_lost(old: Bundle, new: Bundle) -> int:
    """How many may have been cut off. An item that is missing above one that remains was removed on purpose."""
    position = {item.id: at for at, item in enumerate(old.items)}
    kept = [position[item.id] for item in new.items if item.id in position]
    lost = len(old.items) - len(new.items)
    if not kept and len(new.items) > len(old.items) * _SMALL_SHARE:
        return 0  # It is another catalog.
    if kept and kept[-1] == max(kept):
        lost = min(lost, len(old.items) - 1 - kept[-1])
    return _lost_from_file("items", old, new, lost)


def _cut_item(old: Bundle, new: Bundle, column: str) -> str | None:
    if not (column and new.items):
        return None
    last, ids = new.items[-1], {item.id for item in new.items}
    before = {item.id: item for item in old.items}
    if last.id in before:
        *others, own = (_new_and_old_text(item, before[item.id], column) for item in new.items if item.id in before)
        signs = [_stops_short, _lacks_a_digit, *([operator.ne] if _items_lost(old, new) > 0 else [])]
        # A cut touches one cell. The same change in another row is an edit.
        is_cut = any(sign(*own) and not any(sign(*other) for other in others) for sign in signs)
        # Stock counts often fall, and only whether any are left matters.
        is_cut &= not (means(column, "stock") and own[0].isdigit())
    else:
        gone = (item for item in old.items if item.id not in ids)
        is_cut = not _cell(last, column) and any(
            _stops_short(last.name, i.name) or _stops_short(last.id, i.id) for i in gone
        )
    return f"it stops, with no line break, inside the “{column}” of {last.name[:60]}" if is_cut else None


def _cut_review(old: Bundle, new: Bundle, column: str) -> str | None:
    if not column:
        return None
    before, after = ({(review.item_id, review.text) for review in each.reviews} for each in (old, new))
    # In order, a text comes just before those that begin with it.
    changed = sorted(before ^ after)
    for short, whole in pairwise(changed):
        if short in after and whole in before and short[0] == whole[0] and whole[1].startswith(short[1]):
            return f"it stops, with no line break, inside the review “{short[1][:60]}”"
    return None


def _new_and_old_text(now: CatalogItem, then: CatalogItem, column: str) -> tuple[str, str]:
    cells = _cell(now, column), _cell(then, column)
    return cells if any(cells) else (now.name, then.name)


def _cell(item: CatalogItem, column: str) -> str:
    """Empty for the columns of the id and the name, which are not among the fields."""
    return next((as_text(cell) for name, cell in item.fields.items() if heading_key(name) == heading_key(column)), "")


def _lacks_a_digit(now: str, then: str) -> bool:
    """Whether an amount fell as far as a lost last digit would take it, allowing for a change before the cut."""
    new, old = parse_range(now), parse_range(then)
    return bool(new and old and new.is_point and 0 < new.most * _DROP_OF_A_CUT < old.least)


def _stops_short(now: str, then: str) -> bool:
    """Whether `now` is a prefix of `then`, by letters and digits, because `1,2` is stored as `1.20 EUR`."""
    start, whole = ("".join(filter(str.isalnum, _PADDING.sub("", text))) for text in (now, then))
    return start != whole and whole.startswith(start)
