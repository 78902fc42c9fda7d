"""Turns what themes build from classes into plain elements: tabs, callouts and highlighted code.

A tab becomes a `<details>` with its label as the summary, and a callout a `<blockquote>`.
"""

import re
from itertools import pairwise

from kibitz.shared.formats.documents.html.tree import Element

_STRUCK = {"del", "s", "strike"}
_STRUCK_STYLE = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,40}line-through", re.IGNORECASE)
_LINE_NUMBERS = re.compile(r"line-?n(?:o|umber)|gutter|\blnt?\b", re.IGNORECASE)
_ICON = re.compile(r"material-(?:icons|symbols)|copy-?(?:btn|button)|viewcode-link|footnote-backref", re.IGNORECASE)
_UNSEEN = {"sr-only", "visually-hidden", "screen-reader-text"}
_SHORT_LABEL = 40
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
            child.children = [each for each in child.children if isinstance(each, str) or each.tag != "button"]
            inner = next(filter(None, map(_language, child.find("code"))), "")
            child.attributes["language"] = "" if (found := inner or own or language) in _NO_LANGUAGE else found
        elif child.tag in ("div", "aside", "section") and any(map(_CALLOUT.match, classes)):
            child.tag = "blockquote"
        elif child.tag == "a" and _is_permalink(child):
            child.children = []  # It stays, since it may have the anchor.
        elif child.tag == "span" and classes[:2] == ["docutils", "literal"]:
            child.tag = "code"
        elif classes and child.characters < 4 * _SHORT_LABEL and _CALLOUT_TITLE.search(classes[0]):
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
    if element.tag in _STRUCK or (element.tag == "nav" and _is_menu(element)):
        return True
    if not element.attributes:
        return False
    if _STRUCK_STYLE.search(element.get("style")) or "line-through" in element.classes:
        return True
    if element.characters < _SHORT_LABEL and _ICON.search(element.get("class")):
        return True
    # A listing may be named for the numbers that it has, and hold nothing but numbers itself.
    is_named = element.tag not in ("pre", "code") and _LINE_NUMBERS.search(element.get("class"))
    return bool(is_named) and element.text().replace(" ", "").isdecimal()


def _is_menu(nav: Element) -> bool:
    return nav.get("role") != "tablist" and "main" not in nav.inner_tags


def _is_permalink(link: Element) -> bool:
    if "#" not in link.get("href") or "img" in link.inner_tags:
        return False
    seen = [each for each in link.children if isinstance(each, str) or _UNSEEN.isdisjoint(each.classes)]
    sign = Element("a", children=seen).text()
    return len(sign) <= 1 and not sign.isalnum()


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
