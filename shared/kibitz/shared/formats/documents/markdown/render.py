"""Markdown as HTML, with the title from its front matter."""

import html
import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin

from kibitz.shared.formats.documents.document import check_length
from kibitz.shared.formats.documents.front_matter import split_front_matter
from kibitz.shared.formats.documents.includes import Includes
from kibitz.shared.formats.documents.markdown.containers import INTERRUPTS, containers_plugin
from kibitz.shared.formats.documents.markdown.jsx import jsx_plugin, starts_with_placeholder, survey
from kibitz.shared.formats.documents.markdown.page import Page, container, line_at, page_of
from kibitz.shared.formats.documents.markdown.snippets import with_snippets
from kibitz.shared.formats.documents.sphinx import CODE_DIRECTIVES, SILENT_DIRECTIVES, role_text
from kibitz.shared.platform.errors import InvalidInputError

MAX_NESTING = 60
"""A list takes two levels."""

_HEADING_ATTRIBUTES = re.compile(r"(?: #+ *)?\\?\{(?::|/\*)? *([.#][^\s{}*][^{}]*)\}$")
_ID = re.compile(r"(?<!\S)#([^\s*]+)")
_ATTRIBUTES = re.compile(r"""\{:? *(?:(?:[.#][A-Za-z][\w-]*+|[\w-]++=(?:"[^"]*"|'[^']*'|[\w%-]++)) *){1,20}\}""")
_ICON = re.compile(r":(?:material|octicons|fontawesome|simple)-[\w-]+:")
_ROLE = re.compile(r"\{([\w:-]+)\}`([^`]+)`")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")
_LANGUAGE = re.compile(r"(?:\{ *\.)?([\w+#-]*)")
_CAPTION = re.compile(r"""(?:title|tab|filename)=["']([^"']+)|\s\[([^\][]+)\]""")
_DIRECTIVE = re.compile(r"\{([a-z][\w:-]*)\}(.*)")
_MARKDOWN_ELEMENT = re.compile(r" *<(\w++)[^<>]{0,300}\smarkdown(?:=\S{1,7})?(?:\s[^<>]*)?>")
_INLINE_MARKUP = re.compile(r"`[^`\n]+`|\*\*\w|\]\(http")
_RAW = re.compile(r"<(?:pre|code|script|style|textarea|!--)", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\[\^[^\s\]]+\]:")
_TABLE_ROW = re.compile(r"^[ \t>]*+\|.*`.*", re.MULTILINE)
_CODE_SPAN = re.compile(r"(?<![`\\])(`++)(?! \|).{1,200}?(?<!`)\1(?!`)")
_PIPE = re.compile(r"(?<!\\)\|")
_PIPE_IN_CODE = "\ufdd0"
"""No character: it stands in while the text is parsed. MkDocs keeps such a cell whole, and GFM loses the row's end."""
# Docusaurus does not show these lines, and they are often no comment in the block's own language.
_HIGHLIGHT_MARK = re.compile(
    r"^[ \t]*+(?://|#|<!--|\{?/\*) *highlight-(?:start|end|next-line)[ >*/}-]*\n", re.MULTILINE
)
_OPTIONS = re.compile(r"\A(?::[\w-]+:.*\n)*")


def render_markdown(name: str, text: str, includes: Includes) -> tuple[str, str]:
    try:
        markup = _render(Page(name, includes, Counter(), is_mdx=name.lower().endswith(".mdx")), text)
    except RecursionError:
        raise _too_deep(name) from None
    settings, _ = split_front_matter(text)
    return markup, settings.get("title", "")


def _too_deep(name: str) -> InvalidInputError:
    return InvalidInputError(f"{name}: its lists, quotes or callouts are nested more than {MAX_NESTING // 2} deep.")


def _render(page: Page, text: str) -> str:
    _, text = split_front_matter(text)
    text = with_snippets(page.name, text, page.includes)
    survey(page, text)
    markdown, env = _parser(page.is_mdx), {"page": page}
    blocks = markdown.parse(_TABLE_ROW.sub(_with_whole_code, text), env)
    # The parser drops what lies deeper.
    if any(block.level >= MAX_NESTING for block in blocks):
        raise _too_deep(page.name)
    # Each use of a reference repeats its address.
    attributes = (value for block in blocks for token in block.children or () for value in token.attrs.values())
    check_length(page.name, sum(len(str(value)) for value in attributes))
    markup = str(markdown.renderer.render(blocks, markdown.options, env)).replace(_PIPE_IN_CODE, "|")
    return markup + "".join(reversed(page.open_containers))


def _with_whole_code(row: re.Match[str]) -> str:
    return _CODE_SPAN.sub(lambda code: _PIPE.sub(_PIPE_IN_CODE, code[0]), row[0])


def _render_within(page: Page, text: str, is_mdx: bool = False) -> str:
    return _render(Page(page.name, page.includes, page.slugs, is_mdx, imported=dict(page.imported)), text)


@cache
def _parser(is_mdx: bool) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 1}).enable(["table", "strikethrough"])
    markdown.use(containers_plugin).use(jsx_plugin).use(deflist_plugin)
    markdown.block.ruler.before("reference", "footnote", _footnote, {"alt": INTERRUPTS})
    markdown.core.ruler.after("block", "heading_attributes", _heading_attributes)
    markdown.inline.ruler.before("backticks", "decoration", _decoration)
    for kind, rule in {"heading_open": _heading, "fence": _fence, "fragment": _fragment, "html_block": _html}.items():
        markdown.add_render_rule(kind, rule)
    # In MDX, indentation only shows what is within a component.
    return markdown.disable("code" if is_mdx else "module")


def _decoration(state: StateInline, silent: bool) -> bool:
    """A theme's icons, attributes for the element before, and MyST's roles."""
    source, start = state.src, state.pos
    if source[start] not in "{:":
        return False
    if found := _ROLE.match(source, start, state.posMax):
        if not silent:
            text, is_code = role_text(found[1], found[2])
            state.push("code_inline" if is_code else "text", "code", 0).content = text
    elif not (found := _ICON.match(source, start, state.posMax)):
        is_placed = source[start - 1 : start] in tuple(")]`*:") or source.startswith("{:", start)
        if not (is_placed and (found := _ATTRIBUTES.match(source, start, state.posMax))):
            return False
    state.pos = found.end()
    return True


def _footnote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A paragraph. CommonMark would take a note of one word for the address of a link."""
    return bool(_FOOTNOTE.match(line_at(state, line))) and (silent or paragraph(state, line, end, silent))


def _heading_attributes(state: StateCore) -> None:
    """Takes `{#id .class}` off a heading, with the hashes that close the heading before it."""
    for start, inline in pairwise(state.tokens):
        if start.type == "heading_open" and (found := _HEADING_ATTRIBUTES.search(inline.content[-300:])):
            inline.content = inline.content.removesuffix(found[0])
            start.meta["anchor"] = stated[1] if (stated := _ID.search(found[1])) else ""


def _heading(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: dict[str, Any]) -> str:
    if not (anchor := tokens[at].meta.get("anchor")):
        words = (token.content for token in tokens[at + 1].children or () if token.type in ("text", "code_inline"))
        slug, slugs = _NOT_IN_SLUG.sub("", "".join(words).strip().lower()).replace(" ", "-"), page_of(env).slugs
        anchor = f"{slug}-{slugs[slug]}" if slugs[slug] else slug
        slugs[slug] += 1
    return f'<{tokens[at].tag} id="{html.escape(anchor)}">'


def _fence(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: dict[str, Any]) -> str:
    info, code, page = tokens[at].info.strip()[:1000], tokens[at].content, page_of(env)
    if info == "mdx-code-block":
        return _render_within(page, code, is_mdx=True)
    if directive := _DIRECTIVE.fullmatch(info):
        return _directive(page, directive[1], directive[2].strip(), _OPTIONS.sub("", code))
    caption = _CAPTION.search(info)
    title = html.escape(unescapeAll(caption[1] or caption[2])) if caption else ""
    return f"<div><b>{title}</b></div>{_listing(_HIGHLIGHT_MARK.sub('', code), info)}"


def _listing(code: str, info: str) -> str:
    language = found[1] if (found := _LANGUAGE.match(info)) and not info.startswith("=", found.end()) else ""
    return f'<pre data-language="{language}">{html.escape(code, quote=False)}</pre>'


def _directive(page: Page, kind: str, argument: str, content: str) -> str:
    """MyST writes Sphinx's directives as fences."""
    if kind in ("include", "literalinclude"):
        with page.includes.read(page.name, argument, is_whole=kind == "include") as text:
            return _render_within(page, text) if kind == "include" else _listing(text, "")
    if kind in SILENT_DIRECTIVES:
        return ""
    start, end = container(kind, html.escape(argument))
    # R Markdown names a language in the same way.
    if kind in CODE_DIRECTIVES or kind in ("r", "python", "bash", "sql", "julia", "eval-rst"):
        return _listing(content, argument if kind in CODE_DIRECTIVES else kind)
    return start + _render_within(page, content) + end


def _html(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: dict[str, Any]) -> str:
    """MkDocs reads Markdown within `<div markdown>`, and Docusaurus within any element."""
    if not (start := _MARKDOWN_ELEMENT.match(markup := tokens[at].content)):
        is_markdown = _INLINE_MARKUP.search(markup) or starts_with_placeholder(page_of(env), markup)
        is_written = tokens[at].map is not None
        return (
            _parser(False).renderInline(markup, env)
            if is_written and is_markdown and not _RAW.search(markup)
            else markup
        )
    inner, end, rest = markup[start.end() :].partition(f"</{start[1]}>")
    return start[0] + _render_within(page_of(env), textwrap.dedent(inner)) + end + rest


def _fragment(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: dict[str, Any]) -> str:
    page = page_of(env)
    with page.includes.read(page.name, tokens[at].content) as text:
        return _render_within(page, text, is_mdx=tokens[at].content.endswith(".mdx"))
