import base64
import random

import pytest


@pytest.mark.parametrize("kind", ["embedded", pytest.param("distributed", marks=pytest.mark.slow)])
def test_an_export_far_larger_than_a_message_of_the_bus_arrives_whole(deploy, kind):
    chance = random.Random(1)
    sizes = [*[400_000] * 20, 10 * 2**20, 11 * 2**20]
    contents = {f"{number}.png": chance.randbytes(size) for number, size in enumerate(sizes)}
    said = [f"{number} {'é' * 15_000}" for number in range(100)]
    with deploy(kind, {}) as kibitz:
        chat = kibitz.chat("plain", "ann")
        for file in contents.items():
            kibitz.http.post("/v1/files", data=chat.identity, files={"file": file}).raise_for_status()
        messages = [{"id": f"m{number}", "user": "ann", "text": text} for number, text in enumerate(said)]
        kibitz.http.post("/v1/channels/club/messages", json={"agent": "plain", "messages": messages}).raise_for_status()
        exported = kibitz.http.get("/v1/users/ann/export").raise_for_status().json()

    assert [each["text"] for each in exported["messages"]] == said
    assert {each["name"] for each in exported["files"]} == set(contents)
    with_content = {each["name"]: base64.b64decode(each["base64"]) for each in exported["files"] if "base64" in each}
    assert with_content == dict(list(contents.items())[:-1])
