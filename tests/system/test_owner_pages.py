"""The owner's pages on a server with no keys."""

import pytest
from playwright.async_api import expect

from tests.support.browser import chromium, new_page
from tests.support.model_server import Error

MARKUP = "<img src=x onerror=alert(1)> **hello**"


@pytest.fixture(scope="module")
def kibitz(deploy, model_server):
    with deploy("embedded", model_server.environment | {"KIBITZ_TRACE_CONTENT": "true"}) as deployment:
        yield deployment


@pytest.mark.slow
async def test_the_owner_retries_a_failed_turn_and_reads_its_prompt_by_keyboard(kibitz, model_server):
    model_server.script(Error(400, "out of cheese"), "**Second** time <i>lucky</i>.")
    kibitz.chat("plain").post(MARKUP)
    async with chromium() as browser, new_page(browser) as page:
        await page.goto(f"{kibitz.url}/owner#turns")
        await expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
        await expect(page.get_by_text("In one process")).to_be_visible()
        await page.get_by_role("link", name="Failed").click()
        await expect(page.get_by_role("heading", name="Failed turns")).to_be_visible()
        await expect(page.get_by_text("out of cheese")).to_be_visible()
        await page.get_by_role("button", name="Retry").click()

        await expect(page.locator(".prose")).to_have_text("Second time <i>lucky</i>.")
        call = page.locator("#waterfall .span", has_text="chat scripted")
        await call.locator("summary").press("Enter")
        await expect(call.locator("pre", has_text="You are terse.")).to_be_visible()
        await expect(call.locator("pre", has_text="onerror=alert(1)")).to_be_visible()
        assert await page.locator("main img").count() == 0

        await page.go_back()
        await expect(page.get_by_role("link", name="See the retry")).to_be_visible()
        await page.get_by_role("link", name="Sleep").click()
        await expect(page.get_by_text("Has not slept yet")).to_have_count(2)
