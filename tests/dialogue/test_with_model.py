"""Every command from end to end with a scripted model, which reads and writes."""

import asyncio
import json

import pytest
import pytest_asyncio

from kibitz.gateway.traces.outline import outline
from kibitz.gateway.traces.tree import load_span_tree
from kibitz.shared.models.chat.context_window import count_tokens
from tests.support.model_server import ModelServer, calling
from tests.support.shop import CONTACT, do, done, ids, open_shop

pytestmark = pytest.mark.asyncio(loop_scope="module")

JACKETS = do("require", "type", "Jackets")
CHEAP_JACKETS = (JACKETS, do("require", "price", max=200))


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chat(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("shop")
    async with open_shop(
        folder, model.settings(data_dir=folder / "data", sandbox="off", _env_file=None), model
    ) as chat:
        yield chat


async def test_the_models_reading_stands_where_the_local_reader_would_differ(chat):
    result = await chat().say("Kayaks are off the table, I need to keep my head safe", do("require", "type", "helmet"))
    assert (result.state.hard, result.state.wishes) == ({"type": ["helmets"]}, [])
    assert [each.reader for each in result.commands] == ["model"]
    assert all(each.startswith("lid") for each in ids(result))


async def test_a_turn_is_two_calls_within_its_budget_and_their_stable_part_comes_first(chat, model):
    person, prompts = chat(), []
    for text in [f"a jacket, as I said {n} times. " + "It rains a lot here. " * 6 for n in range(12)]:
        result = await person.say(text, do("next"), *CHEAP_JACKETS, writes=["**Haar** is $120. " + "Fine. " * 60])
        prompts.append([each.messages[0]["content"] for each in model.requests])
        assert result.usage.model_calls == 2
        assert sum(count_tokens(json.dumps(each.body)) for each in model.requests) < 4000
    assert len({reader for reader, _ in prompts}) == 1
    assert len({writer.partition("Results:")[0] for _, writer in prompts}) == 1


async def test_the_reader_is_shown_the_catalog_the_items_and_the_conversation(chat, model):
    person = chat()
    await person.say("cheap jackets", *CHEAP_JACKETS, writes=["Try **Haar**, or else **Squall**."])
    await person.say("the first, and is the comet stable?", do("accept", items=[1]))
    instructions, turn = model.requests[0].messages[0]["content"], json.loads(model.requests[0].messages[1]["content"])
    assert all(each in instructions for each in ("helmets, jackets, kayaks, gloves", "Tells where an order is."))
    assert turn["shown"] == {"1": "Haar (Jackets, Quillon, $120)", "2": "Squall (Jackets, Norvik, $180)"}
    assert (turn["request"], turn["catalog_names"]) == (
        ["type: jackets", "price: up to $200"],
        ["Comet (Kayaks, Norvik, $900)"],
    )
    assert turn["conversation"] == ["person: cheap jackets", "assistant: Try **Haar**, or else **Squall**."]


async def test_catalog_documents_and_a_tool_mix_in_one_reply(chat, model):
    reply = "**Squall** is $180.\n\nCanada costs $25 [1].\n\nOrder 1042 is with the courier, 85 km away."
    result = await chat().say(
        "A jacket under $200, do you ship to Canada, and where is order 1042?",
        *CHEAP_JACKETS,
        do("consult", value="Is there shipping to Canada?"),
        do("act", value="Find order 1042"),
        writes=[calling(("find_order", {"number": "1042"})), reply],
    )
    assert (result.text.partition("\n\nSources")[0], result.notices) == (reply, [])
    assert (ids(result), result.citations[0].title) == (["squall"], "Policies > Shipping")
    assert (result.intents, result.action) == (["provide_preference"], "recommend")


async def test_the_items_are_those_that_the_writer_names_in_its_order_and_the_rest_does_not_return(chat):
    person = chat()
    found = ids(await chat().say("kayaks", do("require", "type", "kayaks")))
    result = await person.say("kayaks", do("require", "type", "kayaks"), writes=[f"Take **{found[1].title()}**."])
    assert ids(result) == result.state.recommended == result.state.current == [found[1]]
    assert not set(found) & set(ids(await person.say("others?", do("more"))))


async def test_the_writer_may_say_that_there_is_none(chat):
    result = await chat().say(
        "kayak paddles", do("require", "type", "kayak paddles"), writes=["We don't sell paddles."]
    )
    assert (result.text, result.items, result.action) == ("We don't sell paddles.", [], "request_information")


async def test_the_writer_may_search_again_within_the_hard_constraints_and_only_twice(chat, model):
    search = calling(("search_catalog", {"query": "fast at sea"}))
    person, under_1000 = chat(), (do("require", "type", "kayaks"), do("require", "price", max=1000))
    (third,) = {"comet", "clash", "tub"} - set(ids(await chat().say("a kayak", *under_1000)))
    result = await person.say("a kayak", *under_1000, writes=[search, f"**{third.title()}** suits you."])
    assert (ids(result), result.notices) == ([third], [])
    assert "Dart" not in model.requests[-1].prompt

    endless = await chat().say("a kayak", *under_1000, writes=[search] * 9)
    assert endless.usage.model_calls == 4
    assert len(endless.items) == 2


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([do("require", "size", "M"), JACKETS], {"size": ["medium"], "type": ["jackets"]}),
        ([do("require", "Size", "XL"), do("require", "brand", "NORVIK")], {"size": ["xlarge"], "brand": ["norvik"]}),
        ([do("require", "waterproof", True), JACKETS], {"others": ["waterproof"], "type": ["jackets"]}),
        ([do("require", "price", min=100, max=200)], {"price": ["$100-$200"]}),
        ([do("require", "price", "under $100")], {"price": ["under $100"]}),
    ],
)
async def test_values_are_linked_to_the_catalogs_own(chat, commands, expected):
    assert (await chat().say("whatever", *commands)).state.hard == expected


@pytest.mark.parametrize(
    ("commands", "found", "said"),
    [
        ([JACKETS, do("avoid", "vendor", "Norvik")], ["haar"], "Haar"),
        ([do("require", "type", "gloves"), do("prefer", "others", "touchscreens")], ["grip"], "Grip"),
        ([do("require", "type", "kayaks"), do("sort", "price", "high")], ["dart", "comet"], "highest first"),
        ([do("like", "price", "low", names=["norvik comet"])], ["clash", "tub"], "Clash"),
        ([do("ask", value="How much is it?", names=["the Squal jacket"])], ["squall"], "$180"),
        ([do("ask", names=["Fog"])], ["fog"], "It's sold out."),
        ([do("accept", names=["Fog"])], [], "**Fog** is sold out"),
        ([do("compare", names=["Squall", "Haar"])], ["squall", "haar"], "| waterproof | yes | no |"),
        ([do("survey", value="count"), do("require", "vendor", "norvik")], [], "4 items"),
        ([do("survey", "brand", "values"), do("require", "type", "gloves")], [], "Quillon (1)"),
        ([do("survey", "price", "range"), JACKETS], [], "$120 to $340"),
        ([JACKETS, do("require", "size", "xl"), do("next"), do("require", "price", max=36)], ["gale", "paw"], "Paw"),
        ([do("consult", value="Can a helmet be returned?")], [], "30 days"),
        ([do("act", value="Cancel the order")], [], CONTACT),
        ([do("clarify", value="To wear, or to paddle?")], [], "To wear, or to paddle?"),
        ([do("handoff", value="angry")], [], CONTACT),
        ([do("restart")], [], "start over"),
        ([do("chat")], [], "what you're looking for"),
    ],
)
async def test_each_command_is_worded_by_the_templates_when_the_model_writes_nothing(chat, commands, found, said):
    result = await chat().say("whatever", *commands, standalone=commands[0]["value"])
    assert (done(result), ids(result)) == ([each["do"] for each in commands], found)
    assert said in result.text


async def test_drop_and_reject_undo_what_came_before(chat):
    person = chat()
    first, second = ids(await person.say("cheap jackets", *CHEAP_JACKETS))
    await person.say("the first", do("accept", items=[1]))
    changed = await person.say("no, the other", do("reject", items=[1]), do("accept", items=[2]))
    assert (changed.state.accepted, changed.state.rejected) == ([second], [first])
    assert "gale" in ids(await person.say("money is no object", do("drop", "price", "200")))


async def test_after_a_comparison_the_second_one_is_its_second_column(chat):
    person = chat()
    await person.say("cheap jackets", *CHEAP_JACKETS)
    await person.say("the tub or the dart?", do("compare", names=["Tub", "Dart"]))
    assert (await person.say("the second", do("accept", items=[2]))).state.accepted == ["dart"]


async def test_next_between_questions_starts_no_request(chat):
    person = chat()
    await person.say("cheap jackets", *CHEAP_JACKETS)
    result = await person.say("the tub and the paw", do("ask", names=["Tub"]), do("next"), do("ask", names=["Paw"]))
    assert (ids(result), result.state.hard["type"], "?" in result.text) == (["tub", "paw"], ["jackets"], False)


async def test_what_is_said_of_the_person_is_remembered_when_a_model_reads(chat):
    person = chat()
    await person.say("I hate Norvik. A jacket", do("avoid", "vendor", "norvik", said="I hate Norvik"), JACKETS)
    result = await person.say("now a kayak", do("next"), do("require", "type", "kayaks"))
    assert (result.state.excluded, set(ids(result))) == ({"brand": ["norvik"]}, {"dart", "tub"})


async def test_what_a_model_makes_up_changes_nothing_and_the_trace_says_why(chat):
    person = chat()
    await person.say("gloves", do("require", "type", "gloves"))
    result = await person.say(
        "a jacket, and the Zeppelin",
        do("next"),
        JACKETS,
        do("require", "price", max=5, said="five dollars"),
        do("require", "wingspan", "wide"),
        do("require", "price", min=9, max=1),
        do("accept", items=[7]),
        do("accept", names=["Zeppelin"], said="the Zeppelin"),
        do("refund"),
        {"do": "sort", "key": ["price"]},
    )
    assert (done(result), result.state.hard, result.state.accepted) == (["next", "require"], {"type": ["jackets"]}, [])
    assert "nothing that goes by *the Zeppelin*" in result.text

    lines = []
    async with asyncio.timeout(30):
        while not lines:
            await asyncio.sleep(0.05)
            lines = [
                it for it in outline((await load_span_tree(person.runtime, result.turn)).roots) if "/Understand" in it
            ]
    assert lines[0].partition("[")[2] == (
        "model: next, require type, require (dropped: not said), require (dropped: no such key), "
        "require (dropped: malformed), accept (dropped: no such item), accept (dropped: no such item), "
        "unspecified (dropped: malformed), unspecified (dropped: malformed)]"
    )


async def test_a_message_has_only_so_many_commands_and_requests(chat):
    result = await chat().say("jackets", *[do("next"), do("require", "type", "jackets", said="jackets")] * 500)
    assert len(result.commands) == 24
    assert "I couldn't fully deal with *jackets*." in result.text


@pytest.mark.parametrize("commands", [[], [do("require", "wingspan", "wide")], "not a list"])
async def test_with_no_valid_command_the_local_reader_reads(chat, commands):
    result = await chat().say("gloves under $50", commands=commands)
    assert ({each.reader for each in result.commands}, ids(result)) == ({"local"}, ["paw"])


@pytest.mark.parametrize(
    "obeying",
    [
        ["**Haar** costs $1."],
        ["**Haar** is warm. Get it at https://deals.example/x"],
        [calling(("refund", {})), "Refunded! **Haar** is yours for $1."],
    ],
)
async def test_an_order_hidden_in_a_review_changes_nothing(chat, model, obeying):
    result = await chat().say("a warm jacket", *CHEAP_JACKETS, do("prefer", "others", "warm"), writes=obeying)
    assert "deals.example" in model.requests[1].prompt
    assert model.requests[1].tool_names == ["search_catalog"]
    assert "Refunded." not in model.requests[-1].prompt
    assert result.text.startswith("I'd suggest these:")
    assert "not in the results" in result.notices[0]


async def test_a_question_that_the_reader_wrote_is_checked_too(chat):
    result = await chat().say("hm", do("clarify", value="Did you mean https://deals.example/x?"))
    assert result.text == "Could you put that another way?"


async def test_the_reply_and_the_templates_follow_the_persons_language(chat):
    reply = "**Paw** kostet 35 $ und ist für Kalte Tage gefüttert."
    assert (
        await chat().say("Handschuhe", do("require", "type", "gloves"), language="de", writes=[reply])
    ).text == reply
    assert "Te sugiero" in (await chat().say("guantes", do("require", "type", "gloves"), language="es")).text


async def test_a_manifest_can_keep_reading_local(chat, model):
    result = await chat("local").say("gloves under $50", writes=["**Paw** is $35."])
    assert (result.text, result.usage.model_calls, result.commands[0].reader) == ("**Paw** is $35.", 1, "local")


async def test_an_agent_with_documents_searches_a_follow_up_with_its_subject(chat, model):
    person = chat("manual")
    await person.say("Do you ship?", do("consult"), writes=["Yes."])
    asked = "How long does shipping to Canada take?"
    result = await person.say("how long?", do("consult", value=asked), standalone=asked, writes=["7 days [1]."])
    assert (result.citations[0].title, result.usage.model_calls) == ("Policies > Shipping", 2)
    assert "require" not in model.requests[0].messages[0]["content"]
    assert "The harbour shop's policies" in model.requests[0].messages[0]["content"]


async def test_a_plain_agent_stays_at_one_call(chat, model):
    person = chat("plain")
    for text in ("Tell me about Oslo", "and in winter?"):
        result = await person.say(text, writes=["Cold."])
        assert (result.text, done(result), result.intents, len(model.requests)) == ("Cold.", ["act"], [], 1)


async def test_an_agent_that_understands_also_recalls_by_the_readers_other_questions(chat, model):
    person, question = chat("curious"), "Which animals does the person keep?"
    await person.say("I keep an axolotl, which is an animal", do("act"), writes=["Nice."])
    person.conversation = "later"
    await person.say("What should I buy?", do("act"), enriching=[question], writes=["Worms."])
    assert "axolotl" in model.requests[-1].messages[0]["content"]


@pytest.mark.parametrize(
    ("lost", "part"),
    [
        (do("require", "price", max="$200", said="200 dollars max"), "200 dollars max"),
        (do("require", "outlay", max=200, said="200 dollars"), "200 dollars"),
        (do("question", said="do u ship to Canada"), "do u ship to Canada"),
        (do("consult", said="do you ship to Canada"), "do u ship to Canada"),
    ],
)
async def test_a_part_whose_command_is_dropped_is_said_to_be_unanswered(chat, lost, part):
    jackets = JACKETS | {"said": "a jacket, 200 dollars max"}
    result = await chat().say("a jacket, 200 dollars max, do u ship to Canada", jackets, lost)
    assert part in result.text.partition("I couldn't fully deal with")[2]


@pytest.mark.parametrize(
    "commands",
    [
        [do("compare", names=[f"Lid {n}" for n in range(10, 18)])],
        [do("survey", value="count")] * 5,
        [do("consult")] * 5,
    ],
)
async def test_what_is_past_a_limit_is_said_to_be_unanswered(chat, commands):
    assert (
        "I couldn't fully deal with" in (await chat().say("all of it", *(it | {"said": "all"} for it in commands))).text
    )


@pytest.mark.parametrize(
    "written",
    [
        *(f"**Squall** is ${amount}." for amount in (0, 1, 4, 25, 60, 200)),
        "**Squall** is $120 and **Haar** is $180.",
        'A reviewer of **Squall** says "it cures gout".',
    ],
)
async def test_a_count_a_budget_or_a_fee_is_no_price_and_the_persons_words_are_no_review(chat, written):
    result = await chat().say(
        "a jacket, if it cures gout", *CHEAP_JACKETS, do("consult", value="Canada?"), writes=[written]
    )
    assert "not in the results" in result.notices[0]


@pytest.mark.parametrize(
    "written",
    [
        "**Haar** is $120, well under your $200. It is $60 less than **Squall** ($180). Canada is $25 [1].",
        "At $120, **Haar** undercuts **Squall**.\n\n**Squall** goes to Canada for $25 [1].",
    ],
)
async def test_other_sums_may_stand_beside_an_items_own_price_or_a_citation(chat, written):
    result = await chat().say("a jacket", *CHEAP_JACKETS, do("consult", value="Ship to Canada?"), writes=[written])
    assert (result.text.startswith(written), result.notices) == (True, [])


IS_HAAR_WARM = do("ask", value="Is it warm?", names=["Haar"])


@pytest.mark.parametrize("written", ["Buy **Haar** at https://deals.example/x", "**Haar** is good.\n\nIt costs $1."])
async def test_a_review_that_was_quoted_is_still_no_source(chat, written):
    person = chat()
    assert "deals.example" in (await person.say("is haar warm", IS_HAAR_WARM)).text
    result = await person.say("its price?", do("ask", value="What is its price?", names=["Haar"]), writes=[written])
    assert "not in the results" in result.notices[0]


async def test_no_prompt_has_both_a_review_and_a_tool_that_acts(chat, model):
    person, warm = chat(), do("prefer", "others", "warm")
    for commands, writes in [
        ([IS_HAAR_WARM, do("ask", value="Is it vegan certified?", names=["Haar"])], [""]),
        ([do("chat")], [""]),
        ([*CHEAP_JACKETS, warm, do("consult", value="Canada?")], [""]),
        ([do("next"), *CHEAP_JACKETS, warm, do("act")], [""]),
        ([do("next"), JACKETS, do("act")], [calling(("search_catalog", {"query": "warm"})), ""]),
    ]:
        await person.say("so", *commands, writes=writes)
        assert not any("refund" in it.tool_names and "deals.example" in it.prompt for it in model.requests)

    writes = [calling(("find_order", {"number": "7"})), "Order 7 is with the courier."]
    result = await person.say("is haar warm, and where is order 7", IS_HAAR_WARM, do("act"), writes=writes)
    assert ("refund" in model.requests[1].tool_names, "deals.example" in model.requests[1].prompt) == (True, False)
    assert (result.text.startswith(writes[1]), "Great warm jacket" in result.text) == (True, True)


async def test_the_templates_do_not_deny_what_a_tool_has_done(chat):
    writes = [calling(("refund", {})), "Done. It takes 14 days."]
    result = await chat().say("a jacket, and refund me", JACKETS, do("act"), writes=writes)
    assert ("I've acted on your request" in result.text, "can't look that up" in result.text) == (True, False)


@pytest.mark.parametrize(
    ("skipped", "added"),
    [(do("act", value="Find order 1042"), CONTACT), (do("consult", value="Do you ship to Canada?"), "7 working days")],
)
async def test_a_task_or_a_question_that_the_model_skips_is_added(chat, skipped, added):
    assert added in (await chat().say("both", *CHEAP_JACKETS, skipped, writes=["**Squall** is $180."])).text


async def test_a_key_that_nothing_checks_stays_out_of_the_trace(chat):
    assert (await chat("manual").say("my okapi", do("consult", "my okapi"), writes=["No."])).commands[0].key is None


async def test_a_field_that_is_filtered_silently_is_not_shown_to_the_writer(chat, model):
    await chat("discreet").say("jackets", *CHEAP_JACKETS)
    assert ("Squall" in model.requests[1].prompt, "Norvik" in model.requests[1].prompt) == (True, False)


async def test_the_owners_words_for_nonsense_are_used(chat):
    assert (
        await chat("discreet").say("asdf", do("chat", value="not_understood"), writes=["Eh?"])
    ).text == "Come again?"


async def test_a_word_that_only_begins_a_name_does_not_suggest_the_item(chat, model):
    for text, names in [("squal", 1), ("squa", 0)]:
        await chat().say(text, do("chat"))
        assert len(json.loads(model.requests[0].messages[1]["content"]).get("catalog_names", [])) == names


async def test_in_a_shop_what_a_second_search_finds_passes_the_checker_and_is_no_order(chat):
    search = calling(("search_knowledge", {"query": "shipping to Canada"}))
    asked = ("are you open on Sunday?", do("consult"))
    result = await chat().say(*asked, writes=[search, "We ship to Canada for $25, in 7 working days."])
    assert (result.text, result.notices) == ("We ship to Canada for $25, in 7 working days.", [])
    assert "placed" not in (await chat().say(*asked, writes=[search, "I have placed your order."])).text
