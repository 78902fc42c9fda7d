"""A group choosing together, in a channel where others talk about something else."""

import uuid

import pytest


@pytest.fixture(scope="module", params=["embedded", pytest.param("distributed", marks=pytest.mark.slow)])
def kibitz(request, deploy):
    with deploy(request.param, {}) as deployment:
        yield deployment


class Channel:
    def __init__(self, kibitz):
        self._kibitz, self.name = kibitz, f"room/{uuid.uuid4().hex}"

    def record(self, *said):
        messages = [
            {"id": message_id, "user": f"{self.name}:{name}", "name": name, "text": text, "reply_to": reply_to}
            for message_id, name, text, reply_to in said
        ]
        response = self._kibitz.http.post(
            f"/v1/channels/{self.name}/messages", json={"agent": "eateries", "messages": messages}
        )
        return [each["conversation"] for each in response.json()["messages"]]

    def ask(self, name, text, **more):
        return self._kibitz.chat("eateries", f"{self.name}:{name}").say(text, channel=self.name, name=name, **more)


@pytest.fixture
def channel(kibitz):
    return Channel(kibitz)


def test_an_offer_meets_everyone_in_the_conversation_and_nobody_outside_it(channel):
    dinner, printer, *_ = channel.record(
        ("1", "Ann", "I want Italian for dinner tonight", None),
        ("2", "Dev", "Does anyone know why my printer keeps jamming?", None),
        ("3", "Bob", "It has to be under $20 for me", "1"),
        ("4", "Eli", "I want a Japanese printer under $5", "2"),
    )
    result = channel.ask("Cy", "Find us something in Oakford, under $40", reply_to="3")

    assert result["conversation"] == dinner != printer
    assert {item["id"] for item in result["items"]} == {"004", "006"}
    whose = {(each["key"], each["speaker"].rpartition(":")[2]) for each in result["state"]["constraints"]}
    assert whose >= {("cuisine", "Ann"), ("price", "Bob"), ("price", "Cy"), ("location", "Cy")}


def test_a_group_is_told_from_its_neighbours_with_no_replies_and_no_names(channel):
    dinner, laptop, *_ = channel.record(
        ("1", "Ann", "I want Italian food in Oakford tonight", None),
        ("2", "Dev", "my laptop will not boot after the update", None),
        ("3", "Bob", "It has to be under $20 for me", None),
        ("4", "Eli", "then reinstall the driver", None),
    )
    result = channel.ask("Ann", "Where should we go?")

    assert result["conversation"] == dinner != laptop
    assert {each["speaker"].rpartition(":")[2] for each in result["state"]["constraints"]} == {"Ann", "Bob"}


def test_a_conflict_is_named_and_a_veto_holds(channel):
    channel.record(("1", "Ann", "I want sushi", None), ("2", "Bob", "Anything but sushi", "1"))
    result = channel.ask("Ann", "Find us something in Oakford", reply_to="2")
    assert "Ann" in result["text"]
    assert "Bob" in result["text"]
    assert result["items"]
    assert not {item["id"] for item in result["items"]} & {"001", "003"}


def test_what_was_said_in_private_stays_out_of_the_channel(kibitz, channel):
    kibitz.chat("eateries", f"{channel.name}:Ann").say("I hate Italian food")
    result = channel.ask("Ann", "Something in Oakford, please")
    assert (result["state"]["excluded"], result["action"]) == ({}, "request_information")


def test_the_bot_hears_a_follow_up_and_does_not_butt_in(channel):
    channel.ask("Ann", "Italian food in Oakford")
    assert channel.ask("Ann", "How much is the first one?", addressed=False)["action"] == "answer"
    aside = channel.ask("Bob", "Ann, are you coming to the match?", addressed=False)
    assert (aside["status"], aside["text"]) == ("cancelled", "")


def test_a_large_batch_is_stored_in_order_or_not_at_all(kibitz, channel):
    said = [(str(n), "Ann", f"Printer jam {n}. " + "paper " * 5000, str(n - 1) if n else None) for n in range(80)]
    bad = [{"id": name, "user": "ann", "text": text} for name, _, text, _ in said]
    bad.append({"id": "last", "user": "ann", "text": "x" * 32_001})
    refused = kibitz.http.post(f"/v1/channels/{channel.name}/messages", json={"agent": "eateries", "messages": bad})
    assert refused.status_code == 413
    assert kibitz.http.get("/v1/users/ann/export").text.count("Printer jam") == 0
    conversations = channel.record(*said)
    assert conversations == conversations[:1] * 80
