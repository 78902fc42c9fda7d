"""Files that are pasted in before Markdown is read: `--8<--` (MkDocs) and `<!--@include: -->` (VitePress)."""

import re

from kibitz.shared.formats.documents.front_matter import split_front_matter
from kibitz.shared.formats.documents.includes import Includes

_SNIPPET = re.compile(
    r"""^([ \t>]*+)(?:-+8<-+ +["']([^"'\n]+)["']|<!-- *@include: *(\S+?) *-->"""
    r"""|\{%-? *include(?:-markdown|_relative)? +["']([^"'\n]+)["'] *-?%\}"""
    r"""|-+8<-+\n((?:(?!.*8<).+\n){1,100})[ \t]*-+8<-+) *$""",
    re.MULTILINE,
)
_MARKER = re.compile(r"^.*?-8<-+ \[ *(start|end) *: *([\w-]+) *\].*\n?", re.MULTILINE)
_LINES = re.compile(r"(\d{0,9})(?::(\d{0,9}))?")


def with_snippets(name: str, text: str, includes: Includes) -> str:
    """Also within code, where most of them are."""

    def pasted(found: re.Match[str]) -> str:
        references = (found[2] or found[3] or found[4] or found[5]).strip().split("\n")
        parts = [_snippet(name, each.strip(), includes) for each in references if not each.strip().startswith(";")]
        if not any(parts):
            return ""
        return "\n".join(found[1] + line for line in "\n".join(parts).split("\n"))

    if "8<" not in text and "include" not in text:
        return text
    return _MARKER.sub("", _SNIPPET.sub(pasted, text))


def _snippet(name: str, reference: str, includes: Includes) -> str:
    path, _, part = reference.partition(":")
    with includes.read(name, path, is_whole=not part) as text:
        if lines := _LINES.fullmatch(part):
            text = "\n".join(text.split("\n")[max(int(lines[1] or 1), 1) - 1 : int(lines[2]) if lines[2] else None])
        else:
            marks = {found[1]: found for found in _MARKER.finditer(text) if found[2] == part}
            text = text[marks["start"].end() : marks["end"].start()] if len(marks) == 2 else ""
        text = split_front_matter(text)[1] if path.endswith(".md") else text
        return with_snippets(name, text, includes).rstrip("\n")
