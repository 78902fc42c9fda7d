"""Takes out of HTML what no reader can see. What a reader can open, such as a tab or an FAQ's answer, stays."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from html.parser import HTMLParser

from kibitz.shared.formats.documents.stylesheet import INHERITED, MAY_HIDE, Style, Stylesheet, read_style, removes
from kibitz.shared.formats.html_text import NOT_CONTENT

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_CODE = ("script", "style")
_PARAGRAPH_ENDERS = "p div ul ol dl table h1 h2 h3 h4 h5 h6 section article aside header footer blockquote pre hr"
# The open elements that a start tag ends.
_ENDS = {
    **{tag: {"p"} for tag in _PARAGRAPH_ENDERS.split()},
    "li": {"p", "li"},
    **{tag: {"p", "dt", "dd"} for tag in ("dt", "dd")},
    **{tag: {"p", "td", "th"} for tag in ("td", "th")},
    "tr": {"p", "td", "th", "tr"},
    **{tag: {"p", "td", "th", "tr", "thead", "tbody"} for tag in ("tbody", "tfoot")},
}
# The usual frameworks hide by these classes, in files that are not fetched. A second class may undo it on wide screens.
_HIDING_CLASSES = {"hidden", "hide", "d-none", "is-hidden"}
_SHOWING_CLASS = re.compile(r"(?:d-\w+-|:)(?:block|flex|grid|inline|table)")
_PANEL_CLASS = re.compile(r"accordion|collaps|answer|respuesta|\btabs?(?:\b|_|pan|content)|slide|carousel", re.I)
_CONTROL_CLASS = re.compile(r"accordion|collaps|toggle|question|pregunta", re.IGNORECASE)
_POINTERS = {"aria-controls", "popovertarget", "href", "data-target", "data-bs-target", "data-tab", "onclick"}
_WORD = re.compile(r"[\w-]+")
_ID_IN_SCRIPT = re.compile(r"""[(,]\s?["']#?([\w:-]{1,100})["'](?=\s?\))""")
_QUESTION_TAGS = ("button", "label", "dt", "h2", "h3", "h4", "h5", "h6")


@dataclass(slots=True)
class _Tag:
    name: str
    attributes: dict[str, str] | None
    """None for an end tag."""
    source: str


@dataclass(slots=True)
class _Element:
    names: list[str]
    is_removed: bool
    inherited: Style
    is_control: bool
    is_content: bool


def without_hidden(page: str) -> tuple[str, bool]:
    """The page, and whether any words were taken out of it."""
    if not MAY_HIDE.search(page):
        return page, False
    tokens = _Tokens()
    # The parser fails on `<![`, which is a comment. The line break releases text that ends like an entity. It is not
    # closed, because before Python 3.13 that takes quadratic time over a tag or comment that never ends.
    tokens.feed(page.replace("<![", "<! [") + "\n")
    visibility = _VisibilityFilter(Stylesheet("".join(tokens.css)), tokens.targets)
    seen = [visibility.text(token) if isinstance(token, str) else visibility.tag(token) for token in tokens.all]
    return ("".join(seen), True) if visibility.has_hidden_text else (page, False)


class _Tokens(HTMLParser):
    """The page's tags and text, read first because a style or a button may come after what it applies to.

    lxml would not do here: unlike a browser, it ends `<b hidden>` at a `<p>` inside, which would show the text.
    """

    def __init__(self) -> None:
        super().__init__()
        self.all: list[_Tag | str] = []
        self.css: list[str] = []
        self.targets: set[str] = set()
        """The ids that a link, a button or a script points at."""
        self._code = ""
        self._in_noscript = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in reversed(attrs)}
        for name in _POINTERS.intersection(attributes):
            if (value := attributes[name]) and (name != "href" or value.startswith("#")):
                self.targets.update(_WORD.findall(value))
        self._in_noscript |= tag == "noscript"
        self._code = tag if tag in _CODE else ""
        if tag == "style" and (self._in_noscript or attributes.get("media") == "print"):
            self._code = "unused style"
        self.all.append(_Tag(tag, attributes, self.get_starttag_text() or ""))

    def handle_endtag(self, tag: str) -> None:
        self._code = ""
        self._in_noscript &= tag != "noscript"
        self.all.append(_Tag(tag, None, f"</{tag}>"))

    def handle_data(self, data: str) -> None:
        if self._code == "style":
            self.css.append(data)
        elif self._code == "script":
            self.targets.update(_ID_IN_SCRIPT.findall(data))
        elif not self._code:
            self.all.append(data)


def _read_classes(tag: str, classes: str) -> tuple[list[str], bool, bool]:
    """Their names in a selector, whether they hide the element, and whether they make it a control."""
    names = dict.fromkeys(classes.split())
    is_hidden = not (_HIDING_CLASSES.isdisjoint(names) or _SHOWING_CLASS.search(classes))
    # An accordion's container has the same words in its class as its buttons.
    is_control = bool(_CONTROL_CLASS.search(classes)) and (tag != "div" or "question" in classes)
    return [f".{name}" for name in names], is_hidden, is_control


class _VisibilityFilter:
    """Gives back each token, or nothing for hidden text. Tags always stay, so that a table keeps its shape."""

    def __init__(self, stylesheet: Stylesheet, targets: set[str]) -> None:
        self.has_hidden_text = False
        self._stylesheet = stylesheet
        self._targets = targets
        self._open = [_Element([""], is_removed=False, inherited={}, is_control=False, is_content=True)]
        self._around = defaultdict[str, int](int)
        self._follows_control = False
        # A page repeats a few classes and styles thousands of times.
        self._read_classes, self._read_style = cache(_read_classes), cache(read_style)

    def text(self, text: str) -> str:
        element = self._open[-1]
        if not text.strip():
            return text
        if element.is_removed or any(element.inherited.values()):
            self.has_hidden_text |= element.is_content
            return ""
        is_question = text.rstrip().endswith("?") and any(map(self._around.get, _QUESTION_TAGS))
        self._follows_control = element.is_control or is_question or (self._follows_control and len(text.strip()) < 2)
        return html.escape(text, quote=False)

    def tag(self, tag: _Tag) -> str:
        if tag.attributes is None:
            while self._around[tag.name] and self._close() != tag.name:
                pass
            return tag.source
        while self._open[-1].names[0] in _ENDS.get(tag.name, ()):
            self._close()
        # These are read as a link's address, a picture's text and the name of an icon in a table.
        texts = ("href", "alt", "aria-label", "title") if self._around["td"] else ("href", "alt")
        has_text = any(map(tag.attributes.get, texts))
        if tag.name in _VOID and not (has_text and tag.name == "img"):
            return tag.source
        element = self._element(tag.name, tag.attributes)
        if tag.name not in _VOID:
            self._open.append(element)
            for name in element.names:
                self._around[name] += 1
        if has_text and (element.is_removed or element.inherited.get("visibility")):
            self.has_hidden_text |= element.is_content
            return f"<{tag.name}>"
        return tag.source

    def _close(self) -> str:
        names = self._open.pop().names
        for name in names:
            self._around[name] -= 1
        return names[0]

    def _element(self, tag: str, attributes: dict[str, str]) -> _Element:
        parent, classes = self._open[-1], attributes.get("class", "")
        class_names, is_hidden, is_named_control = self._read_classes(tag, classes)
        names = [tag, *class_names, f"#{attributes.get('id', '')}"]
        style: Style = {"display": True} if is_hidden or "hidden" in attributes else {}
        style |= self._stylesheet.style(names, self._around)
        if "style" in attributes:
            style |= self._read_style(attributes["style"])
        # Site builders fade in whole sections, by a script that finds them by a data attribute.
        if style.get("opacity") and any(name.startswith("data-") for name in attributes):
            style["opacity"] = False
        if any(style.values()) and self._can_be_opened(tag, attributes):
            style, self._follows_control = {}, False
        is_control = "aria-expanded" in attributes or "onclick" in attributes or is_named_control
        return _Element(
            names,
            is_removed=parent.is_removed or bool(style and removes(style)),
            inherited=(parent.inherited | {name: style[name] for name in INHERITED if name in style})
            if style
            else parent.inherited,
            is_control=is_control or (parent.is_control and tag not in _ENDS),
            is_content=parent.is_content and tag not in NOT_CONTENT,
        )

    def _can_be_opened(self, tag: str, attributes: dict[str, str]) -> bool:
        return (
            tag in ("html", "body")  # Until a script has loaded.
            or (self._open[-1].names[0] == "details" and "hidden" not in attributes)
            or attributes.get("hidden") == "until-found"
            or attributes.get("id") in self._targets
            or attributes.get("role") in ("tabpanel", "dialog")
            or "aria-labelledby" in attributes
            or "x-show" in attributes
            or bool(_PANEL_CLASS.search(attributes.get("class", "")))
            or (self._follows_control and not self._around["button"])
        )
