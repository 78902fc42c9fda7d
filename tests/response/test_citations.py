import random
from itertools import pairwise

import pytest

from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.response.citation_marks import numbers_cited
from kibitz.shared.agents.agent import Agent, KnowledgeSpec
from tests.response.samples import AGENT, TASK, consult, pieces, reply
from tests.support.model_server import Reply

DESK = Agent(name="desk", knowledge=KnowledgeSpec())
SHOP = AGENT.model_copy(update={"knowledge": KnowledgeSpec()})
CONFIG = '~~~json\n{\n  "Retry Count": [7],\n\n  "note": "Golden Lotus says\n```\n\n  so", "port": 8443\n}\n~~~'
FOUND = [
    Citation(number=1, title="Ports", source="a.md", text="Open [80, 90] as the standard [2] says."),
    Citation(number=2, title="Forms", source="a.md", text="Fill in [our form](https://a.example/f) by Friday."),
    Citation(number=3, title="Config", source="a.md", text=f'Set `"a b` too.\n\n{CONFIG}'),
]


@pytest.mark.parametrize("agent", [DESK, SHOP], ids=["desk", "shop"])
@pytest.mark.parametrize(
    ("written", "shown", "cited"),
    [
        ("Open it [1], then arr[2] and grid[1][2] [7].", "Open it [1], then arr[2] and grid[1][2].", [1]),
        ("Open it [1, 7] or so [8][2]. Done [9]", "Open it [1] or so [2]. Done", [1, 2]),
        ("Open [80, 90] as the standard [2] says [1].", r"Open \[80, 90\] as the standard \[2\] says [1].", [1]),
        (
            f'Set `"a b` and use this [3]:\n\n{CONFIG}\n\nDone [7].',
            f'Set `"a b` and use this [3]:\n\n{CONFIG}\n\nDone.',
            [3],
        ),
        ("> Fill in our form by Friday. [2]", "> Fill in our form by Friday. [2]", [2]),
    ],
)
async def test_only_real_citations_count_wherever_the_stream_breaks(server, model, agent, written, shown, cited):
    chance = random.Random(1)
    for chunks in (1, 9, len(written)):
        cuts = [0, *sorted(chance.sample(range(1, len(written)), chunks - 1)), None]
        server.script(Reply(*(written[start:end] for start, end in pairwise(cuts))))
        received = await pieces(consult(1, 2, 3), agent=agent, model=model, passages=FOUND, text="How?")
        assert "".join(piece.text for piece in received).partition("\n\nSources: ")[0] == shown
        assert [each.number for piece in received for each in piece.citations] == cited


async def test_code_that_no_document_has_is_still_checked_in_a_shop(server, model):
    server.script("Use this [3]:\n\n```\nPaper Crane costs $1\n```")
    assert "$1" not in await reply(consult(3), agent=SHOP, model=model, passages=FOUND, text="How?")


async def test_with_nothing_found_every_citation_is_invented_and_a_plain_agent_has_none(server, model):
    server.answer = "It is so [1]."
    assert await reply(consult(), agent=DESK, model=model, text="Is it?") == "It is so."
    assert await reply(TASK, agent=Agent(name="plain"), model=model, text="Is it?") == "It is so [1]."


def test_marks_in_code_and_links_are_no_citations():
    text = "``a ` [1]`` [2](https://a.example) ```x [3]``` 容器[4]。\n1. ```\n   [5]\n   ```\n\n`b`[6]"
    assert numbers_cited(text) == {4, 6}
