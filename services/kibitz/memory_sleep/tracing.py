"""What the span of a recollection shows."""

from kibitz.contracts.v1.memory_sleep_pb2 import Recollection, RecollectRequest
from kibitz.shared.agents.turns.commands import keys_of
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.attributes import SpanAttributes, records_content, table


def recollection_attributes(request: RecollectRequest, found: Recollection) -> SpanAttributes:
    yield names.MEMORY_PREFERENCE_KEYS, keys_of(found.preferences)
    if records_content():
        selected = [*found.sentiments, *found.memories]
        yield names.GEN_AI_QUERY, "\n".join(request.queries)
        yield names.MEMORY_TEXTS, table({"id": each.id, "kind": each.kind, "text": each.text} for each in selected)
