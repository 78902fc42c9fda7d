"""Every kind of move can be written by a template, shown to the model, and looked for in its reply."""

import pytest

from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.response.checker.coverage import Coverage
from kibitz.response.result import WrittenReply
from kibitz.response.templates.moves import render_moves
from kibitz.response.templates.phrasebook import phrasebook
from kibitz.response.writer.results import results
from kibitz.shared.agents.agent import Agent, CatalogSpec

AGENT = Agent(name="shop", catalog=CatalogSpec())
ITEMS = [{"id": "1", "name": "Haar"}, {"id": "2", "name": "Mizzle"}]
CONSTRAINTS = [{"key": "color", "value": "red"}]
FIELDS = {
    "offer": {"items": ITEMS},
    "compare": {"items": ITEMS},
    "tell": {"answers": [{"items": ITEMS}]},
    "basket_change": {"added": [{"item": ITEMS[0]}]},
    "handoff": {"text": "I have asked our staff."},
    "remind": {"constraints": CONSTRAINTS},
    "conflict": {"constraints": CONSTRAINTS},
}


@pytest.mark.parametrize("kind", Move.DESCRIPTOR.fields_by_name)
def test_a_move_has_its_own_case_everywhere(kind):
    request = ReplyRequest(moves=[{kind: FIELDS.get(kind, {})}])

    assert render_moves(request.moves, request, AGENT, phrasebook("en"))
    assert len(results(request, AGENT.catalog)) == 1
    assert WrittenReply(request, AGENT).result()
    is_said_by_silence = Coverage("", (), request, AGENT, has_acted=False).covers(request.moves[0])
    assert is_said_by_silence == (kind in ("acknowledge", "chat", "task"))
