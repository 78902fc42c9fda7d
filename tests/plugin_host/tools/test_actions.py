import itertools
from urllib.parse import quote, unquote

from tests.support.model_server import calling
from tests.support.plugin_host import function
from tests.support.web_server import Page

AWKWARD = "a b/../c?d=1&key=x#e@f {appkey} {0.__class__} ñ"


async def with_action(workshop, action, schema=None, **keys):
    schema = schema or {"text": "string"}
    await workshop.agent(functions=[function("act", **schema)], actions={"act": action}, **keys)


async def test_an_argument_stays_text_in_a_path_a_query_a_header_and_a_body(workshop):
    site = workshop.site
    site.pages["*"] = "fine"
    action = {"url": site.url + "/find/{text}?q={text}&key=own", "method": "post", "headers": {"X-Note": "{text}"}}
    await with_action(workshop, action)
    assert (await workshop.call("act", {"text": AWKWARD})).text == "fine"
    (visit,) = site.visits
    assert visit.target.startswith(f"/find/{quote(AWKWARD, safe='')}?")
    assert (visit.query, visit.json) == ({"q": AWKWARD, "key": "own"}, {"text": AWKWARD})
    assert visit.headers["X-Note"].encode("latin-1").decode() == AWKWARD

    for text, cause in (("..", "part of a path"), ("a\r\nX-Admin: 1", "line break")):
        result = await workshop.call("act", {"text": text})
        assert result.failed
        assert cause in result.text
    assert len(site.visits) == 1


async def test_a_secret_reaches_the_server_and_never_the_model(workshop, monkeypatch):
    workshop.site.pages["*"] = lambda visit: Page(f"{visit.target} {visit.headers['Authorization']}", 401)
    action = {"url": workshop.site.url + "/?k={appkey}", "appkey": "SHOP_KEY", "headers": {"Authorization": "{appkey}"}}
    await with_action(workshop, action)
    assert "SHOP_KEY is not set" in (await workshop.call("act")).text

    monkeypatch.setenv("SHOP_KEY", "hush/hush+1\n")
    await workshop.use("act", appkey="the model's own")
    assert workshop.site.visits[0].query == {"k": "hush/hush+1"}
    assert "answered 401. /?k=[secret] [secret]" in workshop.told
    assert not any("hush" in str(request.body) for request in workshop.model.requests)


async def test_wrong_arguments_are_explained_and_nothing_runs(workshop):
    schema = {"text": "string", "count": {"type": "integer", "minimum": 1, "enum": [0, 1, 2]}}
    await with_action(workshop, {"type": "message_template", "message": "{{{text}}} x{count}"}, schema)
    causes = {
        '{"count": 0}': "arguments.count: 0 is less than the minimum of 1",
        '{"count": "two"}': "is not of type 'integer'",
        '{"text": "a"': "not valid JSON",
        '{"text": "\\ud800"}': "not valid JSON",
        "[" * 5000: "not valid JSON",
        "[1]": "must be a JSON object",
        " " * 100_001: "The limit is 100,000",
    }
    for written, cause in causes.items():
        result = await workshop.call("act", written)
        assert result.failed
        assert cause in result.text
    assert (await workshop.call("act", {"text": 1, "count": 2})).text == "{1} x2"
    assert (await workshop.call("act", {"text": "{count}", "count": None})).text == "{{count}} x"


async def test_a_schema_cannot_make_the_host_fetch(workshop):
    await with_action(workshop, {"type": "message_template", "message": "ok"}, {"text": {"$ref": workshop.site.url}})
    assert "schema is broken" in (await workshop.call("act", {"text": "a"})).text
    assert workshop.site.visits == []


async def test_a_result_is_capped_in_size_and_time(workshop):
    workshop.site.pages = {"/endless": Page(itertools.repeat(b"x" * 4096)), "/silent": workshop.site.stall}
    await with_action(workshop, {"url": workshop.site.url + "/{text}"})
    assert (await workshop.call("act", {"text": "endless"})).text == "x" * 50_000 + "\n[Cut after 50,000 characters.]"
    await with_action(workshop, {"url": workshop.site.url + "/{text}"}, tool_seconds=0.1)
    assert (await workshop.call("act", {"text": "silent"})).text == "The tool took longer than 0.1 s."


async def test_a_result_can_be_the_reply(workshop):
    action = {"type": "message_template", "message": "Booked {text}."}
    await with_action(workshop, action, skip_function_result=True, result_form="Result: {result}")
    assert (await workshop.use("act", text="a table")).text == "Result: Booked a table."
    assert len(workshop.model.requests) == 1


async def test_a_data_url_is_a_file_in_which_arguments_stay_text(workshop):
    workshop.write("event.ics", "BEGIN:VEVENT\nSUMMARY:{text}\nEND:VEVENT")
    action = {"type": "data_url", "template": "event.ics", "mime_type": "text/calendar", "message": "Link: {url}"}
    await with_action(workshop, action)
    (file,) = (await workshop.use("act", text="Tea, cake\nEND:VEVENT")).files
    expected = "BEGIN:VEVENT\nSUMMARY:Tea\\, cake\\nEND:VEVENT\nEND:VEVENT"
    assert (file.name, await workshop.content(file)) == ("act.ics", expected.encode())
    assert unquote(workshop.told) == f"Link: data:text/calendar;charset=utf-8,{expected}"


async def test_an_emit_hands_over_with_its_memory(workshop):
    await workshop.agent("nurse", prompt="The patient: {memory}")
    emit = {"type": "emit", "emit_data": {"agent": "{to}", "memory": {"name": "{text}"}}}
    await with_action(workshop, emit, {"to": "string", "text": "string"})
    assert "no agent named 'nobody'" in (await workshop.call("act", {"to": "nobody"})).text
    result = await workshop.say("I am Ann.", calling(("act", {"to": "nurse", "text": "Ann"})), "What hurts?")
    assert result.text == "What hurts?"
    assert 'The patient: {"name": "Ann"}' in workshop.asked.prompt


async def test_a_module_defines_the_functions_that_have_no_action(workshop):
    module = workshop.write("tools.py", "def double(n):\n    return {'twice': 2 * n}, 'Doubling.'")
    await workshop.agent(functions=[function("double", n="integer")], module="tools.py")
    module.unlink()
    assert (await workshop.call("double", {"n": 4})).text == '{"twice":8}'


async def test_an_emit_to_the_same_agent_rewrites_its_memory(workshop):
    emit = {"type": "emit", "emit_data": {"agent": "bot", "memory": {"list": "{text}"}}}
    await with_action(workshop, emit, prompt="So far: {memory}")
    result = await workshop.use("act", text="eggs")
    assert (result.text, result.notices) == ("Done.", [])
    await workshop.say("What is on it?")
    assert 'So far: {"list": "eggs"}' in workshop.asked.prompt


async def test_a_secret_is_found_under_slashgpts_prefix(workshop, monkeypatch):
    monkeypatch.setenv("SLASH_GPT_ENV_SHOP_KEY", "hush-hush")
    workshop.site.pages = {"/": lambda visit: visit.query["key"]}
    await with_action(workshop, {"url": workshop.site.url + "/?key={appkey}", "appkey": "SHOP_KEY"})
    assert (await workshop.call("act")).text == "[secret]"
    assert workshop.site.visits[0].query == {"key": "hush-hush"}
