"""`kibitz doctor` scores the model as a reader."""

import json

from kibitz.cli.doctor.reader import reading
from tests.support.model_server import Error, ModelServer
from tests.support.shop import do

RIGHT = {
    "a white rug": [
        do("require", "category", "rug"),
        do("require", "colour", "white"),
        do("require", "price", max=100),
    ],
    "I'll take": [do("accept", items=[2])],
    "lamps are out": [do("require", "category", "chairs")],
    "is the first": [do("ask", value="Is it dimmable?", items=[1])],
    "something to": [do("require", "category", "blankets"), do("consult")],
    "how many": [do("require", "category", "rugs"), do("survey", value="count")],
}


def a_good_reader(request):
    message = json.loads(request.messages[-1]["content"])["message"]
    return {"commands": next(commands for opening, commands in RIGHT.items() if message.startswith(opening))}


async def finding(answer):
    with ModelServer(answer) as server:
        return await reading(server.settings())


async def test_a_good_reader_gets_full_marks():
    level, text = await finding(a_good_reader)
    assert (level, "reads 6 of 6" in text) == ("ok", True)


async def test_a_model_earns_nothing_by_the_local_readers_help_and_the_owner_is_told_what_to_do():
    for poor in ("Not JSON", {"commands": [do("require", "category", "lamps")]}):
        level, text = await finding(poor)
        assert (level, "reads 0 of 6" in text, "`reader: local`" in text) == ("off", True, True)


async def test_a_model_that_is_down_is_an_error_and_no_score():
    assert (await finding(Error(401))).level == "error"
