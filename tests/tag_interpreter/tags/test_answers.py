from tests.support.interpreter import blocks


async def classify(bench, *answers):
    message = bench.message("The tone of: oh, great, more rain")
    message.options.allowed_values.extend(["Sincere", "Sarcastic"])
    bench.model.script(*answers)
    return await bench.take(message)


async def test_an_answer_for_machines(bench):
    await bench.start(tags=["output"])
    result = await bench.say(
        "Tone?", "<llmi:output>\n  sarcastic\n  <llmi:reason> No one likes rain. </llmi:reason>\n</llmi:output>"
    )
    assert [(each.tag, each.text) for each in result.blocks] == [
        ("output", "sarcastic"),
        ("reason", "No one likes rain."),
    ]
    assert result.text == "sarcastic\n\nNo one likes rain."


async def test_an_answer_for_people_and_machines_at_once(bench):
    await bench.start(tags=["output"])
    result = await bench.say(
        "Tone?",
        'The remark <llmi:original>"oh, great"</llmi:original> sounds <llmi:output> sarcastic </llmi:output>.\n'
        "<llmi:explanation> No one likes rain. </llmi:explanation>",
    )
    assert result.text == 'The remark "oh, great" sounds sarcastic.\nNo one likes rain.'
    assert [each.tag for each in result.blocks] == ["original", "output", "explanation"]


async def test_a_value_that_is_not_allowed_is_never_shown_and_is_asked_for_again(bench):
    await bench.start()
    result = await classify(bench, "<llmi:output>wry</llmi:output>", "<llmi:output>sarcastic.</llmi:output>")
    assert result.text == blocks(result, "output")[0].text == "Sarcastic"
    assert "Sincere | Sarcastic" in bench.model.requests[0].prompt


async def test_a_bare_allowed_value_needs_no_tag(bench):
    await bench.start()
    assert blocks(await classify(bench, "sincere"), "output")[0].text == "Sincere"


async def test_a_model_that_gives_no_allowed_value_gives_no_block(bench):
    await bench.start(max_steps=1)
    result = await classify(bench, "Hard to say.", "No idea.")
    assert (result.blocks, result.notices) == ([], ["The model gave none of the allowed values."])
