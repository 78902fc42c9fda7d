"""Ratings by the API and on the page, and the overview that counts them."""

import asyncio
import csv
import io
import subprocess

import pytest
from playwright.async_api import expect

from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings
from tests.support.browser import after, button, new_page, say
from tests.support.deployment import KIBITZ, Deployment, eventually
from tests.support.live_shops import ShopifyShop
from tests.support.model_server import ModelServer, Reply
from tests.support.web_server import Page, WebServer
from tests.support.web_visitors import Visitor

pytestmark = pytest.mark.asyncio(loop_scope="module")

CLIENT, ADMIN = ({"Authorization": f"Bearer {name}-key"} for name in ("client", "admin"))
MARKUP = "<img src=x onerror=alert(1)>"


async def test_a_client_rates_a_reply_and_the_owner_reads_the_comment(site):
    said = {"agent": "staff", "user": "ann", "conversation": "chat", "text": "What is two and two?"}
    result = (await site.http.post("/v1/turns", json=said, headers=CLIENT)).json()
    assert result["outcome"] == "answered"

    async def rate(**body):
        return await site.http.put(f"/v1/turns/{result['turn']}/rating", json={"user": "ann"} | body, headers=CLIENT)

    async def seen():
        return (await site.http.get(f"/owner/api/turns/{result['turn']}", headers=ADMIN)).json()["turn"]["ratings"]

    given = {"user": "ann", "rating": "down", "comment": "Too short"}
    assert [(await rate(**given)).json()] == await seen() == [given]
    wrong = [{"user": "bob", "rating": "up"}, {"rating": "fine"}, {}, {"rating": "up", "comment": "x" * 1001}]
    assert [(await rate(**each)).status_code for each in wrong] == [404, 400, 400, 413]
    assert ((await rate(rating=None)).status_code, await seen()) == (200, [])


async def test_a_visitors_rating_is_theirs_alone_and_comes_back_with_the_history(site):
    visitor, other = await Visitor.arriving(site.http), await Visitor.arriving(site.http)
    path = f"turns/{(await visitor.say('What is a quoll?'))['turn']}/rating"
    assert (await other.ask("PUT", path, {"rating": "down"})).status_code == 404
    assert (await visitor.ask("PUT", path, {"rating": "up", "comment": MARKUP})).status_code == 204
    assert (await visitor.history())[0]["rating"] == {"rating": "up", "comment": MARKUP}


async def test_the_overview_is_the_owners_and_refuses_a_period_past_its_limit(site):
    for path in ("/owner/api/overview", "/owner/api/overview.csv"):
        assert (await site.http.get(path, headers=CLIENT)).status_code == 403
        assert (await site.http.get(path, params={"days": 367}, headers=ADMIN)).status_code == 400
    page = (await site.http.get("/owner/api/overview", params={"days": 2, "until": "2001-03-01"}, headers=ADMIN)).json()
    assert (list(page["days"]), page["total"]["turns"]) == (["2001-02-28", "2001-03-01"], 0)


async def test_prices_are_read_as_people_type_them(monkeypatch):
    monkeypatch.setenv("KIBITZ_MODEL_PRICES", "org/small:8b = $0.15 / $.6, large=3/15")
    assert Settings.read().model_prices == {"org/small:8b": (0.15, 0.6), "large": (3, 15)}
    monkeypatch.setenv("KIBITZ_MODEL_PRICES", "small=0,15/0,60")
    with pytest.raises(InvalidInputError, match="KIBITZ_MODEL_PRICES: Write MODEL=INPUT/OUTPUT"):
        Settings.read()


@pytest.mark.slow
async def test_a_thumb_in_the_widget_is_counted_and_withdrawn(tmp_path, browser):
    with WebServer("localhost") as shop:
        (tmp_path / "desk.yaml").write_text(f"prompt: Be kind.\nweb: {{public: true, origins: '{shop.url}'}}")
        with Deployment(tmp_path, [tmp_path / "desk.yaml"], {"KIBITZ_ADMIN_KEYS": "admin-key"}) as kibitz:
            tag = f'<script src="{kibitz.url}/widget.js" data-agent="desk"></script>'
            shop.pages["/"] = Page(tag, headers={"Content-Type": "text/html"})
            async with new_page(browser) as page:
                await page.goto(shop.url)
                await button(page, "Chat").click()
                thumb = button(await say(page.frame_locator("iframe"), "Is there parking?"), "Bad reply")
                for is_pressed in (True, False):
                    await thumb.click()
                    await expect(thumb).to_have_attribute("aria-pressed", str(is_pressed).lower())
                    total = kibitz.http.get("/owner/api/overview", headers=ADMIN).json()["total"]
                    assert (total["rated_down"], total["unrated"]) == (is_pressed, not is_pressed)


@pytest.mark.slow
async def test_what_a_shopper_does_shows_in_the_owners_overview(tmp_path, browser, phone):
    with ShopifyShop() as shop, ModelServer(lambda request: Reply("", usage=(1000, 100))) as model:
        await asyncio.to_thread(
            subprocess.run, [KIBITZ, "init", shop.url], cwd=tmp_path, capture_output=True, check=True
        )
        environment = model.environment | {"KIBITZ_MODEL_PRICES": "scripted=2/10"}
        with Deployment(tmp_path, tmp_path.glob("*.yaml"), environment) as kibitz:
            await phone.goto(kibitz.url)
            offer = await say(phone, "Any jackets on sale in size M?")
            async with phone.context.expect_page() as opened:
                await offer.locator(".item h3 a").click()
            await (await opened.value).close()
            await button(offer, "Good reply").click()
            await button(offer, "Bad reply").click()
            await expect(button(offer, "Bad reply")).to_have_attribute("aria-pressed", "true")
            await offer.get_by_label("Add a comment").fill(MARKUP)
            await button(offer, "Send comment").click()
            await expect(offer.get_by_text("Thank you for your comment.")).to_be_visible()
            await phone.reload()
            await expect(button(offer, "Bad reply")).to_have_attribute("aria-pressed", "true")
            await after(phone, button(offer, "Add to basket").click)
            await button(phone, "Basket, 1 item").click()
            await phone.get_by_role("dialog").get_by_role("link", name="Check out").click()
            await expect(phone.locator("#cart li")).to_have_count(1)

            def total():
                return kibitz.http.get("/owner/api/overview").json()["total"]

            eventually(lambda: total()["cart_clicks"] and total()["model_calls"] == len(model.requests))
            async with new_page(browser) as page:
                await page.goto(f"{kibitz.url}/owner")
                await expect(page.locator(".tile", has_text="Answered")).to_contain_text("1 of 1 question")
                await expect(page.locator(".tile", has_text="Ratings")).to_contain_text("1 down, 1 unrated")
                await expect(page.get_by_role("img", name="Outcomes by day")).to_be_visible()
                async with page.expect_download() as download:
                    await button(page, "Download as CSV").click()
                saved = (await (await download.value).path()).read_text("utf-8-sig")
                await page.get_by_role("link", name="Turns").click()
                await page.get_by_role("link", name="Any jackets").click()
                await expect(page.get_by_text(f"rated the reply down: {MARKUP}")).to_be_visible()

    rows = list(csv.DictReader(io.StringIO(saved)))
    expected = {"turns": 2, "answered": 1, "noted": 1, "choices": 1, "product_clicks": 1, "cart_clicks": 1}
    expected |= {"input_tokens": 1000 * len(model.requests), "cost": 0.003 * len(model.requests)}
    assert {name: sum(float(row[name]) for row in rows) for name in expected} == pytest.approx(expected)
