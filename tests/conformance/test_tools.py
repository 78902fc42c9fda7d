"""Tool loops, whole and interrupted. Each test starts a deployment that knows nothing of the provider."""

import asyncio
import re
import threading

import pytest

from kibitz.shared.platform import tasks
from kibitz.state import service as state_service
from tests.support.providers.exchange import Answer
from tests.support.providers.roster import ONE_OF_EACH

FOUND = "They are on shelves 10, 20 and 30."


def shelves_in(request):
    return re.findall(r"is on shelf (\d+)", "\n".join(request.texts("tool")))


def seek_three_parcels(request):
    """The first alone, and then the others at once."""
    shelves = shelves_in(request)
    if "parcels" not in request.texts("user")[-1]:
        return "Good morning."
    if len(shelves) == 3:
        return "They are on shelves {}, {} and {}.".format(*shelves)
    numbers = "123"[len(shelves) :] if shelves else "1"
    return Answer(calls=[("find_parcel", {"number": number}) for number in numbers])


def assert_reasoning_came_back(provider, steps, last):
    if provider.wants_reasoning_back:
        assert last.returned == [step.output for step in steps]


async def test_a_loop_of_two_rounds_with_parallel_calls(provider, desk):
    provider.answer = seek_three_parcels
    async with desk.open(**desk.tools) as ann:
        await ann.say("Hello")
        first = await ann.say("Where are my parcels?")
        _, *steps, last = provider.answered
        assert (first.text, first.notices, desk.parcels_sought) == (FOUND, [], ["1", "2", "3"])
        assert [len(step.output.calls) for step in steps] == ([1, 2] if provider.calls_in_parallel else [1, 1, 1])
        assert_reasoning_came_back(provider, steps, last)

        refusals = len(provider.refused)
        assert (await ann.say("Look for the parcels again")).text == FOUND
        assert provider.refused_again(refusals) == []

    if last.api == "responses":
        # By default that API keeps the conversation, and makes the model fill in every optional argument.
        assert (last.body.get("store"), last.tools["find_parcel"].get("strict")) == (False, False)


async def test_a_tool_that_must_come_first_and_a_last_step_without_tools(provider, desk):
    def never_satisfied(request):
        if request.tool_choice == "none" or not request.tools:
            return f"It is on shelf {shelves_in(request)[0]}."
        return Answer("Let me look.", [("find_parcel", {"number": "1"})])

    provider.answer = never_satisfied
    async with desk.open(function_call="find_parcel", max_steps=1, **desk.tools) as ann:
        first = await ann.say("Where is it?")
        refusals = len(provider.refused)
        second = await ann.say("And now?")

    assert [first.text, second.text] == ["Let me look.\n\nIt is on shelf 10."] * 2
    assert desk.parcels_sought == ["1", "1"]
    assert provider.refused_again(refusals) == []


@pytest.mark.parametrize("provider", ONE_OF_EACH, indirect=True)
async def test_a_tag_and_a_tool_in_one_reply(provider, desk):
    def recall_and_seek(request):
        if shelves_in(request):
            return "It is on shelf 10."
        if len(request.texts("user")) == 1:
            return '<llmi:recall key="parcel"/>'
        # The file has no name, so a remark on it follows the tool's result.
        return Answer("<llmi:file>parcel 1</llmi:file>", [("find_parcel", {"number": "1"})])

    provider.answer = recall_and_seek
    async with desk.open(tags=["remember", "file"], **desk.tools) as ann:
        assert (await ann.say("Where is it?")).text.endswith("It is on shelf 10.")
    _, step, last = provider.answered
    assert last.messages[-1]["role"] == "user"
    assert_reasoning_came_back(provider, [step], last)


async def test_a_turn_is_resumed_by_a_new_deployment_with_its_reasoning(provider, desk, monkeypatch):
    reached, stopped = threading.Event(), threading.Event()

    def hang_at_the_last_step(request):
        if len(shelves_in(request)) == 3 and not reached.is_set():
            reached.set()
            stopped.wait(30)
        return seek_three_parcels(request)

    provider.answer = hang_at_the_last_step
    with monkeypatch.context() as stopping:
        async with desk.open(**desk.tools) as ann:
            turn = asyncio.create_task(ann.say("Where are my parcels?", "m1"))
            while not (reached.is_set() or turn.done()):
                await asyncio.wait([turn], timeout=0.01)
            assert reached.is_set(), turn.result()
            turn.cancel()
            stopping.setattr(tasks, "_work_ends_at", 0)
    steps, asked = provider.answered, len(provider.requests)
    stopped.set()

    desk.let_leases_run_out()
    monkeypatch.setattr(state_service, "_SWEEP_SECONDS", 0.02)
    async with desk.open(**desk.tools) as ann:
        result = await ann.say("Where are my parcels?", "m1")

    assert (result.text, result.notices, desk.parcels_sought) == (FOUND, [], ["1", "2", "3"])
    (last,) = [request for request in provider.requests[asked:] if request.output]
    assert_reasoning_came_back(provider, steps, last)
