"""MDX: imports, exports and components go, and the text within components stays. No script is run."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from kibitz.shared.formats.documents.markdown.containers import INTERRUPTS
from kibitz.shared.formats.documents.markdown.page import CALLOUTS, Page, container, line_at, page_of, push_html

_REACH = 20_000
"""How far a tag or an expression may run."""
_BRACES = r"\{[^{}]*+\}"
for _ in range(5):
    _BRACES = rf"\{{(?:[^{{}}]++|{_BRACES})*+\}}"
_EXPRESSION = re.compile(_BRACES)
_TAG = re.compile(
    rf"""<(/?)([A-Za-z][\w.-]*+|(?=>))((?:\s(?:[^<>"'{{}}/]++|"[^"]*+"|'[^']*+'|{_BRACES}|/(?!>))*+)?)(/?)>"""
)
_ATTRIBUTE = re.compile(rf"""([\w-]++)(?:=(?:\{{?(?:"([^"]*)"|'([^']*)')|\{{(\d+)\}}|{_BRACES}))?""")
_STRING = re.compile(r"""\{\s*+(?:'([^']*)'|"([^"]*)"|`([^`]*)`|/\*.*\*/)\s*\}""", re.DOTALL)
_MODULE_LINE = re.compile(
    r"""import (?:["'{*]|[\w$]+(?:,| from ["']))|export (?:default |(?:const|let|var|function|class|async) \w|[{*])"""
)
_FRAGMENT = re.compile(r"""import (\w+)[^'"\n]* from ["']([^"'\n]+\.mdx?)["']""")
_COMPONENT_LINE = re.compile(r" *<[A-Z][a-z]\w*(?: +\w+=[\"'{]| */>)|<Tabs>")
_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?!mdx-code-block)(?!.*`)|~{3,})")
_CLOSED_TAG = re.compile(r"</([\w.-]+)")
_LABELS = ("title", "label", "header", "summary", "name", "path", "value")
_RAW = ("pre", "script", "style", "textarea")
_VOID = {"br", "wbr", "img", "input", "hr", "source", "col", "p", "li", "td", "th", "tr", "dt", "dd"}
_VOID |= {"html", "head", "body", "thead", "tbody", "div", "center"}
"""With those whose end tag may be left out."""


def jsx_plugin(markdown: MarkdownIt) -> None:
    markdown.block.ruler.before("table", "module", _module)
    markdown.block.ruler.before("table", "jsx", _block, {"alt": INTERRUPTS})
    markdown.inline.ruler.before("html_inline", "jsx", _inline)


def survey(page: Page, text: str) -> None:
    """Docusaurus reads `.md` files as MDX too, so the text has to show which it is."""
    page.closed_tags = {name.lower() for name in _CLOSED_TAG.findall(text)}
    fence = ""
    for line in text.split("\n"):
        if found := _FENCE.match(line):
            fence = "" if fence and found[1].startswith(fence) else fence or found[1]
        elif not fence:
            if _MODULE_LINE.match(line):
                page.is_mdx = True
                page.imported |= {name: path.replace("\\", "") for name, path in _FRAGMENT.findall(line[:1000])}
            elif not line.startswith("    ") and _COMPONENT_LINE.match(line):
                page.is_mdx = True


def starts_with_placeholder(page: Page, markup: str) -> bool:
    tag = _TAG.match(markup.lstrip(), 0, _REACH)
    return tag is not None and _is_placeholder(page, tag)


def _module(state: StateBlock, line: int, end: int, _silent: bool) -> bool:
    if state.level or state.sCount[line] or not _MODULE_LINE.match(line_at(state, line)):
        return False
    depth = 0
    while line < end:
        text = line_at(state, line)
        # An empty line within brackets does not end it, unless Markdown plainly goes on.
        if not text and (depth <= 0 or line_at(state, line + 1).startswith("#")):
            break
        depth += sum(map(text.count, "{[(")) - sum(map(text.count, "}])"))
        line += 1
        if depth <= 0 and text.endswith(("'", '"', ";")):
            break
    state.line = line
    return True


def _block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A line that starts with a tag. Unlike in CommonMark, the lines after it are Markdown."""
    start, page = state.bMarks[line] + state.tShift[line], page_of(state.env)
    if state.src[start : start + 1] not in ("<", "{"):
        return False
    limit = min(start + _REACH, state.eMarks[end - 1])
    if page.is_mdx and (found := _EXPRESSION.match(state.src, start, limit)):
        if not (_STRING.fullmatch(found[0]) or "=>" in found[0]):
            return False
    elif not ((found := _TAG.match(state.src, start, limit)) and _starts_block(state, found, line, end)):
        return False
    if silent:
        return True
    while state.eMarks[line] < found.end():
        line += 1
    if found.re is _TAG:
        position = start
    else:
        position = found.end()
        text = html.escape(_string(found[0]))
        push_html(state, f"<pre>{text}</pre>" if "\n" in text else text)
    inline = state.push("inline", "", 0)
    inline.content, inline.children = state.src[position : state.eMarks[line]], []
    push_html(state, "\n")
    state.line = line + 1
    return True


def _starts_block(state: StateBlock, tag: re.Match[str], line: int, end: int) -> bool:
    name, page = tag[2], page_of(state.env)
    if name in _RAW or _is_placeholder(page, tag):
        return False
    if page.is_mdx:
        is_alone = state.src[tag.end() : tag.end() + 80].partition("\n")[0].strip() == ""
        return is_alone or name in block_names or "<div" not in container(name, "")[0] or name == "Tabs"
    # CommonMark would take code right below `<details>` for HTML.
    following = (line_at(state, each) for each in range(line + 1, min(line + 4, end)))
    before_code = next((text for text in following if not text.startswith("<")), "").startswith(("```", "~~~"))
    return name in block_names and before_code and not state.is_code_block(line)


def _inline(state: StateInline, silent: bool) -> bool:
    start, page = state.pos, page_of(state.env)
    limit = min(start + _REACH, state.posMax)
    if state.src[start] == "{" and (page.is_mdx or state.src.startswith("{/*", start)):
        found = _EXPRESSION.match(state.src, start, limit)
        if not (found and _STRING.fullmatch(found[0])):
            return False
        kind, content = "text", _string(found[0])
    elif not (found := _TAG.match(state.src, start, limit)):
        return False
    elif _is_placeholder(page, found):
        kind, content = "text", found[0]
    elif found[2] in page.imported:
        kind, content = "fragment", "" if found[1] else page.imported[found[2]]
    elif page.is_mdx:
        kind, content = "html_inline", _as_html(found)
    else:
        return False
    if content and not silent:
        state.push(kind, "", 0).content = content
    state.pos = found.end()
    return True


def _string(expression: str) -> str:
    found = _STRING.fullmatch(expression)
    return "".join(found.groups("")) if found else ""


def _is_placeholder(page: Page, tag: re.Match[str]) -> bool:
    """Such as `<your name>`, which a browser would swallow."""
    name = tag[2].lower()
    is_element = not name or name in _VOID or name in page.closed_tags
    return not (is_element or tag[1] or tag[4] or "=" in tag[3] or "hidden" in tag[3])


def _as_html(tag: re.Match[str]) -> str:
    is_end, name, is_empty = tag[1], tag[2], tag[4]
    values = {key: html.escape(html.unescape("".join(rest))) for key, *rest in _ATTRIBUTE.findall(tag[3])}
    if name == "Link":
        name, values = "a", {"href": values.get("to") or values.get("href", "")}
    if name.islower():
        attributes = "".join(f' {key.replace("className", "class")}="{value}"' for key, value in values.items())
        return f"</{name}>" if is_end else f"<{name}{attributes}{is_empty}>"
    kind = name.rpartition(".")[2].lower()
    title = next(filter(None, map(values.get, _LABELS)), "")
    start, end = container(values["type"] if kind in CALLOUTS and values.get("type") in CALLOUTS else kind, title)
    if end == "</div>":
        # It may stand within a sentence.
        return f"<b>{title}</b> " if title and not is_empty else ""
    return end if is_end else start + end * bool(is_empty)
