"""reStructuredText as HTML. Of a directive that only Sphinx or an extension knows, the text is kept."""

import html
import re
import textwrap
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers import rst
from docutils.parsers.rst import directives, roles
from docutils.statemachine import StringList, string2lines

from kibitz.shared.formats.documents.includes import Includes
from kibitz.shared.formats.documents.sphinx import CODE_DIRECTIVES, SILENT_DIRECTIVES, role_text
from kibitz.shared.platform.errors import InvalidInputError

MAX_RST_CHARACTERS = 1_000_000
MAX_RST_LINE = 10_000

_MAX_SEARCHED = 500_000_000
_PARAGRAPH_END = re.compile(r"\n *+(?:\n|[-*+|] )")
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "stylesheet_path": [],
    "math_output": "LaTeX",
    "line_length_limit": MAX_RST_LINE,
}
_OPTION = re.compile(r":([\w-]+):(?: +(.*)|$)")
_INCLUDE = re.compile(r"^( *+)\.\. +include:: +([^<\s].*)((?:\n +:[\w-]+:.*)*)", re.MULTILINE)
_LINE_RANGE = re.compile(r"(\d{1,9})?(-)?(\d{1,9})?")
_PANELS = {"tab", "tab-item", "group-tab", "dropdown", "collapse", "details"}
_GROUPS = {"only", "ifconfig", "tabs", "tab-set", "grid", "grid-item", "hlist", "glossary", "figure", "rst-class"}
_NOTES = {
    "seealso": "See also",
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_OWN = CODE_DIRECTIVES | SILENT_DIRECTIVES | _GROUPS | {"include"}


def suits_docutils(text: str) -> bool:
    """It is slow, reads nothing of a file with a very long line, and searches a paragraph anew at each mark."""
    if len(text) > MAX_RST_CHARACTERS or max(map(len, text.expandtabs().split("\n"))) > MAX_RST_LINE:
        return False
    return sum(len(part) * sum(map(part.count, "*`")) for part in _PARAGRAPH_END.split(text)) <= _MAX_SEARCHED


def render_rst(name: str, text: str, includes: Includes) -> str:
    settings = _SETTINGS | {"page_name": name, "includes": includes, "code_language": ""}
    try:
        return str(publish_parts(text, parser=_Parser(), writer="html5", settings_overrides=settings)["body"])
    except InvalidInputError:
        raise
    except Exception as error:  # It passes on whatever goes wrong within it, such as nesting beyond Python's limit.
        raise InvalidInputError(f"{name}: it cannot be read as reStructuredText ({error}).") from error


class _Parser(rst.Parser):
    def parse(self, inputstring: str, document: nodes.document) -> None:
        super().parse(inputstring, document)
        # What has a mistake in its markup, such as a table that is out of line, is kept as it was written.
        for message in list(document.findall(nodes.system_message)):
            written = [each for each in message.children if isinstance(each, nodes.literal_block)]
            if written and message["level"] >= 3:
                message.replace_self(written)


class _Directive(rst.Directive):
    """Declares no arguments or options, so that it refuses none."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        kind = self.name.lower().rpartition(":")[2]
        argument, options, content = self._parts()
        settings = self.state.document.settings
        if kind == "highlight":
            settings.code_language = argument
        if kind in SILENT_DIRECTIVES:
            return (
                [nodes.Text(options.get("alt", ""))] if self.state.parent.tagname == "substitution_definition" else []
            )
        if kind in ("include", "literalinclude"):
            return self._include(argument, options, kind != "include" or "literal" in options or "code" in options)
        if kind == "math":
            return _listing(f"{argument}\n{content}", options)
        if kind in CODE_DIRECTIVES:
            return _listing(content, {"language": argument or settings.code_language} | options)
        if kind in _NOTES:
            version, _, remark = argument.partition(" ") if kind != "seealso" else ("", "", argument)
            label = nodes.paragraph("", "", nodes.strong("", f"{_NOTES[kind]} {version}"))
            return [nodes.block_quote("", label, *self._parsed(f"{remark}\n{content}"))]
        if kind in _GROUPS or not argument:
            return self._parsed(content)
        # A tab, or else something like an option or a function, whose fields say its type and default.
        fields = "".join(f":{key}: {value}\n" for key, value in options.items() if value and kind not in _PANELS)
        start = nodes.raw("", f"<details><summary>{html.escape(argument)}</summary>", format="html")
        return [start, *self._parsed(f"{fields}\n{content}"), nodes.raw("", "</details>", format="html")]

    def _parts(self) -> tuple[str, dict[str, str], str]:
        first, _, rest = self.block_text.partition("\n")
        argument, lines = first.partition("::")[2].strip(), textwrap.dedent(rest).split("\n")
        options: dict[str, str] = {}
        start = 0
        while start < len(lines) and (found := _OPTION.match(lines[start].strip())):
            options[found[1]] = found[2] or ""
            start += 1
        return argument, options, textwrap.dedent("\n".join(lines[start:]))

    def _parsed(self, text: str) -> list[nodes.Node]:
        holder = nodes.container()
        self.state.nested_parse(StringList(string2lines(text), ""), self.content_offset, holder)
        return list(holder.children)

    def _include(self, reference: str, options: dict[str, str], is_code: bool) -> list[nodes.Node]:
        if reference.startswith("<"):  # The names of characters, which come with docutils.
            return []
        settings = self.state.document.settings
        with settings.includes.read(settings.page_name, reference, is_whole=not (is_code or options)) as whole:
            text = _chosen_part(whole, options)
            if is_code or not suits_docutils(text):
                return _listing(text, {"language": options.get("code", "")} | options)
            # Its headings belong to the page's outline, so it is read in the page's own stream of lines.
            lines = string2lines(self._expanded(text))
        self.state_machine.insert_input(lines, reference)
        return []

    def _expanded(self, text: str) -> str:
        """The lines are read after the file is closed, so what it includes in turn is pasted in now."""
        settings = self.state.document.settings

        def pasted(found: re.Match[str]) -> str:
            options = dict(_OPTION.findall(found[3]))
            with settings.includes.read(settings.page_name, found[2], is_whole=not options) as inner:
                part = _chosen_part(inner, options)
                if "literal" in options or "code" in options:
                    return textwrap.indent("::\n\n" + textwrap.indent(part, "  "), found[1]) + "\n"
                return textwrap.indent(self._expanded(part), found[1]) + "\n"

        return _INCLUDE.sub(pasted, text)


def _chosen_part(text: str, options: dict[str, str]) -> str:
    lines = text.split("\n")
    if ranges := [
        found
        for part in options.get("lines", "").split(",")[:20]
        if part and (found := _LINE_RANGE.fullmatch(part.strip()))
    ]:
        spans = [(int(each[1] or 1), int(each[3] or len(lines)) if each[2] else int(each[1] or 0)) for each in ranges]
        lines = [line for first, last in spans for line in lines[first - 1 : last]]
    start, end = (
        int(value) if (value := options.get(key, "")).isdecimal() else None for key in ("start-line", "end-line")
    )
    text = "\n".join(lines[start:end])
    if marker := options.get("start-after"):
        text = text.partition(marker)[2]
    return text.partition(options["end-before"])[0] if options.get("end-before") else text


def _listing(code: str, options: dict[str, str]) -> list[nodes.Node]:
    caption = f"<div><b>{html.escape(options['caption'])}</b></div>" if options.get("caption") else ""
    markup = f'{caption}<pre data-language="{html.escape(options.get("language", ""))}">{html.escape(code)}</pre>'
    return [nodes.raw("", markup, format="html")]


def _role(name: str, _source: str, text: str, *_rest: Any) -> tuple[list[nodes.Node], list[nodes.Node]]:
    shown, is_code = role_text(name, nodes.unescape(text))
    return [nodes.literal("", shown) if is_code else nodes.Text(shown)], []


def _find_directive(name: str, *context: Any, known: Any = directives.directive) -> Any:
    return (None if name.lower() in _OWN else known(name, *context)[0]) or _Directive, []


def _find_role(name: str, *context: Any, known: Any = roles.role) -> Any:
    return known(name, *context)[0] or _role, []


# docutils has no hook for unknown names, so Sphinx too replaces these.
vars(directives)["directive"] = _find_directive
vars(roles)["role"] = _find_role
