"""`kibitz doctor` makes a turn's calls, and `kibitz check` says when a prompt cannot fit."""

import pytest
from typer.testing import CliRunner

from kibitz.cli.check import prompt_problem
from kibitz.cli.doctor.findings import run_check
from kibitz.cli.doctor.model import model, tools
from kibitz.cli.main import app
from kibitz.shared.agents.agent import Agent
from tests.support.model_server import Error, ModelServer, Reply, calling

CALL = calling(("pickup_code", {"order": "A7"}))


async def finding(check, *answers):
    with ModelServer() as server:
        server.script(*answers)
        return await run_check(check, server.settings())


async def test_a_reply_is_read_to_its_end():
    assert await finding(model, "OK.") == ("ok", "scripted answers, on 127.0.0.1, with a window of 128,000 tokens.")
    assert (await finding(model, Reply("O", finish_reason=None))).level == "error"


@pytest.mark.parametrize(
    ("answers", "level", "text"),
    [
        ([CALL, lambda request: f"It is {request.messages[-1]['content']}."], "ok", "uses its result"),
        ([CALL, Error(400, "a signature is missing")], "error", "a signature is missing"),
        ([CALL, "No idea."], "off", "did not use its result"),
        ([Error(500, "out of memory")] * 3, "error", "out of memory"),
        (["I have no tools."], "off", "did not call the tool"),
        ([Error(400, "tiny does not support tools")], "off", "does not support tools"),
    ],
)
async def test_a_tool_round_goes_there_and_back(answers, level, text):
    found = await finding(tools, *answers)
    assert (found.level, text in found.text) == (level, True)


@pytest.mark.parametrize(("window", "fits"), [(4096, False), (16384, True)])
def test_check_holds_the_prompt_and_the_functions_to_the_servers_window(tmp_path, window, fits):
    functions = "".join(f"- {{name: tool{n}, description: {'Does a thing. ' * 57}}}\n" for n in range(16))
    (tmp_path / "shop.yaml").write_text(f"prompt: Be kind.\nfunctions:\n{functions}")
    with ModelServer() as server:
        server.pages["/v1/models"] = {"data": [{"id": "scripted", "max_model_len": window}]}
        result = CliRunner().invoke(app, ["check", str(tmp_path / "shop.yaml")], env=server.environment)
    assert (result.exit_code == 0, "no room in the model's window of 4,096" not in result.output) == (fits, fits)


async def test_check_counts_the_lessons_on_tags_and_only_warns_of_a_window_that_is_assumed():
    plain = Agent(name="a", prompt="Be kind. " * 1260)
    tagged = Agent(name="a", prompt=plain.prompt, tags={"code": {}, "file": {}, "chapter": {}, "wikipedia": {}})
    with ModelServer() as server:
        told, assumed = server.settings(model_context_tokens=4096), server.settings(model_profile="ollama")
        assert await prompt_problem(plain, told) is None
        assert [(await prompt_problem(tagged, each)).level for each in (told, assumed)] == ["error", "warning"]
