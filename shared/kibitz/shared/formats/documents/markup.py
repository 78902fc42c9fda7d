"""HTML, and Markdown by way of HTML."""

from pathlib import PurePath

from kibitz.shared.formats.documents.document import Document, Outline
from kibitz.shared.formats.documents.html.inline import absolute
from kibitz.shared.formats.documents.html.main_content import main_content
from kibitz.shared.formats.documents.html.tree import parse_tree
from kibitz.shared.formats.documents.html.widgets import simplify
from kibitz.shared.formats.documents.html.writer import Writer
from kibitz.shared.formats.documents.includes import Includes
from kibitz.shared.formats.documents.markdown.render import render_markdown
from kibitz.shared.formats.documents.visibility import without_hidden


def read_html(
    text: str, stated_title: str = "", *, name: str = "The page", link: str = "", is_page: bool = True
) -> Document:
    """`link` is what relative links start from. HTML that is no page, but made from a file, has no menus to drop."""
    visible, has_hidden_text = without_hidden(text)
    root = parse_tree(name, visible)
    page_title = next((each.text() for each in root.find("title")), "")
    base = next((absolute(link, each.get("href")) for each in root.find("base")), "") or link
    content = main_content(root, link) if is_page else root
    simplify(content)
    # Several top headings are chapters, and none of them is the title.
    has_chapters = sum(each.tag == "h1" for each in content.descendants()) > 1
    outline = Outline(name, (stated_title or page_title) * has_chapters)
    Writer(name, base, outline).write(content)
    return outline.document(stated_title or page_title, has_hidden_text)


def read_markdown(text: str, *, name: str = "The page", link: str = "", includes: Includes | None = None) -> Document:
    markup, title = render_markdown(name, text, includes or Includes())
    return read_html(markup, title, name=name, link=_as_file(name, link), is_page=False)


def _as_file(name: str, link: str) -> str:
    """A link in Markdown starts from its file, though `a.md` may be served as `a/`, and `a/index.md` as `a`."""
    stem, last = PurePath(name).stem.lower(), link.rpartition("/")[2].lower()
    if stem in ("index", "readme"):
        return f"{link}/" if last and not last.startswith(stem) else link
    return link.removesuffix("/") if link.count("/") > 3 else link
