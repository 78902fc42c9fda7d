from pathlib import Path

import pytest
from typer.testing import CliRunner

from kibitz.cli.main import app


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "GOOGLE_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    Path("items.csv").write_text("name,price,stock\nTea,$3,1\nMug,$4,0\n")
    Path("shop.yaml").write_text("catalog: {items: items.csv, geocoder: google}")


def test_it_summarises_and_only_warns_of_a_missing_model_or_secret():
    result = CliRunner().invoke(app, ["check", "shop.yaml"])
    assert result.exit_code == 0
    assert "items: 2, of which 1 out of stock" in result.output
    assert "warning: no model is connected" in result.output
    assert "warning: GOOGLE_API_KEY is not set" in result.output


def test_it_reports_every_agent_and_fails_if_one_does():
    Path("bad.csv").write_text("id,name\n1,Tea\n1,Mug\n")
    Path("bad.yaml").write_text("catalog: bad.csv")
    result = CliRunner().invoke(app, ["check", "shopp.yaml", "."])
    assert result.exit_code == 1
    assert "shopp.yaml: there is no such file or folder. Did you mean “shop.yaml”?" in result.output
    assert "bad.csv, row 3: the id “1” is already used by row 2" in result.output
    assert "agent: shop (catalog, en)" in result.output
    assert result.output.endswith("Agents that load: 1. Errors: 2.\n")


def test_it_lists_tools_and_warns_of_their_missing_secrets():
    Path("desk.yaml").write_text(
        "functions: [{name: ask}]\nactions: {ask: {url: 'http://127.0.0.1', appkey: DESK_KEY}}"
    )
    result = CliRunner().invoke(app, ["check", "desk.yaml"])
    assert result.exit_code == 0
    assert "tools: ask" in result.output
    assert "warning: DESK_KEY is not set" in result.output
