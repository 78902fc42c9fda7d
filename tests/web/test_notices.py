from types import SimpleNamespace

import pytest

from kibitz.contracts.v1.common_pb2 import Utterance
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_REPLIED, File, Outcome, Turn, TurnOptions
from kibitz.gateway.http.web.exchanges import exchange_for

NOTICES = ["The model failed: 10.0.0.7 refused.", "my scan.pdf: it has no text.", "README: it has no text."]


async def at_once(work):
    return work()


@pytest.mark.parametrize(
    ("name", "told"), [("my scan.pdf", NOTICES[1:2]), ("README", NOTICES[2:]), ("T", []), ("The model failed", [])]
)
async def test_a_files_name_draws_out_only_the_notices_about_that_file(name, told):
    turn = Turn(
        status=TURN_STATUS_REPLIED,
        message=Utterance(text="Read this"),
        options=TurnOptions(attachments=[File(name=name)]),
        outcome=Outcome(notices=NOTICES),
    )
    assert (await exchange_for(SimpleNamespace(is_owner=False, typesetting=at_once), turn)).notices == told
