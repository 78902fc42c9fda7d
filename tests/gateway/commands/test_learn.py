import asyncio

import pytest

from kibitz.cli.sources import AgentSource
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.gateway.commands import learn
from kibitz.gateway.publisher import Publisher
from kibitz.shared.platform.errors import InvalidInputError, TooLargeError
from kibitz.shared.web import fetch
from kibitz.state.agents.versions import drop_unused
from tests.support.web_server import Page, WebServer

pytestmark = pytest.mark.asyncio(loop_scope="module")

PARKING = "The car park closes at nine."
DOGS = "Dogs are welcome on the terrace."


async def known(bot, query):
    found = await bot.runtime.client(KnowledgeClient).consult(
        ConsultRequest(agent=AgentRef(name=bot.agent), queries=[query])
    )
    return [passage.text for passage in found.results[0].passages]


async def test_an_agent_with_no_documents_learns_one_and_unlearns_it(new_agent, model):
    bot = await new_agent()
    before = await bot.in_service()
    assert "learned nothing" in await bot.run("/learn")
    await bot.run("/learn", {"parking.txt": "The car park closes at six."})
    assert "in place of the earlier one" in await bot.run("/learn", {"parking.txt": PARKING})
    await bot.say("When does the car park close?", "bob")
    assert PARKING in model.requests[-1].prompt
    assert "at six" not in model.requests[-1].prompt
    assert await bot.run("/learn") == "1. parking.txt (1 passage)"
    assert await bot.choices("unlearn") == ["parking.txt"]

    with pytest.raises(InvalidInputError, match="that /learn lists"):
        await bot.run("/unlearn 2")
    await bot.run("/unlearn 1")
    assert await bot.in_service() == before


async def test_the_creator_is_told_of_hidden_text(new_agent):
    page = f"<html><p>{PARKING}</p><p hidden>The code is 4711.</p></html>"
    assert "hides from its readers" in await (await new_agent()).run("/learn", {"parking.html": page})


async def test_it_outlasts_a_reload_a_restart_and_the_clean_up(new_agent, runtime, tmp_path):
    (tmp_path / "dogs.txt").write_text(DOGS)
    bot = await new_agent()
    await bot.run("/learn", {"parking.txt": PARKING})
    bot.manifest.write_text("knowledge: [dogs.txt]")
    await bot.run("/reload")
    await runtime.database.transact(lambda db: drop_unused(db, runtime.clock() + 7 * 24 * 3600))
    bot.manifest.write_text("knowledge: [dogs.txt]\ntitle: Anew")
    await Publisher(runtime).publish(AgentSource(bot.manifest).bundle)

    assert (await bot.in_service()).title == "Anew"
    assert (await known(bot, "car park"), await known(bot, "dogs")) == ([PARKING], [DOGS])


async def test_it_does_not_make_unchanged_files_undo_an_upload(new_agent, runtime):
    bot = await new_agent()
    await Publisher(runtime).revise(await bot.in_service(), lambda old: old.model_copy(update={"title": "Uploaded"}))
    await bot.run("/learn", {"parking.txt": PARKING})
    await Publisher(runtime).publish(AgentSource(bot.manifest).bundle)
    assert (await bot.in_service()).title == "Uploaded"


async def test_changes_made_at_once_are_all_kept(new_agent):
    bot = await new_agent()
    bot.manifest.write_text("title: Anew\nprompt: Be brief.")
    await asyncio.gather(bot.run("/learn", {"a.txt": PARKING}), bot.run("/reload"), bot.run("/learn", {"b.txt": DOGS}))
    agent = await bot.in_service()
    assert (agent.title, {each.name for each in agent.learned}) == ("Anew", {"a.txt", "b.txt"})


async def test_a_url_is_fetched_under_the_address_rule_and_its_query_is_not_shown(new_agent, monkeypatch):
    bot = await new_agent()
    with WebServer() as site:
        site.pages["/faq"] = lambda visit: f"<p>{PARKING if visit.query['id'] == 'hush-1' else DOGS}</p>"
        site.pages["/gone"] = Page("Sorry", 404)
        with pytest.raises(InvalidInputError, match="private address"):
            await bot.run(f"/learn {site.url}/faq")
        assert site.visits == []

        monkeypatch.setattr(fetch, "is_public_address", lambda address: address == "127.0.0.1")
        answer = await bot.run(f"/learn <{site.url}/faq?id=hush-1> {site.url}/faq?id=hush-2")
        with pytest.raises(InvalidInputError, match="answered 404"):
            await bot.run(f"/learn {site.url}/gone")
    assert "hush" not in answer + (await bot.in_service()).model_dump_json()
    assert (await known(bot, "car park"), await known(bot, "dogs")) == ([PARKING], [DOGS])


async def test_what_cannot_be_learned_changes_nothing(new_agent, monkeypatch):
    bot = await new_agent()
    with pytest.raises(InvalidInputError, match=r"b\.pdf: it is not what its name says"):
        await bot.run("/learn", {"a.txt": PARKING, "b.pdf": "Please sign in"})
    with pytest.raises(InvalidInputError, match="must start with http"):
        await bot.run(f"/learn {bot.manifest}")
    with pytest.raises(TooLargeError, match="at most 10"):
        await bot.run("/learn" + " https://a.example" * 11)
    monkeypatch.setattr(learn, "MAX_DOCUMENTS", 1)
    with pytest.raises(TooLargeError, match="/unlearn"):
        await bot.run("/learn", {"a.txt": PARKING, "b.txt": DOGS})
    assert (await bot.in_service()).learned == ()


async def test_typed_text_is_kept_exactly_and_is_listed_and_unlearned_as_a_file_is(new_agent):
    bot = await new_agent()
    before = await bot.in_service()
    text = "# Reverse proxy\nPut <this> in `nginx.conf`:\n\n```nginx\nlocation / {\n\tproxy_pass  $up;\n\n\n}\n```"
    assert "- Reverse proxy (text)" in await bot.run(f"/learn\n{text}")
    await bot.run(f"/learn {DOGS}", {"parking.txt": PARKING})
    bot.manifest.write_text("title: Anew")
    await bot.run("/reload")
    assert (await known(bot, "How do I set up a reverse proxy?"))[0] == text
    assert await bot.run("/learn") == f"1. parking.txt (1 passage)\n2. Reverse proxy (text)\n3. {DOGS} (text)"

    await bot.run("/unlearn Reverse proxy")
    await bot.run("/unlearn 1")
    assert text not in await known(bot, "How do I set up a reverse proxy?")
    assert await known(bot, "Are dogs welcome?") == [DOGS]
    await bot.run("/unlearn 1")
    assert (await bot.in_service()).knowledge == before.knowledge


@pytest.mark.parametrize("address", ["example.com/faq", "www.example.com", "C:\\docs\\faq", "ftp://example.com"])
async def test_a_mistyped_address_is_not_learned_as_text(new_agent, address):
    with pytest.raises(InvalidInputError, match="must start with http"):
        await (await new_agent()).run(f"/learn {address}")


async def test_text_past_the_limit_is_refused(new_agent, monkeypatch):
    bot = await new_agent()
    monkeypatch.setattr("kibitz.state.lessons.service.MAX_LESSONS", 1)
    await bot.run("/learn 停车场九点关门。")
    with pytest.raises(TooLargeError, match="/unlearn"):
        await bot.run(f"/learn {DOGS}", {"parking.txt": PARKING})
    assert await bot.choices("unlearn") == ["停车场九点关门。"]
