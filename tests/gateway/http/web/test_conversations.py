"""A visitor's conversations, through the page's routes."""

import threading

import pytest

from kibitz.gateway.http.web import chats, messages
from tests.support.model_server import STALL, Error, Reply
from tests.support.web_visitors import Visitor, message

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_reload_gets_the_reply_so_far_and_another_replica_gets_it_whole(site):
    ann, go_on = await Visitor.arriving(site.http), threading.Event()
    site.model.script(Reply("So **far**, ", go_on, "so good."))
    async with ann.stream("POST", "messages", message("Hello")) as events:
        assert [(await anext(events))[0] for _ in range(2)] == ["exchange", "draft"]

    [pending] = await ann.history()
    path = f"turns/{pending['turn']}"
    async with ann.stream("GET", path) as here, Visitor(site.replica, ann.headers).stream("GET", path) as elsewhere:
        await anext(here)
        assert "<strong>far</strong>" in (await anext(here))[1]["open"]
        go_on.set()
        for events in (here, elsewhere):
            assert [data async for _, data in events][-1]["html"] == "<p>So <strong>far</strong>, so good.</p>\n"


async def test_a_silent_stream_is_kept_alive(site, monkeypatch):
    monkeypatch.setattr(messages, "PING_SECONDS", 0.01)
    ann, go_on = await Visitor.arriving(site.http), threading.Event()
    site.model.script(Reply(go_on, "At last."))
    async with site.http.stream("POST", "/web/messages", json=message("Hello"), headers=ann.headers) as response:
        async for line in response.aiter_lines():
            if line.startswith(":"):
                go_on.set()
    assert [each["text"] for each in await ann.history()] == ["At last."]


async def stopped(site, visitor, words):
    site.clock.now += 10  # Past whatever an earlier test has forgotten.
    site.model.script(Reply(f"{words} ", STALL))
    async with visitor.stream("POST", "messages", message("Hello")) as events:
        (_, pending), _ = await anext(events), await anext(events)
        await visitor.ask("POST", f"turns/{pending['turn']}/stop")
        return [data async for _, data in events][-1]


async def test_a_stopped_reply_keeps_its_text_until_a_retry_takes_its_place(site):
    ann = await Visitor.arriving(site.http)
    ended = await stopped(site, ann, "Well,")
    assert (ended["status"], ended["text"].strip()) == ("cancelled", "Well,")
    assert await ann.history() == [ended]
    assert (await ann.outcome("POST", f"turns/{ended['turn']}/retry"))["text"] == "Fine."
    assert [each["status"] for each in await ann.history()] == ["replied"]


async def test_a_retry_takes_the_failed_turns_place(site):
    ann = await Visitor.arriving(site.http)
    site.model.script(Error(400))
    failed = await ann.say("Hello")
    assert (await ann.outcome("POST", f"turns/{failed['turn']}/retry"))["text"] == "Fine."
    assert [(each["message"], each["status"]) for each in await ann.history()] == [("Hello", "replied")]


async def test_a_message_that_is_sent_again_is_answered_once(site):
    ann = await Visitor.arriving(site.http)
    assert await ann.say("Hello", id="same") == await ann.say("Hello", id="same")
    assert len(await ann.history()) == 1


async def test_history_comes_in_pages(site, monkeypatch):
    monkeypatch.setattr(chats, "TURNS_PER_PAGE", 2)
    ann, pages, before = await Visitor.arriving(site.http), [], ""
    for text in "abcd":
        await ann.say(text)
    while before or not pages:
        page = await ann.get("chat", agent="pal", chat="chat", before=before)
        pages.append("".join(each["message"] for each in page["exchanges"]))
        before = page["before"]
    assert pages == ["cd", "ab"]


async def test_deleting_a_conversation_takes_its_files_and_memories_and_spares_the_others(site):
    ann = await Visitor.arriving(site.http)
    file = (await ann.ask("POST", "files", content=b"x", agent="pal", chat="cats", name="a.bin")).json()["id"]
    site.model.script('<llmi:file name="cat.txt">Miso</llmi:file>')
    [made] = (await ann.say("My cat is called Miso", chat="cats", files=[file]))["files"]
    await ann.say("My dog is called Rex", chat="dogs")
    [found] = (await ann.get("memory", words="miso"))["memories"]
    assert found["sources"] == [{"agent": "pal", "chat": "cats", "text": "My cat is called Miso"}]

    await ann.ask("DELETE", "chat", agent="pal", chat="cats")
    assert [chat["opening"] for chat in await ann.get("chats")] == ["My dog is called Rex"]
    assert (await ann.get("memory", words="miso"))["memories"] == []
    assert [(await ann.ask("GET", f"files/{each}")).status_code for each in (file, made["id"])] == [404, 404]
    assert "Miso" not in str(await ann.history(chat="cats"))


async def test_export_and_erase(site):
    ann = await Visitor.arriving(site.http)
    await ann.say("Hello")
    assert [each["text"] for each in (await ann.get("me"))["messages"]] == ["Hello", "Fine."]
    assert "Hello" in (await ann.say("/memory export"))["download"]["text"]
    await ann.ask("DELETE", "me")
    assert ((await ann.get("me"))["messages"], await ann.get("chats")) == ([], [])


@pytest.mark.parametrize("bad", ["\0", "x" * 3000, "../é", " "])
async def test_bad_input_gets_no_server_error(site, bad):
    ann = await Visitor.arriving(site.http)
    place = {"agent": "pal", "chat": "chat"}
    responses = [
        *[await ann.ask("POST", "messages", message("Hi") | {key: bad}) for key in ("agent", "chat", "id", "text")],
        await ann.ask("POST", "messages", message("Hi", files=[bad], press={"kind": "remove", "key": bad})),
        *[await ann.ask("GET", "chat", **place | {key: bad}) for key in ("agent", "chat", "before")],
        await ann.ask("POST", "files", content=b"", name=bad, **place),
        await ann.ask("GET", "memory", words=bad),
        await ann.ask("PUT", "tools", {"name": bad, "enabled": True}, agent="pal"),
        await site.http.get("/embed", params={"agent": bad}),
    ]
    assert max(each.status_code for each in responses) < 500


async def test_a_removed_file_and_those_of_a_refused_message_are_deleted(site):
    ann, bob = await Visitor.arriving(site.http), await Visitor.arriving(site.http)
    removed, refused, sent = [
        (await ann.ask("POST", "files", content=b"Words", agent="pal", chat="chat", name=f"{name}.txt")).json()["id"]
        for name in "abc"
    ]
    await bob.ask("DELETE", f"files/{sent}")
    await ann.say("Read this", files=[sent])
    for file in (removed, sent):
        await ann.ask("DELETE", f"files/{file}")
    assert (await ann.ask("POST", "messages", message("x" * 100_000, files=[refused, sent]))).is_client_error
    assert [(await ann.ask("GET", f"files/{each}")).status_code for each in (removed, refused, sent)] == [404, 404, 200]
