"""Callouts and tabs: `:::note` (Docusaurus, VitePress, MyST), `!!! note` and `=== "Tab"` (MkDocs), `{% hint %}`."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from kibitz.shared.formats.documents.markdown.page import CALLOUTS, container, line_at, page_of, push_html

INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]

_COLONS = re.compile(r"(?::{3,}+|/{3,}+) *(?:\{?([A-Za-z][\w-]*+)\}?(?![.\w])(.*))?")
_API_REFERENCE = re.compile(r"::: +\w+\.[\w.]+")
_TEMPLATE_TAG = re.compile(r"(?:\{%-?|\{\{[<%]) *(end|/)?([\w-]++)([^{}]*)(?:%\}|[>%]\}\})")
_TEMPLATE_GROUPS = {"hint", "tabs", "tab", "tabpane", "code", "stepper", "step", "raw", "content-ref", "details"}
_TEMPLATE_VALUE = re.compile(r"""(?:(\w++)=)?["']([^"']*)["']""")
_INDENTED = re.compile(r"""(!!!|\?\?\?\+?|===[!+]{0,2}) ++([\w -]*+)(?:"(.*)")?""")
_OPTION = re.compile(r":[\w-]+:(?: |$)")
_ALERT = re.compile(r"\[!(\w+)\][+-]?(.*)")


def containers_plugin(markdown: MarkdownIt) -> None:
    for rule in (_fenced_container, _template_tag, _indented_container, _alert):
        markdown.block.ruler.before("table", rule.__name__, rule, {"alt": INTERRUPTS})
    markdown.block.ruler.before("table", "api_reference", _api_reference)


def _opened(state: StateBlock, kind: str, title: str) -> str:
    start, end = container(kind, state.md.renderInline(title.strip(), state.env))
    push_html(state, start)
    return end


def _close(state: StateBlock) -> None:
    if containers := page_of(state.env).open_containers:
        push_html(state, containers.pop())


def _fenced_container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Start and end are tags of their own, so code between them is found as it is anywhere else."""
    if not (found := _COLONS.fullmatch(line_at(state, line))) or state.is_code_block(line):
        return False
    if silent:
        return True
    state.line = line + 1
    if found[1]:
        title = found[2].strip(" |")
        title = title[1:].rpartition("]")[0] if title.startswith("[") else title.partition("{")[0]
        page_of(state.env).open_containers.append(_opened(state, found[1], title))
        while state.line < end and _OPTION.match(line_at(state, state.line)):
            state.line += 1
    else:
        _close(state)
    return True


def _api_reference(state: StateBlock, line: int, end: int, _silent: bool) -> bool:
    """`::: package.module` and its options, which mkdocstrings fills from source code."""
    if not _API_REFERENCE.fullmatch(line_at(state, line)) or state.is_code_block(line):
        return False
    state.line = line + 1
    while state.line < end and state.sCount[state.line] > state.sCount[line]:
        state.line += 1
    return True


def _template_tag(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    found = _TEMPLATE_TAG.fullmatch(line_at(state, line))
    if not found or found[2] not in _TEMPLATE_GROUPS | CALLOUTS or state.is_code_block(line):
        return False
    if silent:
        return True
    state.line = line + 1
    if found[1]:
        _close(state)
    else:
        values = dict(_TEMPLATE_VALUE.findall(found[3][:1000]))
        title = next(filter(None, map(values.get, ("title", "name", "header", ""))), "")
        kind = values["style"] if values.get("style") in CALLOUTS else found[2]
        page_of(state.env).open_containers.append(_opened(state, kind, title))
    return True


def _indented_container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if not (found := _INDENTED.fullmatch(line_at(state, line))) or state.is_code_block(line):
        return False
    marker, (kind, *_), title = found[1], found[2].split() or [""], found[3] or ""
    if not (title if marker.startswith("=") else kind):
        return False
    if silent:
        return True
    if marker.startswith("=") or (marker.startswith("?") and title):
        kind = "details"
    elif kind.lower() not in CALLOUTS:
        kind, title = "callout", title or kind.capitalize()
    end_tag = _opened(state, kind, title)
    outer, state.blkIndent, state.line = state.blkIndent, state.sCount[line] + 4, line + 1
    state.md.block.tokenize(state, line + 1, end)
    state.blkIndent = outer
    push_html(state, end_tag)
    return True


def _alert(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """GitHub's `> [!NOTE]`."""
    is_first = not silent and state.tokens and state.tokens[-1].type == "blockquote_open"
    if not (is_first and (found := _ALERT.fullmatch(line_at(state, line)))):
        return False
    label = ": ".join(filter(None, (found[1].capitalize(), found[2].strip())))
    push_html(state, f"<p><b>{state.md.renderInline(label, state.env)}</b></p>")
    state.line = line + 1
    return True
