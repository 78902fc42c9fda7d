"""Turns what themes build from classes into plain elements: tabs, callouts and highlighted code.

A tab becomes a `<details>` with its label as the summary, and a callout a `<blockquote>`.
"""

import re
from itertools import pairwise

from kibitz.shared.formats.documents.html.tree import Element

_STRUCK = {"del", "s", "strike"}
_STRUCK_STYLE = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,40}line-through", re.IGNORECASE)
_DECORATION = re.compile(
    r"line-?nos?(?:div)?$|(?:code)?line-?numbers?(?:-rows|-wrapper|_\w+)$|line-?number$|lnt?$|(?:\w+-)?gutter$|hljs-ln-n"
    r"|headerlink$|hash-link$|header-anchor$|anchorjs-link$|viewcode-link$|material-(?:icons|symbols)|line-through$"
    r"|copy(?:-?(?:btn|button|code))|(?:md-)?clipboard$|footnote-backref$",
    re.IGNORECASE,
)
_CALLOUT = re.compile(r"(?:theme-)?admonition$|(?:markdown-|gh-)?alert$|callout$|custom-block$|hint$|starlight-aside$")
_CALLOUT_TITLE = re.compile(r"(?:admonition|alert|callout|custom-block|aside)[-_]*(?:title|heading)", re.IGNORECASE)
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#.-]{1,30})")
_NO_LANGUAGE = {"default", "none", "text", "plaintext", "plain", "txt"}
_TAB_LISTS = {"tabbed-labels", "tabs", "nav-tabs"}
_TAB_PANELS = {"tabbed-block", "tab-pane"}
_TAB_LABELS = {"sd-tab-label", "tab-label"}


def simplify(parent: Element, language: str = "") -> None:
    """`language` is the one that an element around names for its code."""
    parent.children = [child for child in parent.children if isinstance(child, str) or not _is_decoration(child)]
    elements = parent.elements
    if "label" in parent.inner_tags or any(child.get("role") == "tablist" for child in _near(elements)):
        _label_tabs(parent)
    for child in elements:
        classes = child.classes
        own = _language(child) if "pre" in child.inner_tags or child.tag == "pre" else ""
        if child.tag == "pre":
            inner = next(filter(None, map(_language, child.find("code"))), "")
            child.attributes["language"] = "" if (found := inner or own or language) in _NO_LANGUAGE else found
        elif child.tag in ("div", "aside", "section") and any(map(_CALLOUT.match, classes)):
            child.tag = "blockquote"
        elif child.tag == "span" and classes[:2] == ["docutils", "literal"]:
            child.tag = "code"
        elif classes and _CALLOUT_TITLE.match(classes[0]):
            title = child.text()
            child.tag, child.children = "p", [Element("b", children=[title[:1].upper() + title[1:]])]
        if own:
            # The language's name, shown in a corner of the code.
            child.children = [each for each in child.children if isinstance(each, str) or each.classes != ["lang"]]
        if child.children:
            simplify(child, own or language)


def _near(elements: list[Element]) -> list[Element]:
    """A list of tabs may have a wrapper of its own."""
    return [*elements, *(inner[0] for each in elements if len(inner := each.elements) == 1)]


def _is_decoration(element: Element) -> bool:
    if element.tag in _STRUCK:
        return True
    if not element.attributes:
        return False
    if (
        element.tag == "a"
        and element.characters <= 1
        and "#" in element.get("href")
        and "img" not in element.inner_tags
    ):
        return not element.text().isalnum()  # A permalink's sign.
    if _STRUCK_STYLE.search(element.get("style")):
        return True
    is_marked = any(map(_DECORATION.match, element.classes))
    # Some themes put the permalink around the heading's text, and name a listing for the numbers that it has.
    is_content = element.tag == "pre" or "pre" in element.inner_tags or element.tag == "a"
    return is_marked and not (is_content and any(map(str.isalpha, element.text().lstrip("Copy"))))


def _language(element: Element) -> str:
    stated = element.get("data-language") or element.get("data-lang")
    found = _LANGUAGE.search(f"lang-{stated}" if stated else element.get("class"))
    return found[1].lower() if found else ""


def _label_tabs(parent: Element) -> None:
    elements = parent.elements
    for label, panel in pairwise(elements):
        if label.tag == "label" and not _TAB_LABELS.isdisjoint(label.classes):
            _make_tab(label, panel)
    tab_list = next(filter(_is_tab_list, _near(elements)), None)
    if tab_list is None:
        return
    labels = [each for each in tab_list.descendants() if each.get("role") == "tab" or each.tag == "label"]
    panels = _panels(parent) or next((each.elements for each in elements if "blocks" in each.classes), [])
    if labels and len(panels) >= len(labels):
        for label, panel in zip(labels, panels, strict=False):
            _make_tab(label, panel)
        tab_list.children = []


def _is_tab_list(element: Element) -> bool:
    is_named = not _TAB_LISTS.isdisjoint(element.classes) and "pre" not in element.inner_tags
    return bool(element.children) and (element.get("role") == "tablist" or (is_named and "label" in element.inner_tags))


def _panels(parent: Element) -> list[Element]:
    panels = []
    for child in parent.elements:
        is_panel = child.get("role") == "tabpanel" or not _TAB_PANELS.isdisjoint(child.classes)
        panels += [child] if is_panel else _panels(child)
    return panels


def _make_tab(label: Element, panel: Element) -> None:
    content = Element(panel.tag, panel.attributes, panel.children, set(panel.inner_tags), panel.characters)
    content.attributes.pop("role", None)
    panel.tag, panel.attributes = "details", {}
    panel.children = [Element("summary", children=[label.text()]), content]
    label.children = []
