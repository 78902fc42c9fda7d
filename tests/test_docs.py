"""The manual names what the product has, and its links lead somewhere."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
import typer.main

from kibitz.cli.main import app
from kibitz.gateway.discord.settings import DiscordSettings
from kibitz.shared.platform.settings import Settings

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
SCHEMA = json.loads((DOCS / "manifest.schema.json").read_text("utf-8"))
FIELDS = {
    field.validation_alias or f"{settings.model_config['env_prefix']}{name.upper()}": field
    for settings in (Settings, DiscordSettings)
    for name, field in settings.model_fields.items()
}
READ_BY_BENCHMARKS = {"KIBITZ_EVAL_DATA", "KIBITZ_EVAL_PROBLEMS"}


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def rows_of(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("|")]


def code_in(text):
    return re.findall(r"`([^`]+)`", text)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.fixture(scope="module")
def settings_rows():
    return rows_of(prose_of(DOCS / "settings.md"))


def test_every_setting_has_one_row_and_no_row_is_left_over(settings_rows):
    names = [name for row in settings_rows for name in code_in(row[0])]
    ours = Counter(name for name in names if name.startswith(("KIBITZ_", "OPENAI_", "DISCORD_")))

    assert ours == Counter([*FIELDS, *READ_BY_BENCHMARKS])


def test_the_defaults_are_the_code_s(settings_rows):
    documented = {row[0].strip("`"): row[1].strip("`") for row in settings_rows}
    defaults = {
        name: str(field.default).lower()
        for name, field in FIELDS.items()
        if isinstance(field.default, str | int | float | Path)
    }

    assert {name: documented[name] for name in defaults} == defaults


@pytest.mark.parametrize("command", typer.main.get_command(app).commands.values(), ids=lambda command: command.name)
def test_every_command_has_one_row_with_its_options(settings_rows, command):
    (row,) = [" ".join(row) for row in settings_rows if re.match(rf"`kibitz {command.name}\b", row[0])]
    options = {name for parameter in command.params for name in parameter.opts if name.startswith("--")}

    assert set(re.findall(r"--[a-z-]+", row)) == options


def test_every_top_level_manifest_key_has_one_row():
    section = prose_of(DOCS / "manifest.md").partition("## Top-level keys")[2].partition("\n#")[0]

    assert Counter(key for row in rows_of(section) for key in code_in(row[0])) == Counter([*SCHEMA["properties"]])


def test_every_nested_manifest_key_is_named():
    keys = {key for section in SCHEMA["$defs"].values() for key in section.get("properties", ())}

    assert keys - set(code_in(prose_of(DOCS / "manifest.md"))) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]+`", "", prose_of(page)))

    assert [link for link in links if not resolves(link, page)] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", prose_of(ROOT / "README.md")))

    assert {page.name for page in DOCS.glob("*.md")} == linked
