"""A front end shows its people whatever it is given, so causes and settings go only to a creator."""

import pytest

from tests.support.deployment import Deployment
from tests.support.model_server import Error
from tests.support.openai_chat import unique, user

PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo="}}


def ask(kibitz, who, content, **more):
    body = {"model": "plain", "user": who, "messages": [user(content)]}
    return kibitz.http.post("/v1/chat/completions", json=body | more)


@pytest.fixture(scope="module")
def without_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("no-model")
    (folder / "plain.yaml").write_text("prompt: You help.\n")
    with Deployment(folder, [folder / "plain.yaml"], {"KIBITZ_CREATORS": "the owner"}) as deployment:
        yield deployment


@pytest.mark.parametrize("stream", [False, True])
def test_only_the_owner_is_told_to_set_a_key(without_model, stream):
    assert "OPENAI_API_KEY" not in ask(without_model, "ann", "Who wrote Emma?", stream=stream).text
    assert "OPENAI_API_KEY" in ask(without_model, "the owner", "Who wrote Emma?", stream=stream).text


def test_a_persons_notice_is_in_the_text_that_a_front_end_shows(without_model):
    done = ask(without_model, "ann", [{"type": "text", "text": "What is this?"}, PICTURE]).json()
    [notice] = done["kibitz"]["notices"]
    assert done["choices"][0]["message"]["content"].endswith(f"> {notice}")


@pytest.mark.parametrize("stream", [False, True])
def test_only_the_owner_is_told_why_a_turn_failed(kibitz, model, stream):
    model.answer = lambda _: Error(401)
    theirs, owners = (ask(kibitz, who, unique("Hello"), stream=stream) for who in ("ann", "the owner"))
    assert theirs.status_code == owners.status_code == (200 if stream else 502)
    assert "OPENAI_API_KEY" in owners.text
    assert "OPENAI_API_KEY" not in theirs.text
    assert "model_unavailable" in theirs.text
