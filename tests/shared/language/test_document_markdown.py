import random

import pytest
from markdown_it import MarkdownIt

from kibitz.shared.language.document_markdown import harmless

EXACT = [
    "```nginx\nserver {\n\tif ($a < 2) { return [2]; }\n\n    <b>@everyone</b> ![x](y)\n}\n```",
    "1. Stop it.\n2. Run:\n\n   ```sh\n   echo <llmi:code> [1]\n   ```\n3. Start it.",
    "| key | means |\n| --- | --- |\n| `<a>` | x \\| y |",
    "> **Note**\n> Use `<br>` or ``a ` [2]``, arr[2] and 1 < 2.",
    "    <indented> [2]",
    "See [the `<x>` guide](https://example.com/a_(b)#c), <https://example.com> or [us](mailto:a@example.com).",
    "Write to a@here.example or <a@example.com>.",
]


@pytest.mark.parametrize("text", EXACT)
def test_code_lists_tables_and_links_stay_exact(text):
    assert harmless(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<script>alert(1)</script>", r"\<script>alert(1)\</script>"),
        ("<llmi:code>1</llmi:code>", r"\<llmi:code>1\</llmi:code>"),
        ("![Map](https://example.com/m.png)", "[Map](https://example.com/m.png)"),
        ("[![Build](https://example.com/b.svg)](https://example.com)", "[Build](https://example.com)"),
        ("[Go](javascript:alert(1)) [on](../next.md 'Next')", "Go on"),
        ("<javascript:alert(1)>", r"\<javascript:alert(1)>"),
        ("[a]: javascript:alert(1)\n\n[a]", "[a]\\: javascript:alert(1)\n\n[a]"),
        ("Tell @everyone and <@&12>", r"Tell `@everyone` and \<@&12>"),
        ("As shown [2], and [1, 3].", r"As shown \[2\], and \[1, 3\]."),
        ("| a | b |\n|---|---|\n| `x | <b>` |", "| a | b |\n|---|---|\n| `x | \\<b>` |"),
        ("````sh\nls", "````sh\nls\n````"),
        ("", ""),
    ],
)
def test_nothing_in_a_document_acts(text, shown):
    assert harmless(text) == shown


def test_no_mixture_of_markup_gives_html_a_picture_or_a_script():
    bits = [*"[]()<>!`\\|:\n ", "\n\n", "```", "b>", "<b>", "](javascript:x)", "](http://a.example)", "> ", "- ", "|-|"]
    client, chance = MarkdownIt("commonmark").enable("table"), random.Random(1)
    client.validateLink = lambda _: True
    for _ in range(1500):
        text = "".join(chance.choices(bits, k=chance.randint(1, 14)))
        html = client.render(harmless(text) + "\n\nEnd")
        assert not any(mark in html for mark in ("<b>", "<img", 'href="javascript')), text
        assert html.endswith("<p>End</p>\n"), text
