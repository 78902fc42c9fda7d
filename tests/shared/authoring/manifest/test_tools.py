import pytest

from kibitz.shared.platform.errors import InvalidInputError

LOOK = "functions: [{name: look, parameters: {properties: {word: {type: string}}}}]\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LOOK + "actions: {look: {url: 'https://{word}.example.com/'}}", "cannot choose the host"),
        (LOOK + "actions: {look: {url: 'https://example.com{word}'}}", "cannot choose the host"),
        (LOOK + "actions: {look: {url: 'https://{appkey}/'}}", "cannot choose the host"),
        (LOOK + "actions: {look: {url: '{word}'}}", "starts with http"),
        (LOOK + "actions: {look: {type: rest}}", "needs `url`"),
        (LOOK + "actions: {look: {type: emit}}", "needs `emit_data.agent`"),
        (LOOK + "module: missing.py", "no file “missing.py”"),
        (LOOK + "module: other.py", "does not define it.*looks"),
        (LOOK + "tool_roles: {lok: staff}", "no tool “lok”.*look"),
        ("functions: [{name: two words}]", "function 1 needs a `name`"),
        ("functions: [{name: a}, {name: a}]", "two functions"),
        ("functions: [{name: a, parameters: {properties: {b: {type: text}}}}]", "parameters.properties.b.type"),
        ("plugins: web_serch", "no installed plugin.*web_search"),
        ("plugins: broken.py", "line 1: not valid Python"),
        ("mcp: python 'server.py", "unclosed quote"),
        ("mcp: {own: {secrets: KEY}}", "either a `command` or a `url`"),
    ],
)
def test_a_mistake_is_named(load_yaml, tmp_path, text, cause):
    (tmp_path / "other.py").write_text("def looks(): ...")
    (tmp_path / "broken.py").write_text("def (")
    with pytest.raises(InvalidInputError, match=cause):
        load_yaml(text)


def test_a_schema_in_yaml_has_numbers_only_where_they_belong(load_yaml, tmp_path):
    (tmp_path / "functions.yaml").write_text(
        """
        - name: book
          parameters:
            additionalProperties: false
            properties:
              seats: {type: integer, maximum: 8, enum: [2, 4]}
              room: {type: string, enum: [001, 12, no], description: 12}
        """
    )
    schema = load_yaml("functions: functions.yaml").agent.tools.functions[0].parameters
    assert schema["additionalProperties"] is False
    assert schema["properties"] == {
        "seats": {"type": "integer", "maximum": 8, "enum": [2, 4]},
        "room": {"type": "string", "enum": ["001", "12", "no"], "description": "12"},
    }


def test_loose_ends_are_warned_of(load_yaml):
    warnings = load_yaml(LOOK + "actions: {look: {url: 'https://example.com/{wrd}'}, lok: {url: 'http://a/'}}").warnings
    assert "no function is named “lok”" in warnings[0]
    assert "nothing fills {wrd}" in warnings[1]


@pytest.mark.parametrize("written", ["[places, read_page]", "places, read_page", "{places: , read_page: {}}"])
def test_plugins_can_be_listed_in_several_ways(load_yaml, written):
    assert [plugin.name for plugin in load_yaml(f"plugins: {written}").agent.tools.plugins] == ["places", "read_page"]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("tags: [expert]", 1),
        ("tags: [think]", 0),
        ("tags: [expert]\nagents: [other]", 0),
        ("tags: {expert: {models: {large: proofs}}}", 0),
    ],
)
def test_an_expert_tag_with_no_experts_is_warned_of(load_yaml, text, count):
    assert sum("no one to ask" in warning for warning in load_yaml(text).warnings) == count
