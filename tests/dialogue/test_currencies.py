"""A budget in another currency than the catalog's, with a model and without."""

import json

import pytest
import pytest_asyncio

from kibitz.shared.platform.settings import Settings
from tests.support.model_server import ModelServer
from tests.support.shop import do, open_shop

pytestmark = pytest.mark.asyncio(loop_scope="module")

PLACES = [("Ember", "Steak", 36), ("Skillet", "Steak", 9), ("Nori", "Sushi", 20), ("Maki", "Sushi", 12)]
CURRENCIES = {"diner": "USD", "stube": "CHF", "cantina": "MXN"}
STEAK = do("require", "cuisine", "steak")


def manifests(folder):
    items = [{"name": name, "cuisine": cuisine, "price": price} for name, cuisine, price in PLACES]
    for name, currency in CURRENCIES.items():
        (folder / f"{name}.json").write_text(json.dumps({"catalog": {"items": items, "currency": currency}}))
    return [folder / f"{name}.json" for name in CURRENCIES]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def plain_chat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    settings = Settings(data_dir=folder / "data", sandbox="off", _env_file=None)
    async with open_shop(folder, settings, others=manifests(folder)) as chat:
        yield chat


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    with ModelServer() as model:
        settings = model.settings(data_dir=folder / "data", sandbox="off", _env_file=None)
        async with open_shop(folder, settings, model, manifests(folder)) as chat:
            yield chat


@pytest.mark.parametrize(
    ("agent", "text", "currency"),
    [
        ("diner", "steak under €10", "dollars"),
        ("diner", "steak, I have 10 pounds", "dollars"),
        ("diner", "steak for 10 CHF or less", "dollars"),
        ("stube", "steak under €10", "CHF"),
        ("cantina", "steak under €10", "MXN"),
    ],
)
async def test_the_reply_names_the_catalogs_currency_and_asks_again(plain_chat, agent, text, currency):
    person = plain_chat(agent)
    result = await person.say(text)
    assert f"Prices here are in {currency}," in result.text
    assert (result.items, result.state.hard) == ([], {"cuisine": ["steak"]})
    assert [item.name for item in (await person.say("11")).items] == ["Skillet"]


@pytest.mark.parametrize(
    "budget",
    [
        do("require", "price", said="under €10", max=10),
        do("require", "price", said="under €10", max=40),
        do("require", "price", said="10", max=10),
        do("require", "price", "under €10"),
        do("avoid", "price", said="€10", min=10),
    ],
)
async def test_a_model_neither_drops_the_currency_nor_converts(chat, budget):
    result = await chat("diner").say("steak under €10", STEAK, budget, writes=["Try **Ember**."])
    assert ("Prices here are in dollars," in result.text, result.items) == (True, [])


async def test_it_is_said_even_if_the_writer_leaves_it_out(chat):
    commands = STEAK, do("require", "price", said="under €10", max=10), do("chat", said="Hello")
    result = await chat("diner").say(
        "Hello, steak under €10. Are you open?", *commands, do("consult", value="Open?"), writes=["I don't know. Why?"]
    )
    assert result.text.startswith("I don't know.")
    assert "Prices here are in dollars," in result.text


async def test_a_sum_that_the_person_converted_is_taken(chat):
    budget = do("require", "price", said="€10, so $11", max=11)
    result = await chat("diner").say("steak for €10, so $11", STEAK, budget, writes=["**Skillet** is $9."])
    assert [item.name for item in result.items] == ["Skillet"]
