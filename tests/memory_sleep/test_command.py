import subprocess

import pytest

from tests.support.deployment import KIBITZ, Deployment
from tests.support.memory import claim


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["embedded", pytest.param("distributed", marks=pytest.mark.long)])
def test_kibitz_sleep_runs_beside_a_server(kind, request, tmp_path, model, mind):
    manifest = tmp_path / "pal.yaml"
    manifest.write_text("prompt: Be kind.\nmemory: {sleep_at: []}\n")
    mind.claims = {"Oslo": [claim("Lives in Oslo")]}
    environment = dict(model.environment)
    if kind == "distributed":
        environment["KIBITZ_NATS_URL"] = request.getfixturevalue("nats_url")
        environment["KIBITZ_DATABASE_URL"] = request.getfixturevalue("new_database")()

    with Deployment(tmp_path, [manifest], environment) as server:

        def sleep(*arguments):
            command = [KIBITZ, "sleep", *arguments]
            return subprocess.run(command, env=server.environment, capture_output=True, text=True, check=True).stdout

        def recalled():
            question = {"agent": "pal", "user": "ann", "query": "Where do I live?", "kinds": ["memory"]}
            return [each["text"] for each in server.http.post("/v1/recall", json=question).json()["results"]]

        server.chat("pal", "ann").say("I live in Oslo")
        assert "ann: Lives in Oslo" in sleep("--dry-run")
        assert recalled() == []
        assert "pal: messages read 1, waiting 0" in sleep(manifest)
        assert recalled() == ["Lives in Oslo"]
        (tmp_path / "newcomer.yaml").write_text("prompt: Be brief.\n")
        assert "newcomer: messages read 0" in sleep(tmp_path / "newcomer.yaml")
        assert "newcomer: messages read 0" in sleep("newcomer")
        assert server.http.delete("/v1/users/ann").status_code == 200
        assert recalled() == []
