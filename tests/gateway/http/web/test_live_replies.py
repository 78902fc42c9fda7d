import asyncio

from kibitz.gateway.http.web.live_replies import LiveReply
from tests.support.outcomes import replied


async def test_the_pause_between_drafts_does_not_hold_up_the_finished_reply():
    async def updates():
        yield replied("Done.")

    reply = LiveReply()
    await asyncio.gather(reply.pause(86_400), reply.follow(updates(), None))
    assert (reply.has_ended(), reply.turn.outcome.text) == (True, "Done.")
