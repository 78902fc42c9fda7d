"""What a client hears when its request outlasts the drain time."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.deployment import Deployment, eventually
from tests.support.model_server import STALL, ModelServer, Reply

QUICK_DRAIN = (
    "from kibitz.shared.platform import tasks; tasks.DRAIN_SECONDS = 5; from kibitz.cli.main import app; app()"
)
REQUESTS = {
    "/v1/turns": {"agent": "pal", "conversation": "c", "text": "Hello"},
    "/v1/chat/completions": {"model": "pal", "messages": [{"role": "user", "content": "Hello"}]},
    "/v1/responses": {"model": "pal", "input": "Hello"},
}


class QuicklyDrained(Deployment):
    def start(self, name):
        super().start(name, (sys.executable, "-c", QUICK_DRAIN))


@pytest.mark.slow
def test_a_request_that_is_cut_is_told_to_try_again(tmp_path):
    (tmp_path / "pal.yaml").write_text("prompt: Be kind.\n")
    with (
        ModelServer(lambda _: Reply("Well", STALL)) as model,
        QuicklyDrained(tmp_path, [tmp_path / "pal.yaml"], model.environment) as kibitz,
        ThreadPoolExecutor(6) as pool,
    ):

        def post(stream):
            bodies = {path: body | {"user": f"{path} {stream}", "stream": stream} for path, body in REQUESTS.items()}
            return [pool.submit(kibitz.http.post, path, json=body) for path, body in bodies.items()]

        whole, streamed = post(False), post(True)
        eventually(lambda: len(model.requests) == 6)
        assert kibitz.stop("serve") == 0
        for response in (each.result() for each in whole):
            assert (response.status_code, response.json()["error"]["code"]) == (503, "unavailable")
            assert response.headers["retry-after"]
        turn, completion, response = (each.result().text.split("\n\n") for each in streamed)
        assert all(events[-2].startswith('event: error\ndata: {"error"') for events in (turn, completion))
        assert response[-3].startswith('event: error\ndata: {"type":"error","sequence_number":5,"code":"unavailable"')
        assert response[-2].startswith("event: response.failed")
        assert "Traceback" not in kibitz.log("serve")
        assert '"error"' not in kibitz.log("serve").lower()
