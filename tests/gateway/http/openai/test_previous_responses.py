"""Conversations that are held by `previous_response_id`."""

import openai
import pytest

from tests.support.openai_chat import Chain, assistant, sdk, unique, user


def seen(model):
    return [message["content"] for message in model.requests[-1].messages[1:]]


def system(content):
    return {"role": "developer", "content": content}


def with_file(name):
    return [user([{"type": "input_file", "filename": name, "file_data": "RGVhcg=="}])]


def test_state_carries_on_and_branches(client, model, naming):
    chain = Chain(client, "eateries", **naming)
    chain.say("I am in Oakford")
    other = chain.fork()
    assert "Il Faro" in chain.say("I would like Italian food")
    assert "Il Faro" not in other.say("I would like Japanese food")
    state = other.say("/state").lower()
    assert ("oakford" in state, "italian" in state) == (True, False)
    assert "Enjoy your meal!" in chain.say("I will take the first one")
    assert "japanese" not in chain.say("/state").lower()


def test_a_command_reads_its_own_branch_and_not_the_one_that_went_on(client, model, naming):
    first = Chain(client, "eateries", **naming)
    first.say("I am in Oakford")
    second = first.fork()
    first.say("I would like Japanese food")
    first.say("/agent plain")
    assert second.say("/state") == "- **hard** location: oakford"
    assert "Eateries (answering now)" in second.say("/agent")
    assert "Plain (answering now)" in first.say("/agent")


def test_the_model_sees_only_the_branch_and_its_uploads(client, model, naming):
    chain, hello = Chain(client, **naming), unique("Hello")
    said = [hello, chain.say(hello), "early.txt", chain.say(with_file("early.txt"))]
    other = chain.fork()
    chain.say(with_file("late.txt"))
    for text in ("Left", "Further"):
        reply = other.say(text)
        assert seen(model) == [*said, text]
        said += [text, reply]
        prompt = model.requests[-1].messages[0]["content"]
        assert ("early.txt" in prompt, "late.txt" in prompt) == (True, False)
    chain.say("Back")
    assert "late.txt" in model.requests[-1].messages[0]["content"]
    assert "Left" not in model.requests[-1].prompt


def test_several_new_messages_follow_what_was_recorded(client, model, naming):
    chain, hello = Chain(client, **naming), unique("Hello")
    said = ["Brought", "Along", hello, chain.say([user("Brought"), assistant("Along"), user(hello)])]
    said += ["One", "Two", "Three", chain.say([user("One"), assistant("Two"), user("Three")])]
    chain.say("Four")
    assert seen(model) == [*said, "Four"]


def test_system_messages_carry_on_and_instructions_do_not(client, model):
    chain = Chain(client)
    chain.say([system("Speak French."), user(unique("One"))], instructions="It is noon.")
    chain.say([system("Speak French."), user("Two")], instructions="It is dusk.")
    chain.say([system("Rhyme."), user("Three")])
    chain.say("Four", instructions="It is night.")
    prompt = model.requests[-1].messages[0]["content"]
    assert [prompt.count(each) for each in ("noon", "dusk", "night", "Speak French.", "Rhyme.")] == [0, 0, 1, 1, 1]
    chain.say([system("a" * 20_000), user("Five")])
    with pytest.raises(openai.APIStatusError, match="add up to over 32,000"):
        chain.say([system("b" * 20_000), user("Six")])


def test_a_command_leaves_the_chain_whole_and_a_reset_empties_it(client, model, naming):
    chain, first = Chain(client, **naming), unique("One")
    assert "/reset" in chain.say("/help")
    reply = chain.say(first)
    chain.say("/state")
    chain.say("Two")
    assert seen(model) == [first, reply, "Two"]
    chain.say("/reset")
    chain.say("Three")
    assert seen(model) == ["Three"]


def test_a_command_does_not_silently_lose_a_history_that_came_with_it(client):
    chain = Chain(client)
    chain.say([user("Brought"), assistant("Along"), user("/help")])
    with pytest.raises(openai.NotFoundError, match="not stored"):
        chain.say("More")


def test_a_reference_to_a_reply_stands_for_the_conversation_up_to_it(client, model):
    items, said = [], []
    for text in (unique("One"), "Two", "Three"):
        response = client.responses.create(model="plain", input=[*items, user(text)])
        assert seen(model) == [*said, text]
        items += [user(text), {"type": "item_reference", "id": response.output[0].id}]
        said += [text, response.output_text]


@pytest.mark.parametrize("headers", [({}, {"X-Stainless-Retry-Count": "1"}), ({"Idempotency-Key": "once"},) * 2])
def test_a_request_that_is_sent_again_gets_the_same_response(client, model, headers):
    chain = Chain(client)
    chain.say(unique("Hello"))
    for _ in range(2):
        again = chain.fork()
        chain.say("Go on", extra_headers=headers[0])
        again.say("Go on", extra_headers=headers[1])
        assert again.last.id == chain.last.id
    assert len(model.requests) == 3


def test_an_id_is_of_no_use_with_another_user_chat_agent_or_key(kibitz, client, model):
    ann, nobody = Chain(client, user=unique("ann")), Chain(client)
    for chain in (ann, nobody):
        chain.say(unique("Hello"))
    with sdk(kibitz.url, api_key="other-key") as other:
        for stranger in (
            Chain(client, last=ann.last, user="bob"),
            Chain(client, last=ann.last),
            Chain(client, last=nobody.last, user="bob"),
            Chain(client, last=ann.last, **ann.options, extra_headers={"X-Kibitz-Chat": "another"}),
            Chain(client, "coder", ann.last, **ann.options),
            Chain(other, last=ann.last, **ann.options),
            Chain(other, last=nobody.last),
        ):
            for text in ("What did I say?", "/state"):
                with pytest.raises(openai.NotFoundError):
                    stranger.say(text)
        with pytest.raises(openai.NotFoundError):
            other.responses.retrieve(ann.last.id)
    with pytest.raises(openai.NotFoundError):
        client.responses.retrieve(ann.last.id, extra_headers={"X-Kibitz-User": "bob"})
    assert len(model.requests) == 2


def test_erasure_reaches_every_branch(kibitz, client, model, naming):
    root = Chain(client, **naming)
    root.say(unique("Hello"))
    branches = [root.fork(), root.fork()]
    for branch in branches:
        branch.say("More")
    assert kibitz.http.delete(f"/v1/users/{root.last.kibitz['user']}").is_success
    for chain in (root, *branches):
        with pytest.raises(openai.NotFoundError):
            client.responses.retrieve(chain.last.id)
        with pytest.raises(openai.NotFoundError, match="deleted"):
            chain.say("Again")
