"""Keys, bad input, and replacing a catalog while it is served."""

import shutil

import pytest

from tests.support.deployment import Deployment, eventually

TURN = {"agent": "eateries", "user": "ann", "conversation": "chat", "text": "hello"}
ADMIN = {"Authorization": "Bearer admin-key"}


@pytest.fixture(scope="module")
def kibitz(tmp_path_factory, agents):
    folder = tmp_path_factory.mktemp("keyed")
    shutil.copytree(agents, folder / "agents")
    environment = {"KIBITZ_API_KEYS": "one, two", "KIBITZ_ADMIN_KEYS": "admin-key", "KIBITZ_RELOAD_SECONDS": "0.1"}
    with Deployment(folder, [folder / "agents"], environment) as deployment:
        deployment.http.headers["Authorization"] = "Bearer two"
        yield deployment


def refusal(response):
    error = response.json()["error"]
    assert set(error) == {"message", "type", "param", "code"}
    return response.status_code, error["message"]


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer three", "Basic two"])
def test_a_wrong_key_is_refused_and_probes_need_none(kibitz, authorization):
    headers = {"Authorization": authorization}
    assert refusal(kibitz.http.post("/v1/turns", json=TURN, headers=headers))[0] == 401
    assert [kibitz.http.get(probe, headers=headers).status_code for probe in ("/healthz", "/readyz")] == [200, 200]


def test_with_no_keys_tokens_are_ignored_and_browsers_are_refused(deploy):
    with deploy("embedded", {}) as keyless:
        assert keyless.http.post("/v1/turns", json=TURN, headers={"Authorization": "Bearer any"}).status_code == 200
        for headers in ({"Origin": "https://example.com"}, {"Host": "example.com", "User-Agent": "Mozilla/5.0"}):
            assert refusal(keyless.http.post("/v1/turns", json=TURN, headers=headers))[0] == 403


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("changed", "status", "cause"),
    [
        ({"agent": "eatery"}, 404, "eateries, plain"),
        ({"text": "a" * 32_001}, 413, "32,000"),
        ({"text": "a" * 2_000_000}, 413, "1 MiB"),
        ({"text": " \n"}, 400, "empty"),
        ({"text": None}, 400, "`text`"),
        ({"user": ""}, 400, "`user`"),
        ({"user": "a\0b"}, 400, "NUL"),
        ({"conversation": "c" * 201}, 400, "200"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_turn_is_refused_with_its_cause(kibitz, changed, status, cause, stream):
    got, message = refusal(kibitz.http.post("/v1/turns", json=TURN | changed | {"stream": stream}))
    assert got == status
    assert cause in message


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b"[" * 100_000], ids=lambda body: repr(body[:4]))
def test_a_body_that_is_no_json_object_is_refused(kibitz, body):
    assert refusal(kibitz.http.post("/v1/turns", content=body, headers={"Content-Type": "application/json"}))[0] == 400


def test_a_body_of_no_stated_length_has_the_same_limit(kibitz):
    assert refusal(kibitz.http.post("/v1/turns", content=(b" " * 600_000 for _ in range(2))))[0] == 413


def test_text_that_a_database_cannot_hold_is_cleaned(kibitz):
    body = rb'{"agent": "eateries", "user": "cy", "conversation": "c", "text": "Italian\u0000 in Oakford \ud83d"}'
    response = kibitz.http.post("/v1/turns", content=body, headers={"Content-Type": "application/json"})
    assert response.json()["action"] == "recommend"


@pytest.mark.parametrize(
    ("agent", "body", "cause"),
    [
        ("eateries", {"k": 1001}, "1000"),
        ("eateries", {"constraints": {"colour": ["red"]}}, "cuisine"),
        ("plain", {}, "no catalog"),
    ],
)
def test_a_bad_search_is_refused_with_its_cause(kibitz, agent, body, cause):
    status, message = refusal(kibitz.http.post(f"/v1/agents/{agent}/search", json={"query": "pizza"} | body))
    assert status == 400
    assert cause in message


def test_openapi_describes_the_routes(kibitz):
    assert {"/v1/turns", "/v1/agents/{agent}/search", "/readyz"} <= set(
        kibitz.http.get("/openapi.json").json()["paths"]
    )
    assert [agent["title"] for agent in kibitz.http.get("/v1/agents").json()["agents"]] == ["Eateries", "Plain"]


def test_an_uploaded_file_comes_back_as_a_download(kibitz):
    chat = kibitz.chat("plain")
    file = kibitz.http.post("/v1/files", data=chat.identity, files={"file": ("menú.html", b"<b>hi</b>")}).json()
    assert chat.post("Read it", files=[file["id"]]).status_code == 200
    assert kibitz.chat("plain").post("Read it", files=[file["id"]]).status_code == 404
    download = kibitz.http.get(f"/v1/files/{file['id']}")
    assert download.content == b"<b>hi</b>"
    assert download.headers["Content-Disposition"] == "attachment; filename*=UTF-8''men%C3%BA.html"


def names(kibitz):
    found = kibitz.http.post("/v1/agents/eateries/search", json={"query": "food", "k": 100}).json()
    return {item["name"] for item in found["items"]}


def test_a_changed_file_replaces_the_catalog_and_a_broken_one_does_not(kibitz):
    items = kibitz.folder / "agents" / "items.csv"
    whole = items.read_text() + "007,Thai Lantern,Thai,5 Mill Road,Oakford,$19,no,1\n"
    items.write_text(whole)
    before = eventually(lambda: "Thai Lantern" in (found := names(kibitz)) and found)

    items.write_text(whole[: whole.index("Ramen")])
    eventually(lambda: "goes on with its old version" in kibitz.log("serve"))
    assert names(kibitz) == before

    items.write_text(whole.replace("Thai Lantern", "Thai Moon"))
    eventually(lambda: "Thai Moon" in names(kibitz))


def test_an_admin_replaces_the_catalog_by_upload(kibitz, agents):
    def upload(content, headers=ADMIN):
        return kibitz.http.put("/v1/agents/eateries/catalog", files={"items": ("new.csv", content)}, headers=headers)

    renamed = (agents / "items.csv").read_text().replace("Blue Heron", "Grey Heron")
    assert refusal(upload(renamed, headers={}))[0] == 403
    assert upload(renamed).json()["items"] == 6
    assert "Grey Heron" in names(kibitz)

    status, message = refusal(upload(renamed[: renamed.index("Ramen")]))
    assert status == 400
    assert "new.csv" in message
    assert len(names(kibitz)) == 6
