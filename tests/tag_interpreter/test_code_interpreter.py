"""The example agent on a real server, from an upload to the downloaded notebook."""

import re
import shutil
from base64 import b64decode
from pathlib import Path

import pytest

from kibitz.shared.authoring.load import load_agent
from tests.support.deployment import Deployment, eventually
from tests.support.model_server import ModelServer
from tests.support.otlp import OtlpReceiver

ROOT = Path(__file__).parents[2]
READ = "import pandas as pd\nsales = pd.read_csv('sales.csv')\nprint(sales.total.sum())"
PLOT = "import matplotlib.pyplot as plt\nplt.plot(sales.total)\nplt.show()"


@pytest.mark.slow
def test_an_upload_is_analysed_plotted_and_downloaded_as_a_notebook(tmp_path):
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    example = ROOT / "examples" / "code_interpreter.yaml"
    with (
        ModelServer() as model,
        OtlpReceiver() as traces,
        Deployment(tmp_path, [example], model.environment | traces.environment("http/protobuf")) as server,
    ):
        chat = server.chat("code_interpreter", user="ann")
        upload = server.http.post("/v1/files", data=chat.identity, files={"file": ("sales.csv", b"total\n4\n5\n")})
        model.script(
            f"First the sum.\n```python\n{READ}\n```\n", "It is 9.", f"<llmi:code>{PLOT}</llmi:code>", "There."
        )
        trace = chat.say("Sum <b>it</b>", files=[upload.json()["id"]])["trace_id"]
        (run,) = eventually(lambda: [span for span in traces.of(trace) if span.name == "execute_tool llmi:code"])
        (plot,) = chat.say("Plot it")["files"]
        picture = server.http.get(f"/v1/files/{plot['id']}").content
        route = "/v1/agents/code_interpreter/notebook"
        cells = server.http.get(route, params={"user": "ann", "conversation": "chat"}).json()["cells"]
        someone_elses = server.http.get(route, params={"user": "bob", "conversation": "chat"})

    assert run.attributes == {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "llmi:code"}
    assert picture.startswith(b"\x89PNG")
    sources = [cell["source"] for cell in cells]
    assert sources == [r"> Sum \<b>it\</b>", "First the sum.", READ, "It is 9.", "> Plot it", PLOT, "There."]
    assert cells[2]["outputs"] == [{"output_type": "stream", "name": "stdout", "text": "9"}]
    assert b64decode(cells[5]["outputs"][-1]["data"]["image/png"]) == picture
    assert someone_elses.status_code == 404


def test_the_manifest_in_the_manual_loads(tmp_path):
    path = tmp_path / "tutor.yaml"
    path.write_text(re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "tags.md").read_text(), re.DOTALL)[1])
    bundle = load_agent(path)
    assert bundle.agent.enabled_tags == {"code", "note", "chapter", "wikipedia", "fact", "expert"}
    assert not bundle.warnings
