import gzip
import itertools

import pytest

from kibitz.shared.web import fetch as fetching
from kibitz.shared.web.fetch import FetchError, fetch
from tests.support.web_server import Page, WebServer, redirect


@pytest.fixture
def inside():
    with WebServer() as server:
        server.pages["*"] = "private"
        yield server


@pytest.fixture
def outside(inside, monkeypatch):
    """Passes for public. It has the same port as `inside`, so that only the address tells them apart."""
    monkeypatch.setattr(fetching, "is_public_address", lambda address: address == "127.0.0.2")
    with WebServer("127.0.0.2", inside.port) as server:
        server.pages["*"] = "public"
        yield server


def answering(monkeypatch, *answers):
    remaining = iter(answers)

    async def resolve(_):
        return next(remaining)

    monkeypatch.setattr(fetching, "resolve", resolve)


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "a@127.0.0.1"]
)
async def test_a_private_address_is_refused_however_it_is_spelt(inside, host):
    with pytest.raises(FetchError, match="private address"):
        await fetch(f"http://{host}:{inside.port}/")
    assert inside.visits == []


@pytest.mark.parametrize("url", ["file:///notes.txt", "notes", "http://", "http://[", "http://127.0.0.1:99999/"])
async def test_only_web_urls_are_fetched(url):
    with pytest.raises(FetchError, match="URL"):
        await fetch(url)


async def test_the_owner_s_url_may_be_private_and_may_redirect_within_itself(inside):
    inside.pages["/old"] = redirect("/new")
    fetched = await fetch(f"{inside.url}/old", headers={"X-Key": "k"}, trusted=[inside.url])
    assert (fetched.text, inside.visits[1].headers["X-Key"]) == ("private", "k")


@pytest.mark.parametrize("is_owner_s", [False, True])
async def test_a_redirect_cannot_lead_inside(inside, outside, is_owner_s):
    outside.pages["/"] = redirect(inside.url)
    with pytest.raises(FetchError, match="private address"):
        await fetch(outside.url, trusted=[outside.url] if is_owner_s else [])
    assert (len(outside.visits), inside.visits) == (1, [])


async def test_headers_do_not_follow_a_redirect_to_another_host(inside, outside):
    inside.pages["/"] = redirect(outside.url)
    assert (await fetch(inside.url, headers={"X-Key": "k"}, trusted=[inside.url])).text == "public"
    assert "X-Key" not in outside.visits[0].headers


async def test_the_connection_goes_to_the_answer_that_was_checked(inside, outside, monkeypatch):
    # Were the name looked up again, by anyone, it would lead inside.
    answering(monkeypatch, ["127.0.0.2"], ["127.0.0.1"])
    assert (await fetch(f"http://localhost:{inside.port}/")).text == "public"
    assert (outside.visits[0].headers["Host"], inside.visits) == (f"localhost:{inside.port}", [])


async def test_a_name_with_one_private_address_among_public_ones_is_refused(inside, outside, monkeypatch):
    answering(monkeypatch, ["127.0.0.2", "127.0.0.1"])
    with pytest.raises(FetchError, match="private address"):
        await fetch(f"http://localhost:{inside.port}/")


async def test_an_endless_or_inflating_answer_is_cut(inside):
    inside.pages["/endless"] = Page(itertools.repeat(b"x" * 4096))
    inside.pages["/inflating"] = Page(gzip.compress(b"x" * 2**23), headers={"Content-Encoding": "gzip"})
    for path in ("/endless", "/inflating"):
        fetched = await fetch(inside.url + path, trusted=[inside.url], max_bytes=1000)
        assert (fetched.content, fetched.is_cut) == (b"x" * 1000, True)


async def test_silence_and_circles_end_with_errors_that_show_no_query(inside):
    inside.pages |= {"/silent": inside.stall, "/circle": redirect("/circle")}
    for path, seconds, cause in (("/silent", 0.1, "took longer"), ("/circle", 60, "redirected more")):
        with pytest.raises(FetchError, match=cause) as caught:
            await fetch(f"{inside.url}{path}?key=hush", trusted=[inside.url], seconds=seconds)
        assert "hush" not in str(caught.value)
