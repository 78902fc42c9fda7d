from pathlib import Path

import pytest

from kibitz.shared.authoring.load import load_agent
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.documents import pdf


def test_a_folder_gives_its_documents_and_is_watched(load_yaml, tmp_path):
    docs = tmp_path / "docs"
    (docs / "more").mkdir(parents=True)
    files = {"a.md": b"One.", "more/b.txt": b"Two.", ".c.md": b"No.", "~$d.docx": b"", "e.key": b"", "f.pdf": pdf([])}
    for name, content in files.items():
        (docs / name).write_bytes(content)
    bundle = load_yaml("knowledge: [docs, docs/a.md]")
    assert [(passage.source, passage.text) for passage in bundle.sections] == [("a.md", "One."), ("more/b.txt", "Two.")]
    assert {docs, docs / "more", docs / "a.md"} <= set(bundle.files)
    assert "left out: e.key" in bundle.warnings[0]
    assert "f.pdf: it has no text" in bundle.warnings[1]

    (docs / "f.pdf").write_bytes(pdf(["Three."])[:-99])
    assert "cut short" in load_yaml("knowledge: docs").unread[0].cause
    with pytest.raises(InvalidInputError, match="cut short"):
        load_yaml("knowledge: docs/f.pdf")


def test_the_brand_manager_is_a_plain_agent():
    bundle = load_agent(Path(__file__).parents[4] / "examples" / "brand_manager.yaml")
    assert (bundle.agent.catalog, bundle.agent.knowledge, bundle.warnings) == (None, None, [])
    assert bundle.agent.prompt.count("\n") == 1
