"""The owner's search and transcripts, and a stopped reply, in Chromium."""

import pytest
from playwright.async_api import expect

from tests.support.browser import button, say
from tests.support.model_server import STALL, Reply

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]


async def test_the_owner_searches_reads_comes_back_to_the_same_place_and_signs_out(site, phone, monkeypatch):
    monkeypatch.setattr("kibitz.state.conversations.search.PAGE", 6)
    for number in range(14):
        turn = {"agent": "staff", "user": f"u{number}", "conversation": "c", "text": f"<b>Málaga</b> {number}"}
        (
            await site.http.post("/v1/turns", json=turn, headers={"Authorization": "Bearer client-key"})
        ).raise_for_status()
    await phone.goto(f"{site.http.base_url}/owner#conversations")
    await phone.get_by_label("admin key").fill("admin-key")
    await phone.keyboard.press("Enter")
    await phone.get_by_label("Words").fill("MALAGA")
    await phone.keyboard.press("Enter")
    await expect(phone.get_by_role("link", name="Málaga")).to_have_count(6)
    await button(phone, "Older conversations").click()
    oldest = phone.get_by_role("link", name="<b>Málaga</b> 2")
    await oldest.scroll_into_view_if_needed()
    place = await phone.evaluate("scrollY")
    await oldest.click()

    await expect(phone.locator(".entry.found .said")).to_have_text("<b>Málaga</b> 2")
    await expect(phone.locator(".entry.assistant").get_by_role("link", name="Trace")).to_be_visible()
    await button(phone, "Correct it").click()
    await expect(phone.get_by_label("The question")).to_have_value("<b>Málaga</b> 2")
    await button(phone, "Cancel").click()
    await phone.go_back()
    await expect(phone.get_by_role("link", name="Málaga")).to_have_count(12)
    await expect(phone.get_by_label("Words")).to_have_value("MALAGA")
    assert await phone.evaluate("scrollY") == place > 0

    await button(phone, "Sign out").click()
    await expect(phone.get_by_label("admin key")).to_be_visible()


async def test_a_stopped_reply_keeps_its_text_through_a_reload_and_can_be_retried(site, phone):
    site.model.script(Reply("Well, ", STALL))
    await phone.goto(str(site.http.base_url))
    await expect(phone.get_by_text("The owner can read this chat")).to_be_visible()
    exchange = await say(phone, "Hello", "pending")
    await expect(exchange).to_contain_text("Well,")
    await phone.locator(".send").click()
    await expect(exchange).to_have_attribute("data-status", "cancelled")
    await phone.reload()
    await expect(exchange.locator(".prose")).to_have_text("Well,")
    await button(exchange, "Try again").click()
    await expect(exchange.locator(".prose")).to_have_text("Fine.")
