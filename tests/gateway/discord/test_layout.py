import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kibitz.contracts.stored.v1.catalog_pb2 import Basket, Evidence, Fact, Item
from kibitz.contracts.stored.v1.turn_pb2 import ACTION_RECOMMEND, Outcome
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_REPLIED, Turn
from kibitz.gateway.discord.outbound.buttons import Button, view_of
from kibitz.gateway.discord.outbound.dialect import FENCE
from kibitz.gateway.discord.outbound.layout import MAX_UPLOAD_BYTES, answer_parts, reply_parts
from kibitz.gateway.discord.outbound.markdown import MESSAGE_LIMIT, length, split_messages
from tests.support.outcomes import BASKET, CART, COAT, replied

RUNS = st.builds(
    str.__mul__, st.sampled_from(["word ", "x", "😀", "line\n", "Stop. ", "文。", "\n"]), st.integers(1, 900)
)
MARKS = st.sampled_from(["\n```\n", "\n```python\n", "\n````\n", "\n> ", "\n\n"])
TEXTS = st.lists(RUNS | MARKS, max_size=12).map("".join)


def letters(text):
    return re.sub(r"[\s`>\u200b]|python", "", text)


@settings(max_examples=150)
@given(TEXTS)
def test_every_message_fits_has_whole_fences_and_nothing_is_lost(text):
    messages = split_messages(text)
    assert all(0 < length(each) <= MESSAGE_LIMIT and each.count(FENCE) % 2 == 0 for each in messages)
    assert letters("".join(messages)) == letters(text)


@given(TEXTS, TEXTS)
def test_full_messages_stay_as_they_are_while_the_reply_grows(text, more):
    settled = split_messages(text)[:-2]
    assert split_messages(f"{text}\n{more}")[: len(settled)] == settled


LINES = st.sampled_from(["server {", "\tlisten 443;", "", "  # <b>&amp; | ~~~", "> x" * 300, "echo '```'", "😀" * 90])


@given(st.integers(0, 500), st.lists(LINES, max_size=40), st.sampled_from(["", "   ", "> "]))
def test_a_block_of_code_arrives_exact_in_one_message_or_as_a_file(words, lines, indent):
    code = "\n".join(["start", *lines, "end"])
    block = "\n".join(indent + line for line in f"````nginx\n{code}\n````".split("\n"))
    parts = answer_parts(f"{'word ' * words}\n\n1. Save this:\n\n{block}\n\nDone.")
    shown, files = f"```nginx\n{code}\n```", [each for part in parts for each in part.uploads]
    if length(shown) <= MESSAGE_LIMIT and FENCE not in code:
        assert (sum(shown in part.text for part in parts), files) == (1, [])
    else:
        assert files == [("code-1.nginx", f"{code}\n".encode())]
        assert any("code-1.nginx" in part.text for part in parts)


def test_where_no_file_may_be_attached_long_code_is_cut_between_lines_and_the_permission_is_named():
    code = [f"print({number})" for number in range(400)]
    turn = replied(text="\n".join(["```python", *code, "```"]))
    texts = [part.text for part in reply_parts(turn, [], "en", 1, {"attach_files"})]
    assert all(text.startswith("```python\nprint(") for text in texts)
    assert [line for text in texts for line in text.splitlines() if line.startswith("print")] == code
    assert "I lack Attach Files" in texts[-1]


def test_code_that_moves_to_the_next_message_takes_its_lead_in_along():
    code = "```\n" + "x = 1\n" * 200 + "```"
    assert split_messages(f"{'word ' * 300}end\n\nRun this:\n\n{code}")[1] == f"Run this:\n\n{code}"


def test_no_link_is_cut():
    link = "[Setting up. A guide](https://docs.example/guide#setting-up)"
    assert sum(each.count(link) for each in split_messages(f"Sources: {f'{link}; ' * 90}")) == 90


def test_a_callout_goes_on_as_a_callout():
    assert [each[:2] for each in split_messages("> " + "Mind the gap. " * 200)] == ["> ", "> "]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("| a | **b** |\n|---|:-:|\n| 1\\|2 | 3 |", "```\na    b\n---  -\n1|2  3\n```"),
        (
            f"| key | means | default |\n|-|-|-|\n| `port` | {'long ' * 12}| 80 |\n| `host` | a name | |",
            f"- **`port`** · means: {'long ' * 12}· default: 80\n- **`host`** · means: a name",
        ),
        ("| a | b |\n|-|-|\n| 1 | [x](https://a.example) |", "- **1** · b: [x](https://a.example)"),
        ("- Ports:\n\n  | a | b |\n  |-|-|\n  | `*.*` | 2 |", "- Ports:\n\n```\na    b\n---  -\n*.*  2\n```"),
        ("1. ```sh\n   ls\n     -l\n   ```\n2. Done", "1.\n```sh\nls\n  -l\n```\n2. Done"),
        ("> [!WARNING]\n> Hot.\n>\n> Very.\n\n---\nEnd", "> **Warning**\n> Hot.\n> \n> Very.\n\nEnd"),
        (
            "![Map](https://a.example/m.png) [https://a.example](https://a.example)",
            "[Map](https://a.example/m.png) <https://a.example>",
        ),
        ("1. Go.\n\n   > **Note**\n   >\n   > > Slowly.", "1. Go.\n\n> **Note**\n> \n> Slowly."),
        ("[Write](mailto:a@b.example) or call [123](tel:123)", "Write (a@b.example) or call 123"),
        ("#### Deep\n### Shallow", "**Deep**\n### Shallow"),
        ("~~~sh\n#### kept\n~~~", "```sh\n#### kept\n```"),
        ("````\n```\n````", "```\n`\u200b``\n```"),
        ("```py\nleft open", "```py\nleft open\n```"),
    ],
)
def test_markdown_that_discord_lacks_is_put_in_its_terms(written, shown):
    assert split_messages(written) == [shown]


def test_files_are_batched_within_the_limits_and_one_too_large_is_named():
    half = bytes(MAX_UPLOAD_BYTES // 2 + 1)
    uploads = [("a", half), ("b", half), ("huge", half * 2), *[("c", b"c")] * 11]
    text, *batches = answer_parts("Here.", uploads)
    assert [len(part.uploads) for part in batches] == [1, 10, 2]
    assert "huge is left out" in text.text


async def test_the_cards_of_a_wordy_catalog_stay_within_discords_limits():
    wordy = "*very* [good](x) " * 200
    quotes, facts = [Evidence(text=wordy)] * 5, [Fact(label=wordy, value=wordy)] * 9
    item = Item(
        name=wordy,
        brand=wordy,
        price=wordy,
        evidence=quotes,
        objections=quotes,
        facts=facts,
        link="https://a.example/a b",
    )
    outcome = Outcome(text="Look.", action=ACTION_RECOMMEND, items=[item] * 9)
    turn = Turn(id="0" * 32, status=TURN_STATUS_REPLIED, outcome=outcome)
    _, *parts = reply_parts(turn, [], "es", 1, ())

    assert [len(part.cards) for part in parts] == [4, 4, 1]
    assert all(sum(map(len, part.cards)) <= 6000 for part in parts)
    card = parts[0].cards[0]
    assert (card.url, "“" in card.description, "[good](" in card.description) == (
        "https://a.example/a%20b",
        True,
        False,
    )
    buttons = [button for part in parts for button in view_of(part.buttons).children]
    assert max(len(button.label) for button in buttons) == 80
    assert (Button.parse(buttons[-2].custom_id), buttons[-1].label) == (Button("reject", turn.id, 8), "Más")


def test_no_card_is_lost_to_a_link_that_is_shared_or_malformed():
    links = ["https://a.example/menu", "https://a.example/menu", "http://", "https://see website"]
    outcome = Outcome(text="Look.", action=ACTION_RECOMMEND, items=[Item(name="Soup", link=link) for link in links])
    _, part = reply_parts(Turn(id="0" * 32, status=TURN_STATUS_REPLIED, outcome=outcome), [], "en", 1, ())
    assert [card.url for card in part.cards] == [links[0], None, None, None]


def test_a_shops_card_has_its_picture_brand_variant_and_sale():
    namesake = Item(id="other", name=COAT.name, brand="Auk")
    _, part = reply_parts(replied(action=ACTION_RECOMMEND, items=[COAT, namesake]), [], "en", 1, (), in_shop=True)
    card = part.cards[0]
    assert (card.author.name, card.url, card.thumbnail.url) == ("Tern", COAT.link, COAT.image)
    assert card.description == "**$60** ~~$80~~ until 2027-03-31 · Size: M (also L) · Colour: Moss, Navy\n\nfabric: wax"
    assert [row[0][1] for row in part.buttons[:2]] == [f"Add to basket: Rain Coat ({by})" for by in ("Tern", "Auk")]


async def test_the_basket_has_a_button_to_the_cart():
    _, part = reply_parts(replied(basket=BASKET), [], "es", 1, ())
    [card], [button] = part.cards, view_of(part.buttons).children
    assert (card.description, card.fields[0].value) == ("2 × Rain Coat · M · $120\n1 × Cap · *agotado*", "$120")
    assert (button.label, button.url) == ("Ir a pagar", CART)


def test_a_line_says_what_is_still_to_be_chosen():
    unfinished = Basket.Line(item=Item(name="Coat"), quantity=1, needs=COAT.options)
    _, part = reply_parts(replied(basket=Basket(lines=[unfinished])), [], "en", 1, ())
    assert part.cards[0].description == "1 × Coat · still to choose: Size, Colour"


def test_a_cart_link_too_long_for_a_button_stays_on_the_card():
    link = CART + ",4400000000000:1" * 49
    _, part = reply_parts(replied(basket=Basket(lines=BASKET.lines, link=link)), [], "en", 1, ())
    assert (part.buttons, part.cards[0].url) == ([], link)


@pytest.mark.parametrize("link", ["", "javascript:alert(1)"])
def test_with_no_cart_each_line_leads_to_its_product_and_those_that_do_not_fit_are_counted(link):
    item = Item(name="[Coat](x) " * 9, link="https://shop.example/coat_(wax)")
    _, part = reply_parts(replied(basket=Basket(lines=[Basket.Line(item=item)] * 50, link=link)), [], "en", 1, ())
    *lines, last = part.cards[0].description.splitlines()
    assert all(line.endswith("](https://shop.example/coat_%28wax%29)") and "[Coat](" not in line for line in lines)
    assert (last, part.buttons, len(part.cards[0].description) <= 4096) == (f"and {50 - len(lines)} more", [], True)


async def test_quick_replies_are_as_many_buttons_as_a_message_can_have():
    [part] = reply_parts(replied(quick_replies=["long " * 30, *map(str, range(40))]), [], "en", 1, ())
    buttons = view_of(part.buttons).children
    assert (len(buttons), len(buttons[0].label) <= 80, Button.parse(buttons[-1].custom_id).position) == (25, True, 24)
