import pytest

from kibitz.shared.agents.agent import Agent
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.platform.errors import InvalidInputError


def agent_with(tmp_path, keys):
    (tmp_path / "shop.yaml").write_text(f"title: Shop\n{keys}\n")
    return load_agent(tmp_path / "shop.yaml").agent


def test_an_agent_that_does_not_use_them_is_private_and_stored_without_them(tmp_path):
    agent = agent_with(tmp_path, "")
    assert not agent.web.is_public
    assert "web" not in agent.model_dump()


def test_an_origin_is_stored_as_a_browser_spells_it_and_makes_the_agent_public(tmp_path):
    stored = agent_with(tmp_path, "web:\n  origins: HTTPS://Shop.Example:443/").model_dump_json()
    web = Agent.model_validate_json(stored).web
    assert (web.origins, web.is_public) == (("https://shop.example",), True)


@pytest.mark.parametrize("origin", ["shop.example", "*", "https://shop.example/cart", "https://a.example; img-src *"])
def test_what_is_no_origin_is_refused_by_name(tmp_path, origin):
    with pytest.raises(InvalidInputError, match=r"`web\.origins\[1\]`.*is not an origin"):
        agent_with(tmp_path, f"web:\n  origins: ['{origin}']")
