import re
import threading

import pytest

from kibitz.shared.platform.errors import ModelError
from tests.support.model_server import RESET, Error, Reply


def outline(*titles):
    chapter = '# {0}\n\n    <llmi:chapter context=true title="{0}">\n      On {0}.\n    </llmi:chapter>\n\n'
    return "".join(map(chapter.format, titles))


def title_of(request):
    return re.search("title: (.*)", request.prompt)[1]


async def test_chapters_in_series_replace_their_summaries(bench):
    await bench.start(tags=["chapter"])
    result = await bench.say("An essay on tides", outline("Moon", "Sun"), "The moon pulls.", "The sun helps.")
    assert result.text == "# Moon\n\nThe moon pulls.\n\n# Sun\n\nThe sun helps."
    assert result.usage.model_calls == 3
    for part in ("An essay on tides", "title: Sun", "On Sun.", "The moon pulls."):
        assert part in bench.told


async def test_parallel_chapters_are_written_at_once_and_read_in_order(bench):
    second_started = threading.Event()

    def write(request):
        if title_of(request) == "Moon":
            return Reply(second_started, "First.")
        second_started.set()
        return "Second."

    await bench.start(tags={"chapter": {"parallel": True}})
    bench.model.answer = write
    result = await bench.say("Tides", outline("Moon", "Sun") + "The end.")
    assert result.text == "# Moon\n\nFirst.\n\n# Sun\n\nSecond.\n\nThe end."


@pytest.mark.parametrize("parallel", [False, True])
async def test_recursion_ends_at_the_depth(bench, parallel):
    await bench.start(tags={"chapter": {"depth": 2, "parallel": parallel}})
    bench.model.answer = lambda request: outline(f"{title_of(request)}.1")
    result = await bench.say("Tides", outline("1"))
    assert result.text == "# 1\n\n# 1.1\n\n# 1.1.1\n\nOn 1.1.1."
    assert ["<llmi:chapter" in request.prompt for request in bench.model.requests] == [True, True, False]


@pytest.mark.parametrize("limit", [{"calls": 2}, {"tokens": 130}])
async def test_past_a_limit_the_summaries_stand(bench, limit):
    await bench.start(tags={"chapter": limit})
    bench.model.answer = Reply("Text.", usage=(10, 60))
    result = await bench.say("Tides", outline("A", "B", "C"))
    assert result.text == "# A\n\nText.\n\n# B\n\nText.\n\n# C\n\nOn C."
    assert any("limit on chapters" in notice for notice in result.notices)


async def test_a_failed_chapter_costs_only_itself(bench):
    await bench.start(tags=["chapter"])
    result = await bench.say("Tides", outline("A", "B", "C"), Error(400), Reply(outline("B.1"), RESET), "Text.")
    assert result.text == "# A\n\nOn A.\n\n# B\n\n# B.1\n\n# C\n\nText."


async def test_a_broken_outline_fails_the_turn_instead_of_waiting_for_its_chapters(bench):
    await bench.start(tags=["chapter"])
    with pytest.raises(ModelError):
        await bench.say("Tides", Reply(outline("A"), RESET))
