import pytest

from kibitz.shared.formats.documents.includes import Includes
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.platform.errors import InvalidInputError

WAYS = [
    (".mdx", "import Part from '{}';\n\n<Part />"),
    (".md", '--8<-- "{}"'),
    (".md", "<!--@include: {}-->"),
    (".md", "```{{include}} {}\n```"),
    (".rst", ".. include:: {}"),
]


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name, text in files.items():
            (path := tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        page = tmp_path / "docs" / next(iter(files))
        includes = Includes(tmp_path / "docs", page)
        sections, warnings = read_sections(page.name, page.read_bytes(), page.name, includes=includes)
        return "\n\n".join(each.text for each in sections), sorted(each.stem for each in includes.fragments), warnings

    return read


@pytest.mark.parametrize(("suffix", "way"), WAYS)
def test_fragments_are_part_of_their_page_and_a_loop_ends(read, suffix, way):
    files = {
        f"a{suffix}": f"One.\n\n{way.format(f'parts/b{suffix}')}\n\nFour.",
        f"parts/b{suffix}": f"Two.\n\n{way.format(f'c{suffix}')}",
        f"parts/c{suffix}": f"Three.\n\n{way.format(f'../a{suffix}')}\n\n{way.format(f'b{suffix}')}",
    }
    assert read(files) == ("One.\n\nTwo.\n\nThree.\n\nFour.", ["b", "c"], [])


@pytest.mark.parametrize(("suffix", "way"), WAYS)
@pytest.mark.parametrize("reference", ["../out.md", "{}/out.md", "link.md", "gone.md"])
def test_nothing_comes_from_outside_the_folder(read, tmp_path, suffix, way, reference):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/link.md").symlink_to(tmp_path / "out.md")
    reference = reference.format(tmp_path)
    text, _, (warning,) = read({f"a{suffix}": f"One.\n\n{way.format(reference)}", "../out.md": "s3cret"})
    assert text == "One."
    assert reference in warning


def test_a_hidden_file_is_read_only_if_it_is_a_page(read):
    files = {"a.md": '--8<-- ".env"\n\n--8<-- "docs/.parts/b.md"', ".env": "s3cret", ".parts/b.md": "Two."}
    assert read(files)[0] == "Two."


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("a.md", '```ini\n--8<-- "b.ini:main"\n```'),
        ("a.md", '```ini\n--8<-- "b.ini:3:4"\n```'),
        ("a.rst", ".. literalinclude:: b.ini\n   :language: ini\n   :lines: 3-4"),
    ],
)
def test_a_part_of_a_file_is_shown_as_code(read, name, page):
    settings = "x\n; --8<-- [start:main]\na = 1\n  b\n; --8<-- [end:main]\ny\n"
    assert read({name: page, "b.ini": settings}) == ("```ini\na = 1\n  b\n```", [], [])


def test_includes_that_multiply_are_refused(read):
    files = {f"{at}.md": f'--8<-- "{at + 1}.md"\n' * 10 for at in range(6)}
    with pytest.raises(InvalidInputError, match="includes more than 1,000 files"):
        read(files)
