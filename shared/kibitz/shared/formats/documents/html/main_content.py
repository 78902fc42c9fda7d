"""Takes out what a site repeats around each page: menus, sidebars, footers and cookie bars.

A name alone removes nothing, since a restaurant has a menu and a shop a page on cookies.
"""

import re
from collections.abc import Iterator
from urllib.parse import urldefrag, urlsplit

from kibitz.shared.formats.documents.html.tree import BLOCKS, CONTACT_SCHEMES, Element
from kibitz.shared.formats.html_text import HEADING_LEVELS

_WORD = re.compile(r"[A-Z]?[a-z]+")
_MENUS = {"nav", "navbar", "navigation", "menu", "sidebar", "sphinxsidebar", "breadcrumb", "breadcrumbs", "toc"}
_MENUS |= {"toctree", "contents", "pagination", "pager", "prev", "related", "share", "sharing", "social", "skip"}
_MENUS |= {"header", "footer", "aside", "edit", "tags", "navheader", "navfooter"}
_FRAME = {"footer", "sidebar", "sphinxsidebar", "navbar", "masthead", "colophon"}
_CONSENT = {"cookie", "cookies", "consent", "gdpr", "onetrust"}
_PAGE_TOOLS = re.compile(
    r"\b(?:edit ?(?:this ?)?(?:page|link|meta)|last ?updated|toc ?(?:mobile|collapsible)|skip ?(?:link|to)"
    r"|(?:article|page|md) (?:votes|feedback|subscribe|source file)"
    r"|^comments(?: area)?$|comment respond|article (?:comments|relatives))"
)
"""Among the words of a class."""
_SENTENCES = ("p", "li", "dd")
_ROLES = {"navigation", "search", "menu", "menubar", "toolbar"}
_SMALL_PRINT = re.compile(r"©|\bcopyright\b|\b(?:powered|built|made) (?:by|with)\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_DETAIL = re.compile(r"[\d@]")
_EDIT_LINK = re.compile(r"(?:edit|improve) (?:this page|on \w+)[\w ]{0,20}|editar esta página", re.IGNORECASE)
_MANY_PAGES = 3


def main_content(root: Element, link: str) -> Element:
    mains = [each for each in _mains(root) if each.characters]
    main = mains[0] if len(mains) == 1 else None
    if not _has_other_pages(root, main, link):
        # Nothing here is repeated elsewhere, and the footer may be the only place that has the opening hours.
        _Pruner(root, drops_frame=False).prune(root, is_content=False)
        return root
    contacts = _contacts(root) if link and urlsplit(link).path in ("", "/") else []
    content = main or root
    _Pruner(content, drops_frame=True).prune(content, is_content=main is not None)
    titles = [] if "h1" in content.inner_tags else [each for each in root.find("h1") if not each.linked_characters]
    return Element("div", children=[*titles[-1:], content, *contacts])


def _contacts(root: Element) -> list[Element]:
    """A footer with an address or a phone number is worth reading once, on the home page."""
    footers = (each for each in root.descendants() if each.characters * 2 < root.characters and _is_footer(each))
    footer = next((each for each in footers if _has_contact(each)), None)
    if footer is None:
        return []
    kept = Element("div", children=footer.children)
    footer.children = []
    _Pruner(root, drops_frame=False).prune(kept, is_content=False, in_footer=True)
    return [kept]


def _mains(parent: Element) -> Iterator[Element]:
    for child in parent.elements:
        if child.tag == "main" or child.get("role") == "main":
            yield next(_mains(child), child)
        elif child.tag != "nav" and not BLOCKS.isdisjoint(child.inner_tags):
            yield from _mains(child)


def _words(element: Element) -> set[str]:
    # A section's id is made from its heading, and says nothing of its role.
    is_section = element.tag == "section" or element.tag in HEADING_LEVELS or "section" in element.classes
    names = f"{element.tag} {element.get('class')} {'' if is_section else element.get('id')}"
    return {word.lower() for word in _WORD.findall(names)}


def _is_footer(element: Element) -> bool:
    return element.get("role") == "contentinfo" or "footer" in _words(element)


def _has_other_pages(root: Element, main: Element | None, link: str) -> bool:
    """Whether the menus lead to other pages, and not just to places on this one."""
    pages: set[str] = set()
    places = 0
    waiting = [(root, False)]
    while waiting and len(pages) < _MANY_PAGES:
        element, in_menu = waiting.pop()
        if element.tag == "a" and in_menu:
            page, place = element.get("href").partition("#")[::2]
            if place and page in ("", "/", urldefrag(link).url):
                places += 1
            elif page and not page.startswith((*CONTACT_SCHEMES, "javascript:")):
                pages.add(page)
        elif "a" in element.inner_tags and not (_is_footer(element) and element.characters * 2 < root.characters):
            in_menu = element is not main and (in_menu or _is_menu(element))
            waiting += [(child, in_menu) for child in element.elements]
    return len(pages) >= min(max(places, 1), _MANY_PAGES)


def _is_menu(element: Element) -> bool:
    if element.tag == "nav" or element.get("role") in _ROLES:
        return True
    return element.linked_characters * 2 > element.characters and not _MENUS.isdisjoint(_words(element))


class _Pruner:
    def __init__(self, root: Element, drops_frame: bool) -> None:
        self._prose = root.characters - root.linked_characters
        self._drops_frame = drops_frame

    def prune(self, parent: Element, is_content: bool, in_footer: bool = False) -> None:
        is_sentence = parent.tag in _SENTENCES or BLOCKS.isdisjoint(parent.inner_tags)
        if is_sentence and any(isinstance(child, str) and child.strip() for child in parent.children):
            return
        parent.children = [
            child
            for child in parent.children
            if isinstance(child, str) or not self._is_furniture(child, is_content, in_footer)
        ]
        for child in parent.elements:
            is_data = child.tag == "table" and child.inner_tags.isdisjoint(HEADING_LEVELS)
            if child.inner_tags and not is_data and child.tag not in ("nav", "pre", *HEADING_LEVELS):
                inside = is_content or child.tag in ("main", "article")
                self.prune(child, inside, in_footer or (self._is_minor(child) and _is_footer(child)))

    def _is_minor(self, element: Element) -> bool:
        return (element.characters - element.linked_characters) * 2 < self._prose

    def _is_furniture(self, element: Element, is_content: bool, in_footer: bool) -> bool:
        if element.tag == "a" and _EDIT_LINK.fullmatch(element.text()):
            return True
        if element.tag == "nav":
            return False  # It goes from any HTML, not only from a page.
        if element.tag == "button":
            return not _opens_text(element)
        if not (element.attributes or element.tag in BLOCKS) or element.get("role") in ("tablist", "tab"):
            return False
        if in_footer and BLOCKS.isdisjoint(element.inner_tags) and _is_small_print(element):
            return True
        if element.tag in ("html", "body", "main", *HEADING_LEVELS) or not self._is_minor(element):
            return False
        if any(not title.linked_characters or is_content for title in element.find("h1")):
            return False
        return self._is_named_furniture(element, is_content)

    def _is_named_furniture(self, element: Element, is_content: bool) -> bool:
        if any(_PAGE_TOOLS.search(" ".join(_WORD.findall(name)).lower()) for name in element.classes):
            return True
        # Where the frame stays, so does any text beside its links.
        if _is_menu(element) and (self._drops_frame or element.linked_characters * 10 >= element.characters * 9):
            return not any(each.get("role") == "tab" for each in element.descendants())
        words = _words(element)
        if not _CONSENT.isdisjoint(words) and not is_content:
            return not element.inner_tags.isdisjoint(("button", "a", "input")) or self._drops_frame
        is_frame = element.get("role") in ("banner", "contentinfo", "complementary") or not _FRAME.isdisjoint(words)
        return self._drops_frame and not is_content and (is_frame or element.tag == "aside")


def _opens_text(button: Element) -> bool:
    """An FAQ's question or a tab's label, unlike "Copy" or "Add to cart"."""
    is_control = "aria-controls" in button.attributes or "aria-expanded" in button.attributes
    is_named = not {"accordion", "collapsible", "question", "faq", "tab"}.isdisjoint(_words(button))
    return is_control or is_named or button.get("role") == "tab" or button.text().endswith("?")


def _has_contact(element: Element) -> bool:
    links = (each.get("href") for each in element.find("a"))
    return "address" in element.inner_tags or any(link.startswith(CONTACT_SCHEMES) for link in links)


def _is_small_print(element: Element) -> bool:
    """Unless the line has an address or a number too."""
    text = element.text()
    return element.tag in BLOCKS and bool(_SMALL_PRINT.search(text)) and not _DETAIL.search(_YEAR.sub("", text))
