"""Finds LaTeX in a reply, tells it apart from prices, and renders it as MathML."""

import re
from html import escape

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath.index import math_block_dollar

MAX_FORMULA_CHARACTERS = 4000

_FORMULA = re.compile(
    r"""
    # After "]", the backslash only keeps a quoted text from being a link.
      (?<! \] ) \\\( (?P<parentheses> .{1,1000}? ) \\\)
    | (?<! \] ) \\\[ (?! \d+ (?:,\ ?\d+)* \\\] ) (?P<brackets> .{1,4000}? ) \\\]
    # "$$" is a price level too, so the formula needs a sign.
    | (?<! \$ ) \$\$ (?= [^$]{0,4000}? [\\^_=+] ) (?P<double> [^$]{1,4000} ) \$\$ (?! [\d$] )
    # Not "$10 - $30", "$10-$30", "US$" or "$5 (in $)".
    | (?<! [\w$] ) \$ (?! [\s$).,] | \d[\d.,]*\ [^$\\^_=+<>]{0,1000}\$ )
      (?P<single> [^$\n]{1,1000} ) (?<! [\s\\] ) \$ (?! [\w$] )
    """,
    re.VERBOSE | re.DOTALL,
)
_LATEX = re.compile(r"[\\^]")
# A word beside another term with no sign between them, or a longer one after an amount.
_PROSE = re.compile(r"[^\W\d_]{2} +[^\W_]|[^\W_] +[^\W\d_]{2}|\A\d.*[^\W\d_]{3}")
# A few dozen characters of macros can expand without bound.
_DEFINITION = re.compile(r"\\(?:def|DeclareMathOperator|(?:re)?new(?:command|environment))(?![a-zA-Z])")
TAGS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow", "mspace"),
    *("msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
}
ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness", "lspace", "mathvariant"),
    *("maxsize", "minsize", "movablelimits", "notation", "rspace", "scriptlevel", "stretchy", "width"),
}
# The converter passes markup in `\text{…}` through.
_only_mathml = nh3.Cleaner(tags=TAGS, attributes={"*": ATTRIBUTES})


def maths_plugin(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.before("escape", "math", _formula)
    markdown.block.ruler.before("fence", "math_block", math_block_dollar(allow_labels=False))
    markdown.add_render_rule("math", lambda _, tokens, at, *__: _mathml(tokens[at].content, tokens[at].info))
    markdown.add_render_rule("math_block", lambda _, tokens, at, *__: _mathml(tokens[at].content, "block"))


def _formula(state: StateInline, silent: bool) -> bool:
    if not (found := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if found["single"] and _is_between_prices(found["single"]):
        return False
    if not silent:
        token = state.push("math", "math", 0)
        token.content = "".join(found.groups(""))
        token.info = "block" if found.lastgroup in ("brackets", "double") else "inline"
    state.pos = found.end()
    return True


def _is_between_prices(text: str) -> bool:
    """As in "$5+tax or 10$"."""
    return not _LATEX.search(text) and bool(_PROSE.search(text))


def _mathml(latex: str, display: str) -> str:
    as_written = f"<code>{escape(latex.strip())}</code>"
    if len(latex) > MAX_FORMULA_CHARACTERS or _DEFINITION.search(latex):
        return as_written
    try:
        # The converter knows the one environment, and models write the other.
        return _only_mathml.clean(convert(latex.replace("{aligned}", "{align*}"), display=display))
    except Exception:  # The converter's errors share no narrower base.
        return as_written
