"""Which files of a folder are read, how often, and what they link to."""

import os

import pytest

from kibitz.shared.authoring.knowledge import folder
from kibitz.shared.authoring.knowledge.page_addresses import front_matter, page_path
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.documents import pdf
from tests.support.sites import write_files


@pytest.fixture
def write(tmp_path):
    return lambda files: write_files(tmp_path / "docs", files)


@pytest.fixture
def parsed(monkeypatch):
    sources, read = [], folder.read_sections

    def noting(name, content, source, **options):
        sources.append(source)
        return read(name, content, source, **options)

    monkeypatch.setattr(folder, "read_sections", noting)
    return sources


def titled(*names):
    return {name: f"# {name}\n\nText." for name in names}


def test_what_tools_make_is_skipped_and_only_other_documents_are_warned_of(write, sync):
    made = ["node_modules/x/README.md", "_build/a.md", "app/dist/a.md", "env/a.md"]
    others = ["app/package.json", "env/pyvenv.cfg", "a.png", "b.SVG", "c.mp4", "theme.css", "x.key", "y.key"]
    write(titled("build/linux.md", *made) | dict.fromkeys(others, ""))
    assert sync("docs") == {"build/linux.md"}
    assert sync.told.endswith("left out: 2 .key files, package.json.")


@pytest.mark.parametrize(
    ("keys", "titles"),
    [
        ({"exclude": "blog/"}, {"a.md", "use/b.md"}),
        ({"include": "use"}, {"use/b.md"}),
        ({"include": "**/*.md", "exclude": ["./use/**", "c*"]}, {"a.md"}),
        ({"max_pages": 1}, {"a.md"}),
    ],
)
def test_keys_choose_files(write, sync, keys, titles):
    write(titled("a.md", "use/b.md", "blog/c.md"))
    assert sync({"folder": "docs", **keys}) == titles


def test_only_a_changed_file_is_parsed_again(write, sync, parsed):
    write(titled("a.md", "b.md", "c.md"))
    sync("docs")
    write({"a.md": "# New\n\nText.", "c.md": None} | titled("b.md"))
    assert (sync(), parsed[3:]) == ({"New", "b.md"}, ["a.md"])


def test_a_fragment_is_part_of_its_page_and_changes_it(write, sync, parsed):
    write({"a.mdx": "import Ports from './_ports.md';\n\n# A\n\n<Ports />"} | titled("b.md"))
    sync("docs")
    for port in ("8096", "8920"):
        write({"_ports.md": f"Open port {port}."})
        assert (sync(), sync.told) == ({"A", "b.md"}, "")
        assert port in sync.bundle.sections[0].text
    assert parsed.count("b.md") == 1


@pytest.mark.parametrize("content", [pdf(["Cut."])[:-99], b"0" * 5001], ids=["damaged", "huge"])
def test_a_bad_file_is_named_and_its_last_good_copy_stays(write, sync, monkeypatch, content):
    monkeypatch.setattr(folder, "MAX_BYTES", 5000)
    write({"guide.pdf": pdf(["Oil the hinge."])} | titled("a.md"))
    sync("docs")
    write({"guide.pdf": content, "new.pdf": content})
    for _ in range(2):
        sync()
        assert [section.text for section in sync.bundle.sections] == ["Text.", "Oil the hinge."]
        assert ["last good copy stays" in line for line in sync.bundle.warnings] == [True, False]
        assert "docs/new.pdf: " in sync.told


def test_a_name_that_is_not_text_and_a_dead_link_are_named(write, sync, tmp_path):
    write(titled("a.md") | {os.fsdecode(b"caf\xe9.md"): "Text."})
    (tmp_path / "docs/dead.md").symlink_to("nowhere")
    assert sync("docs") == {"a.md"}
    assert ("not UTF-8" in sync.told, "dead.md: no such file" in sync.told) == (True, True)


def test_a_link_is_followed_only_to_a_document(write, sync, tmp_path):
    write(titled("../CHANGES.md", "../id_rsa"))
    (tmp_path / "docs/changes.md").symlink_to("../CHANGES.md")
    (tmp_path / "docs/notes.md").symlink_to("../id_rsa")
    assert sync("docs") == {"../CHANGES.md"}
    assert "notes.md: it is a link to a file that is not a document" in sync.told


@pytest.mark.parametrize("mark", ["draft: true", "published: false"])
def test_a_draft_is_left_out_and_named(write, sync, mark):
    write(titled("a.md", "b.md"))
    assert sync("docs") == {"a.md", "b.md"}
    write({"a.md": "---\ndraft: false\n---\n# a.md\n\nText.", "b.md": f"---\n{mark}\n---\n# b.md\n\nText."})
    assert sync() == {"a.md"}
    assert "b.md: it is marked as a draft" in sync.told


@pytest.mark.parametrize(
    ("file", "stated", "generator", "path"),
    [
        ("use/play.md", "", "", "use/play"),
        ("use/README.md", "", "", "use/"),
        ("index.md", "slug: other", "mkdocs", ""),
        ("01-use/02-play.md", "", "", "01-use/02-play"),
        ("01-use/02-play.mdx", "", "docusaurus", "use/play"),
        ("notes/7.0-upgrade.md", "", "docusaurus", "notes/7.0-upgrade"),
        ("use/use.md", "", "docusaurus", "use/"),
        ("use/play.md", "id: listen", "docusaurus", "use/listen"),
        ("use/play.md", "slug: '/listen' # short", "docusaurus", "listen"),
        ("1-use/play.md", "slug: listen", "docusaurus", "use/listen"),
        ("use/play.rst", "", "", "use/play.html"),
        ("use/play.md", "", "mdbook", "use/play.html"),
        ("use/play.html", "", "", "use/play.html"),
        ("use/index.html", "", "", "use/"),
        ("use/guide.pdf", "", "mkdocs", "use/guide.pdf"),
    ],
)
def test_a_file_maps_to_its_page(file, stated, generator, path):
    assert page_path(file, front_matter(file, f"\ufeff---\r\n{stated}\r\n---\r\nText.".encode()), generator) == path


def test_citations_and_links_between_files_lead_to_pages(write, sync):
    install = "---\nsidebar_position: 1\n---\n# Install\n\n## On a Pi\n\nThen [play](../2-use/my%20music.md#shuffle)."
    write({"1-start/install.md": install} | titled("2-use/my music.md"))
    sync({"folder": "docs", "base_url": "https://fern.example/docs/"})
    section = sync.bundle.sections[0]
    assert section.link == "https://fern.example/docs/start/install#on-a-pi"
    assert section.text == "Then [play](https://fern.example/docs/use/my%20music#shuffle)."


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"site": "a.example", "folder": "docs"}, "one of the keys"),
        ({"sight": "a.example"}, "Did you mean “site”"),
        ({"site": "ftp://a.example"}, "expected an address"),
        ({"site": "a.example", "branch": "main"}, "go with `git`"),
        ({"folder": "docs", "exclude": "https://a.example/blog"}, "a pattern is a path"),
        ({"folder": "desk.json"}, "is not a folder"),
        ("http://[", "documents"),
    ],
)
def test_a_wrong_entry_is_explained(sync, entry, cause):
    with pytest.raises(InvalidInputError, match=cause):
        sync(entry)


def test_one_source_needs_no_list(write, load_yaml):
    write(titled("a.md", "b.md"))
    bundle = load_yaml("knowledge: {folder: docs, exclude: b.md, refresh_seconds: 60}")
    assert ([section.source for section in bundle.sections], bundle.warnings) == (["a.md"], [])
