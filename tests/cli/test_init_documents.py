"""`kibitz init` with a site, a repository, a folder or a document."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from kibitz.cli.init_documents import entry_for, find_documents, name_for
from kibitz.cli.main import app
from kibitz.shared.authoring.load import load_agent
from tests.support.sites import Site, commit, write_files

MANUAL = {
    "index.md": "# Welcome\n\nFernWood plays the music that is on your disk.",
    "faq.md": "# Questions\n\n## How do I reset my password?\n\nRun `fernwood reset`.",
}


def init(*arguments):
    return CliRunner().invoke(app, ["init", *arguments])


def test_a_site_gives_a_help_desk_and_is_read_once():
    write_files("manual", MANUAL)
    with Site.of_markdown("manual") as site:
        output = init(f"{site.url}/docs/faq").output
        assert site.sent.count("/docs/") == 1
        bundle = load_agent(Path("help.yaml"))
    assert f"2 sections of 2 documents in {site.url}/docs/: faq" in output
    assert (bundle.agent.title, bundle.agent.samples) == ("Fernwood", ("How do I reset my password?",))
    assert f"{site.url}/docs/faq#how-do-i-reset-my-password" in [section.link for section in bundle.sections]


@pytest.mark.parametrize(
    "title",
    [
        "Install | Guides | Fernwood",
        "Install - Fernwood",
        "Welcome — Fernwood - Music Server 1.2.4 documentation",
        "Fernwood: the music server that stays at home",
    ],
)
def test_the_title_is_the_name_of_the_site(title):
    with Site({"/": f"<!doctype html><title>{title}</title><h1>Start</h1><p>Text."}) as site:
        init(site.url)
    assert 'title: "Fernwood"' in Path("help.yaml").read_text()


@pytest.mark.parametrize("kind", ["docs", "project", "repository"])
def test_a_folder_or_a_repository_is_named_after_its_project(kind):
    url = commit("fernwood", {"README.md": "# Hacking\n\nNo.", **{f"docs/{name}": MANUAL[name] for name in MANUAL}})
    Path("agents").mkdir()
    reference = {"docs": "fernwood/docs", "project": "fernwood", "repository": url}[kind]
    assert init(reference, "-o", "agents", "--base-url", "fernwood.example/help/").exit_code == 0
    bundle = load_agent(Path("agents/fernwood.yaml"))
    assert (bundle.agent.title, bundle.warnings) == ("FernWood", [])
    links = {section.link.partition("#")[0] for section in bundle.sections}
    assert links == {"https://fernwood.example/help/", "https://fernwood.example/help/faq"}


@pytest.mark.parametrize(("name", "title"), [("Normas.md", "Reglas de la casa"), ("Normas.txt", "Normas")])
def test_one_document_gives_a_help_desk_in_its_language(name, title):
    heading = "# Reglas de la casa\n\n" * name.endswith(".md")
    Path(name).write_text(f"{heading}No se puede fumar en la casa, y los perros se quedan en el patio.", "utf-8")
    assert init(name).exit_code == 0
    agent = load_agent(Path("normas.yaml")).agent
    assert (agent.title, agent.language, agent.catalog) == (title, "es", None)


def test_a_table_that_is_saved_as_text_is_still_a_catalog():
    Path("items.txt").write_text("name,price\nTea,3\nMug,4\n")
    init("items.txt")
    assert len(load_agent(Path("items.yaml")).items) == 2


@pytest.mark.parametrize(
    ("files", "cause"), [({"a.png": ""}, "no documents"), ({"a.pdf": "%PDF-1."}, "manual/a.pdf: ")]
)
def test_a_source_with_nothing_to_read_leaves_no_manifest(files, cause):
    write_files("manual", files)
    result = init("manual")
    assert (result.exit_code, cause in result.output, list(Path().glob("*.yaml"))) == (1, True, [])


@pytest.mark.parametrize(
    ("reference", "keys"),
    [
        ("https://github.com/team/fern", {"git": "https://github.com/team/fern"}),
        (
            "https://gitlab.com/team/sub/fern/-/tree/v2/docs/user",
            {"git": "https://gitlab.com/team/sub/fern", "branch": "v2", "path": "docs/user"},
        ),
        ("git@git.example:team/fern.git", {"git": "git@git.example:team/fern.git"}),
        ("https://docs.fern.example/llms.txt", {"site": "https://docs.fern.example/"}),
        ("https://team.github.io/fern/sitemap.xml", {"site": "https://team.github.io/fern/"}),
        ("https://files.example/Fern.pdf?v=2", {"document": "https://files.example/Fern.pdf?v=2"}),
    ],
)
def test_an_address_says_what_it_is_and_what_to_call_the_agent(reference, keys):
    assert (find_documents(reference), name_for(entry_for(keys))) == (keys, "fern")
