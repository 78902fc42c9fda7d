"""A visitor and staff in Chromium, each in a window of their own, with no model."""

import asyncio
from contextlib import AsyncExitStack

import pytest
import yaml
from playwright.async_api import expect

from tests.support.balancer import balancer
from tests.support.browser import PHONE, button, chromium, new_page, say
from tests.support.deployment import Deployment
from tests.support.web_server import Page, WebServer

pytestmark = pytest.mark.slow

QUESTION, ANSWER = "Do you offer gift wrapping?", "Yes, we wrap any order for $3. Tick <b>Gift</b> at checkout."
KEYS = {"KIBITZ_ADMIN_KEYS": "admin-key", "KIBITZ_STAFF_KEYS": "staff-key"}
REPLICAS = dict.fromkeys(["state", "dialogue", "intent", "retrieval", "response"], 1) | {"http": 2}


def help_desk(folder, **web):
    (folder / "shipping.md").write_text("# Shipping\n\nParcels leave within two days, and travel by rail.")
    (folder / "desk.yaml").write_text(yaml.safe_dump({"knowledge": ["shipping.md"], "web": {"public": True, **web}}))
    return [folder / "desk.yaml"]


async def open_inbox(page, url):
    await page.goto(f"{url}/owner")
    await page.get_by_label("Staff or admin key").fill("staff-key")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Nobody is waiting")).to_be_visible()


async def reply(staff, text):
    await staff.get_by_label("Reply").fill(text)
    await button(staff, "Send").dblclick()
    await expect(staff.get_by_label("Reply")).to_have_value("")


@pytest.mark.parametrize("kind", ["embedded", "distributed"])
async def test_staff_answer_what_the_bot_missed_and_the_next_visitor_gets_it_from_the_bot(kind, request, tmp_path):
    environment, replicas = dict(KEYS), None
    if kind == "distributed":
        environment["KIBITZ_NATS_URL"] = request.getfixturevalue("module_nats_url")
        environment["KIBITZ_DATABASE_URL"] = request.getfixturevalue("new_database")()
        replicas = REPLICAS
    async with AsyncExitStack() as stack:
        kibitz = stack.enter_context(Deployment(tmp_path, help_desk(tmp_path), environment, replicas))
        url = await stack.enter_async_context(balancer(kibitz.ports))
        browser = await stack.enter_async_context(chromium())
        visitor, staff, second = [await stack.enter_async_context(new_page(browser)) for _ in range(3)]
        await asyncio.gather(open_inbox(staff, url), visitor.goto(url))
        await expect(staff.get_by_role("navigation", name="Owner’s pages").get_by_role("link")).to_have_text(["Inbox"])

        await expect(await say(visitor, QUESTION)).not_to_contain_text("$3")
        await say(visitor, "Can I talk to a person?")
        await expect(visitor.get_by_text("Waiting for a person")).to_be_visible()
        await expect((await say(visitor, "Is anyone there?")).locator(".answer")).to_be_hidden()
        await expect(staff).to_have_title("(1) Inbox · Kibitz")
        await staff.get_by_role("link", name="Is anyone there?").press("Enter")
        await staff.get_by_label("Your name").fill("Support")
        await reply(staff, "One moment.")
        await expect(visitor.locator(".staff-reply")).to_have_text("Support, from our staffOne moment.")

        if kind == "distributed":
            kibitz.kill("http")
        await reply(staff, ANSWER)
        await expect(visitor.locator(".staff-reply p")).to_have_text(["One moment.", ANSWER])
        await button(staff.locator(".entry.staff").nth(1), "Keep as the answer").click()
        await expect(staff.get_by_text(f"The bot now answers “{QUESTION}”")).to_be_visible()
        await button(staff, "Hand back").click()
        await expect(visitor.locator(".handoff-notice")).to_be_visible()
        await expect(button(visitor, "Back to the assistant")).to_have_count(0)
        await visitor.reload()
        said = [QUESTION, "Can I talk to a person?", "Is anyone there?", "One moment.", ANSWER]
        await expect(visitor.locator(".said > p, .staff-reply p")).to_have_text(said)

        requests = []
        second.on("request", lambda each: requests.append(each.url))
        await second.goto(url)
        await expect(await say(second, "can I get my order gift wrapped")).to_contain_text("we wrap any order for $3")
        await second.reload()
        await expect(second.locator(".exchange")).to_have_count(1)
        assert not [each for each in requests if "staff-replies" in each]


async def test_a_closed_widget_shows_a_reply_on_the_sites_next_page_and_each_tab_has_it_once(tmp_path):
    async with AsyncExitStack() as stack:
        shop = stack.enter_context(WebServer("localhost"))
        url = stack.enter_context(Deployment(tmp_path, help_desk(tmp_path, origins=shop.url), KEYS)).url
        tag = f'<script src="{url}/widget.js" data-agent="desk"></script>'
        shop.pages["/"] = Page(tag, headers={"Content-Type": "text/html"})
        browser = await stack.enter_async_context(chromium())
        visitor = await stack.enter_async_context(new_page(browser))
        staff = await stack.enter_async_context(new_page(browser, **PHONE))
        await asyncio.gather(open_inbox(staff, url), visitor.goto(shop.url))
        await expect(visitor.locator("iframe")).to_have_count(0)
        await button(visitor, "Chat").click()
        chat = visitor.frame_locator("iframe")
        await say(chat, "I want to speak to a human")
        await expect(chat.get_by_text("Waiting for a person")).to_be_visible()
        await visitor.reload()

        await staff.get_by_role("link", name="I want to speak to a human").tap()
        await staff.get_by_label("Your name").fill("Support")
        await staff.get_by_label("Reply").fill("Hello")
        # The reply arrives, and its acknowledgement is lost.
        await staff.route("**/reply", lose_the_answer, times=1)
        await button(staff, "Send").tap()
        await expect(staff.get_by_role("alert")).to_contain_text("sending it again is safe")
        await staff.reload()
        await button(staff, "Send").tap()
        await expect(staff.get_by_label("Reply")).to_have_value("")
        await expect(button(visitor, "Chat 1")).to_be_visible()

        await visitor.context.set_offline(True)
        await reply(staff, "How can I help?")
        await visitor.context.set_offline(False)
        await expect(button(visitor, "Chat 2")).to_be_visible()
        tab = await visitor.context.new_page()
        await tab.goto(shop.url)
        await button(tab, "Chat 2").click()
        await button(visitor, "Chat").click()
        for each in (chat, tab.frame_locator("iframe")):
            await expect(each.locator(".staff-reply p")).to_have_text(["Hello", "How can I help?"])

        await button(chat, "New conversation").click()
        await tab.close()
        await reply(staff, "Still there?")
        await expect(chat.locator(".welcome")).to_be_visible()
        await button(chat, "Read it").click()
        await button(chat, "Back to the assistant").click()
        await expect(chat.get_by_text("talking to a person")).to_have_count(0)
        await expect(staff.locator(".handoff > header")).to_contain_text("went back to the bot")


async def lose_the_answer(route):
    await route.fetch()
    await route.abort()
