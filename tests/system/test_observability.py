"""Traces, metrics and the owner's routes, in both deployments and with keys set."""

import json
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from kibitz.cli.services import SERVICES
from tests.support.deployment import KIBITZ, eventually
from tests.support.model_server import Error

pytestmark = pytest.mark.slow

ADMIN, CLIENT = {"Authorization": "Bearer boss"}, {"Authorization": "Bearer app"}


def a_model_of_few_words(request):
    return {"commands": []} if request.wants_json else "Happy to help."


@pytest.fixture(scope="module", params=["embedded", "distributed"])
def kibitz(request, deploy, model_server, traces):
    model_server.answer = a_model_of_few_words
    keys = {"KIBITZ_ADMIN_KEYS": "boss", "KIBITZ_API_KEYS": "app", "KIBITZ_TRACE_CONTENT": "true"}
    export = traces.environment("http/protobuf") | {"OTEL_METRIC_EXPORT_INTERVAL": "500"}
    with deploy(request.param, keys | export | model_server.environment) as deployment:
        deployment.http.headers.update(ADMIN)
        yield deployment


def spans_of(kibitz, turn):
    return eventually(lambda: (found := kibitz.http.get(f"/owner/api/turns/{turn}").json())["whole"] and found["spans"])


def metrics_of_all(kibitz):
    """On a busy machine, a process may answer too late to be listed."""

    def scrape():
        text = kibitz.http.get("/metrics", headers=CLIENT).text
        is_complete = all(total(text, "kibitz_replicas", service=name) == 1 for name in (*SERVICES, "http"))
        return is_complete and "kibitz_queue_waiting 0.0" in text and text

    return eventually(scrape)


def trace_command(kibitz, *arguments):
    return subprocess.run([KIBITZ, "trace", *arguments], env=kibitz.environment, capture_output=True, text=True)


def total(metrics, name, **labels):
    samples = [sample for family in text_string_to_metric_families(metrics) for sample in family.samples]
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def test_spans_explain_a_recommendation(kibitz):
    result = kibitz.chat("eateries").say("Italian in Oakford, xylophone")
    spans = spans_of(kibitz, result["turn"])
    named = {span["name"]: span for span in spans}

    assert [span["name"] for span in spans if not span["depth"]] == ["turn"]
    assert {span["service"] for span in spans} >= {"http", "state", "dialogue", "intent", "retrieval", "response"}
    assert set(named["IntentService/Understand"]["attributes"]["kibitz.intent.changed_keys"]) >= {"cuisine"}
    search = named["RetrievalService/Search"]
    found = json.loads(search["attributes"]["gen_ai.retrieval.documents"])
    assert [(each["id"], each["score"] > 0) for each in found] == [(item["id"], True) for item in result["items"]]
    assert "cuisine" in search["attributes"]["kibitz.retrieval.hard_keys"]
    assert result["items"][0]["evidence"][0]["text"] in search["content"]["kibitz.retrieval.passages"]
    calls = [span for span in spans if span["name"] == "chat scripted"]
    assert [call["summary"] for call in calls] == ["100 tokens in, 10 out"] * 2
    assert "xylophone" in calls[0]["content"]["gen_ai.input.messages"]
    assert "xylophone" not in str([(span["attributes"], span["summary"]) for span in spans])


def test_turns_that_share_an_unsampled_trace_are_kept_apart(kibitz):
    trace_id = "5eed" * 8
    headers = {"traceparent": f"00-{trace_id}-{'1' * 16}-00"}
    body = {"agent": "plain", "conversation": "chat", "text": "Hello"}
    ann, bob = [kibitz.http.post("/v1/turns", json=body | {"user": user}, headers=headers).json() for user in "ab"]

    for turn in (ann["turn"], bob["turn"]):
        assert [span["name"] for span in spans_of(kibitz, turn)].count("chat scripted") == 1
    whole = kibitz.http.get(f"/owner/api/turns/{trace_id}").json()
    assert (whole["turn"]["id"], whole["other_turn_ids"]) == (bob["turn"], [ann["turn"]])


def test_a_failed_turn_is_listed_and_retried_once_and_the_metrics_count_both(kibitz, model_server, traces):
    kibitz.chat("plain").say("Hello")
    before = metrics_of_all(kibitz)
    model_server.script(Error(400, "out of cheese"))
    assert kibitz.chat("plain").post("Hello").status_code == 502
    (failed,) = kibitz.http.get("/owner/api/turns", params={"status": "failed"}).json()["turns"]
    assert "out of cheese" in failed["failure"]
    assert "chat scripted" in [span["name"] for span in spans_of(kibitz, failed["id"]) if span["failed"]]

    (retry,) = {kibitz.http.post(f"/owner/api/turns/{failed['id']}/retry").json()["id"] for _ in range(2)}
    assert eventually(lambda: kibitz.http.get(f"/owner/api/turns/{retry}").json()["turn"]["reply"]) == "Happy to help."

    assert "chat scripted" in [span["name"] for span in spans_of(kibitz, retry)]
    after = metrics_of_all(kibitz)

    def growth(name, **labels):
        return total(after, name, **labels) - total(before, name, **labels)

    assert [growth("kibitz_turns_total", agent="plain", status=each) for each in ("failed", "replied")] == [1, 1]
    assert growth("kibitz_turns_total", agent="plain", outcome="failed") == 1
    assert growth("kibitz_turn_duration_seconds_bucket", le="+Inf") == 2
    assert total(after, "kibitz_turn_time_to_first_token_seconds_count", agent="plain") >= 1
    assert growth("kibitz_tokens_total", model="scripted", type="output") == 10
    assert growth("kibitz_errors_total", service="dialogue", error="model_unavailable") == 1
    eventually(lambda: traces.metrics >= {"kibitz.turns", "kibitz.tokens", "kibitz.errors", "kibitz.queue.waiting"})


def test_the_owners_routes_take_an_admin_key(kibitz):
    for path in ("turns", "turns/a", "queue", "services", "spending", "sleeps"):
        assert kibitz.http.get(f"/owner/api/{path}", headers=CLIENT).status_code == 403
        assert kibitz.http.get(f"/owner/api/{path}", headers={"Authorization": ""}).status_code == 401
    assert kibitz.http.post(f"/owner/api/turns/{'0' * 32}/retry", headers=CLIENT).status_code == 403
    assert kibitz.http.get("/metrics", headers={"Authorization": ""}).status_code == 401


def test_the_command_reads_the_store_while_the_server_runs_and_after_it_has_stopped(kibitz):
    erased = kibitz.chat("plain", user="gone").say("Remember the marimba")
    assert kibitz.http.delete("/v1/users/gone").is_success
    assert "No turn" in trace_command(kibitz, erased["turn"]).stderr

    last = kibitz.chat("eateries").say("Japanese in Oakford \x1b[2J")
    expected = [f"{span['service']}: {span['name']}" for span in spans_of(kibitz, last["turn"])]
    for process in kibitz.processes.values():
        process.terminate()
    for process in kibitz.processes.values():
        process.wait(60)
    printed = trace_command(kibitz, "--details").stdout
    assert last["trace_id"] in printed
    assert [name for name in expected if name not in printed] == []
    assert f"name={last['items'][0]['name']}" in printed
    assert "\x1b" not in printed
