import pytest

from kibitz.cli.evaluation.conversations import MAX_TURNS, read_conversations
from kibitz.shared.agents.agent import Agent, CatalogSpec, ConstraintSpec
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.platform.errors import InvalidInputError

BUNDLE = Bundle(
    Agent(name="teas", catalog=CatalogSpec(constraints=(ConstraintSpec(key="kind"),))),
    [CatalogItem("001", "Thé vert"), CatalogItem("002", "Assam")],
)


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        path = tmp_path / "teas.eval.yaml"
        path.write_bytes(text.encode(encoding))
        return read_conversations(path, BUNDLE)

    return read_text


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_values_stay_as_typed(read, encoding, newline):
    lines = ["Short answers:", "  - no", "  - say: 12:30", "    items: [001, thé vert]", "    reply: 4.50"]
    (conversation,) = read(newline.join(lines), encoding)
    bare, checked = (turn.expected for turn in conversation.turns)
    assert (conversation.name, bare.say, checked.say) == ("Short answers", "no", "12:30")
    assert (checked.items.exactly, checked.reply.includes) == (["001", "thé vert"], ["4.50"])
    assert conversation.turns[1].where.endswith("teas.eval.yaml, line 3")


@pytest.mark.parametrize(
    ("expectation", "cause"),
    [
        ("item: Assam", "`item` is unknown. The keys here are: say, intents, action, outcome, state, "),
        ("items: {exclude: Assam}", "`items.exclude` is unknown. The keys here are: includes, excludes, "),
        ("state: {hart: {}}", "`state.hart` is unknown. The keys here are: hard, "),
        ("items: {excludes: Asam}", "`items` has “Asam”, which is no item's id or name. Did you mean “Assam”?"),
        ("state: {rejected: 1}", "`state.rejected` has “1”, which is no item's id or name."),
        ("state: {hard: {colour: []}}", "`state.hard` has “colour”, which is not one of: kind."),
        ("intents: [accept, ask]", "`intents` has “ask”, which is not one of: provide_preference, inquire, "),
        ("outcome: fine", "`outcome` has “fine”, which is not one of: answered, "),
        ("action: suggest", "`action` has “suggest”, which is not one of: request_information, "),
        ("items:", "`items` has no value. Leave the key out"),
        ('reply: ""', "`reply.includes` is empty."),
        ("reply: [Price: 4]", "`reply.includes` must be text. Put quotes"),
        ("state: green", "`state` must be keys with values."),
    ],
)
def test_a_wrong_expectation_is_refused_with_its_place(read, expectation, cause):
    with pytest.raises(InvalidInputError) as refusal:
        read(f"Tea:\n  - Hello\n  - say: Green, please\n    {expectation}\n")
    assert f"teas.eval.yaml, line 4: in turn 2 of “Tea”, {cause}" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it has no conversations"),
        ("- say: Hello", "it has no conversations"),
        ("Tea: []", "line 1: “Tea” has no list of turns"),
        ("Tea:\n  - action: chat", "line 2: .* `say` is missing"),
        ("Tea: [Hello]\nTea: [Bye]", "line 2: “Tea” is already set on line 1"),
        ("Tea:\n\t- Hello", "line 2: not valid YAML"),
        pytest.param(f"Tea: [{'a' * 32_001}]", "longer than 32,000 characters", id="long message"),
        pytest.param(f"Tea: [{'a,' * MAX_TURNS} a]", "more than 10,000 turns", id="many turns"),
    ],
)
def test_a_wrong_file_is_refused(read, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(text)
