"""The order in which a page's blocks are read."""

import heapq
from graphlib import TopologicalSorter

from kibitz.shared.formats.documents.pdf.blocks import Code, Paragraph, Table
from kibitz.shared.formats.documents.pdf.page import Box

# A page with more is a map or a diagram.
_MAX_BLOCKS = 300

Placed = Code | Paragraph | Table


def in_reading_order(blocks: list[Placed]) -> list[Placed]:
    """As they were written, which follows columns; but none before one that stands above it, as a browser writes."""
    if len(blocks) > _MAX_BLOCKS:
        return blocks
    boxes = list(map(_box, blocks))
    sorter = TopologicalSorter(
        {at: [other for other, above in enumerate(boxes) if _is_above(above, box)] for at, box in enumerate(boxes)}
    )
    sorter.prepare()
    ready: list[int] = []
    ordered = []
    while sorter.is_active():
        for at in sorter.get_ready():
            heapq.heappush(ready, at)
        sorter.done(first := heapq.heappop(ready))
        ordered.append(blocks[first])
    return ordered


def _box(block: Placed) -> Box:
    spans = (
        [span for row in block.rows for cell in row for span in cell.spans] if isinstance(block, Table) else block.spans
    )
    baselines = [span.baseline for span in spans]
    return Box(min(span.left for span in spans), min(baselines), max(span.right for span in spans), max(baselines))


def _is_above(above: Box, box: Box) -> bool:
    return above.bottom < box.top and above.left < box.right and box.left < above.right
