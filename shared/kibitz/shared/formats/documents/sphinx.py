"""Sphinx's directives and roles, which reStructuredText and MyST share."""

import re

CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "code-cell", "code-tab", "doctest", "testcode", "testoutput"}
CODE_DIRECTIVES |= {"math", "prompt", "ipython", "mermaid", "graphviz", "productionlist"}
SILENT_DIRECTIVES = {"toctree", "contents", "index", "highlight", "meta", "sectnum", "role", "default-role", "date"}
SILENT_DIRECTIVES |= {"module", "currentmodule", "automodule", "program", "default-domain", "tabularcolumns"}
SILENT_DIRECTIVES |= {"testsetup", "testcleanup", "sectionauthor", "moduleauthor", "todo", "image"}

_PROSE_ROLES = {"ref", "doc", "term", "abbr", "guilabel", "menuselection", "dfn", "numref", "download", "sub", "sup"}
_TARGET = re.compile(r"(?<=.)<[^<>]+>$", re.DOTALL)


def role_text(role: str, written: str) -> tuple[str, bool]:
    """What a reader sees, and whether it is code."""
    text = _TARGET.sub("", written).strip() if role not in ("file", "samp", "command") else written
    if text != written.strip():
        return text, False
    if role in _PROSE_ROLES:
        return text.replace("-->", "\u2192").lstrip("/"), False
    return (text.rpartition(".")[2] if text.startswith("~") and "/" not in text else text), True
