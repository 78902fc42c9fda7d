"""The settings at the top of a Markdown file, in YAML or TOML. Generators accept much that a parser would refuse."""

import re

_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\n((?:#.*\n|\n)*+[\w\"'][\w\"' -]*+[:=](?s:.*?)\n|)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
_SETTING = re.compile(r"""^(\w++) *+[:=] *+(?:[>|]-?\n +)?(?:"(.*)"|'(.*)'|(.*))""", re.MULTILINE)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Its plain values, and the text after it."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    settings = {
        name: (double.replace('\\"', '"') or single.replace("''", "'") or bare.partition(" #")[0]).strip()
        for name, double, single, bare in _SETTING.findall(found[2])
    }
    return settings, text[found.end() :]
