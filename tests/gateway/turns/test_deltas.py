from hypothesis import given
from hypothesis import strategies as st

from kibitz.contracts.v1.turn_pb2 import TurnUpdate
from kibitz.gateway.turns.client import DeltaSequencer

attempts = st.lists(st.lists(st.text("abc", min_size=1), min_size=1), min_size=1, max_size=3)


@given(attempts, st.randoms())
def test_pieces_add_up_to_the_reply_whatever_is_lost_or_late(attempts, random):
    sent = [
        TurnUpdate.Draft(attempt=number, offset=len("".join(texts[:position])), text=text)
        for number, texts in enumerate(attempts, 1)
        for position, text in enumerate(texts)
    ]
    received = [piece for piece in sent if random.random() < 0.8] + random.sample(sent, 1)
    reply, draft, shown = "".join(attempts[-1]), DeltaSequencer(), ""
    for piece in filter(None, [*map(draft.extend, received), draft.complete(reply)]):
        shown = piece.text if piece.restarts else shown + piece.text
    assert shown == reply
