import textwrap

import pytest

from kibitz.shared.formats.documents.blocks import CODE_CHARACTERS, SECTION_CHARACTERS
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.sections import sections_of, text_in, titled

CODE = "```yaml\nimport a from 'b'\n:::\n# c: <d> &lt;\n\n\t</Tabs>  \n```"


def indented(text, prefix="    "):
    return textwrap.indent(text, prefix, lambda line: True).replace(f"{prefix}\n", f"{prefix.rstrip()}\n")


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
@pytest.mark.parametrize(
    ("written", "text"),
    [
        (CODE, CODE),
        (f"4. Do:\n\n{indented(CODE)}", f"4. Do:\n\n{indented(CODE, '   ')}"),
        (f":::note\n{CODE}\n:::", indented(f"**Note**\n\n{CODE}", "> ")),
        (f"!!! note\n\n{indented(CODE)}", indented(f"**Note**\n\n{CODE}", "> ")),
        (f'=== "One"\n{indented(CODE)}', f"**One**\n\n{CODE}"),
        (f'<Tabs>\n  <TabItem label="One">\n{indented(CODE)}\n  </TabItem>\n</Tabs>', f"**One**\n\n{CODE}"),
        (f"<details>\n<summary>One</summary>\n{CODE}\n</details>", f"**One**\n\n{CODE}"),
        (CODE.replace("yaml", 'yaml title="One" {1,3}'), f"**One**\n\n{CODE}"),
        (f"````md\n{CODE}\n````", f"````md\n{CODE}\n````"),
    ],
)
def test_code_is_exact_wherever_it_stands(name, written, text):
    assert text_in(name, written) == text


@pytest.mark.parametrize(
    "callout",
    [
        ":::warning Hot\nWait.\n:::",
        "::::warning[Hot]\n\nWait.\n\n::::",
        ":::{warning} Hot\n:class: big\nWait.\n:::",
        "```{warning} Hot\nWait.\n```",
        '!!! warning "Hot"\n    Wait.',
        "/// warning | Hot\nWait.\n///",
        "> [!WARNING] Hot\n> Wait.",
        '{% hint style="warning" title="Hot" %}\nWait.\n{% endhint %}',
        '<Callout type="warning" title="Hot">\n  Wait.\n</Callout>',
    ],
)
def test_a_callout_is_a_quote(callout):
    assert text_in("a.md", f"Pour.\n\n{callout}\n\nDrink.") == "Pour.\n\n> **Warning: Hot**\n>\n> Wait.\n\nDrink."


MDX = """\
---
title: "Set up: the kettle"
---
import Tabs from '@theme/Tabs';
import {
  a,
} from './a';

export const Mark = ({children}) => {

  return <b>{children}</b>;
};

{/* Not for readers. */}

Read <Mark style={{color: 'red'}}>this</Mark>{' '}<Link to="https://a.example/">first</Link>. <Icon />

<Tabs values={[
  {label: 'a > b'},
]}>
  <TabItem value="compose" label="Docker Compose" default>
    Pull it.

    ## Volumes
    - One
  </TabItem>
  <TabItem value="apt">Install it.</TabItem>
</Tabs>

{a.map(each => <li>{each}</li>)}

import duties are yours.
"""


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
def test_mdx_keeps_only_its_text(name):
    assert titled(name, MDX) == [
        ("Set up: the kettle", "Read this [first](https://a.example/)."),
        ("Set up: the kettle > Docker Compose", "Pull it."),
        ("Set up: the kettle > Docker Compose > Volumes", "- One"),
        ("Set up: the kettle > apt", "Install it."),
        ("Set up: the kettle", "import duties are yours."),
    ]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("1.\xa0Pay.\n2.\xa0Wait.", "1. Pay.\n2. Wait."),
        ("It costs ~~9~~ 7.", "It costs 7."),
        ("Type <your name> or\n\n<Token>", "Type \\<your name> or\n\n\\<Token>"),
        ("export PATH=/bin\n\nimport os", "export PATH=/bin\n\nimport os"),
        ("Run:\n\n    a  b", "Run:\n\n```\na  b\n```"),
        (":material-cog: [Go](https://a.example/){ .button } {name}", "[Go](https://a.example/) {name}"),
        ("<div markdown>\n    **Hot**\n</div>", "**Hot**"),
        ("<table><tr><td>`a`<td>b</table>", "|  |  |\n| --- | --- |\n| `a` | b |"),
        ("Tea[^1].\n\n[^1]: Free.\n[^2]: Hot.", "Tea[^1].\n\n\\[^1]: Free.\n\n\\[^2]: Hot."),
        ("| a | b |\n|-|-|\n| `x|y` | 2 |\n| ` | ` |", "| a | b |\n| --- | --- |\n| `x\\|y` | 2 |\n| \\` | \\` |"),
        ("```\n| `x|y` |\n```", "```\n| `x|y` |\n```"),
        ("::: kettle.boil\n    options: {}\n\nSee {ref}`this <b>`.", "See this."),
        ('+++\ntitle = "A"\n+++\nText', "Text"),
        ("---\nWe open at nine.\n\n---\nAnd close.", "We open at nine.\n\nAnd close."),
    ],
)
def test_marks_go_and_text_stays(written, text):
    assert text_in("a.md", written) == text


@pytest.mark.parametrize(
    ("heading", "title", "anchor"),
    [
        ("### Fees ### {: #cost }", "Fees", "cost"),
        ("## C# {#cs}", "C#", "cs"),
        ("## *Fees* {: .wide #cost }", "Fees", "cost"),
        ("## Fees {.wide}", "Fees", "fees"),
        ("## Fees {/* #cost */}", "Fees", "cost"),
        ("## Use {name}", "Use {name}", "use-name"),
    ],
)
def test_a_headings_attributes_are_not_its_text(heading, title, anchor):
    (section,) = sections_of("a.md", f"{heading}\nText", link="https://a.example/a")
    assert (section.title, section.link) == (f"a > {title}", f"https://a.example/a#{anchor}")


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        ("title: C# # short", "C#"),
        ("title: 'It''s #1'", "It's #1"),
        ('title: "A \\"B\\""', 'A "B"'),
        ("title: >\n  A", "A"),
    ],
)
def test_the_title_comes_from_the_front_matter(stated, title):
    assert titled("a.md", f"---\n{stated}\nseo:\n  title: Other\n---\nText") == [(title, "Text")]


def test_anchors_are_stated_or_made_as_on_github():
    page = "## What's `new` in 2.0?\na\n## Año\nb\n## Año\nc\n## Fees {#cost}\nd"
    assert [(each.title, each.link) for each in sections_of("a.md", page, link="https://a.example/a")] == [
        ("a > What's new in 2.0?", "https://a.example/a#whats-new-in-20"),
        ("a > Año", "https://a.example/a#a%C3%B1o"),
        ("a > Año", "https://a.example/a#a%C3%B1o-1"),
        ("a > Fees", "https://a.example/a#cost"),
    ]


@pytest.mark.parametrize(("name", "page"), [("a.md", "d/a"), ("a.md", "d/a/"), ("index.md", "d"), ("README.md", "d/")])
def test_a_link_to_a_file_leads_to_its_page(name, page):
    text = text_in(name, "[b](b.md#c) [e](./e/index.mdx)", link=f"https://a.example/{page}")
    assert text == "[b](https://a.example/d/b#c) [e](https://a.example/d/e/)"


def test_a_long_section_is_cut_between_blocks_and_a_list_counts_on():
    code = "```\n" + "listen 80;\n" * 600 + "```"
    items = "\n".join(f"{number}. {'Be kind. ' * 20}".strip() for number in range(1, 40))
    first, second, third = (each.text for each in sections_of("a.md", f"{code}\n\n{items}"))
    assert len(first) > SECTION_CHARACTERS
    assert (first, f"{second}\n{third}") == (code, items)


def test_very_long_code_is_cut_between_lines():
    parts = [each.text.split("\n") for each in sections_of("a.md", "```ini\n" + "a = 1\n" * CODE_CHARACTERS + "```")]
    assert {(part[0], part[-1]) for part in parts} == {("```ini", "```")}
    assert [line for part in parts for line in part[1:-1]] == ["a = 1"] * CODE_CHARACTERS


def test_nesting_is_refused_before_it_loses_text():
    assert text_in("a.md", "- " * 20 + "Deep.").endswith("Deep.")
    with pytest.raises(InvalidInputError, match=r"a\.md: .* nested more than 30 deep"):
        text_in("a.md", "> " * 70 + "Deep.")


def test_the_marks_that_highlight_lines_are_no_part_of_the_code():
    marked = "```xml\n<a>\n  // highlight-start\n  <b/>\n  <!-- highlight-end -->\n# highlight-color: red\n</a>\n```"
    assert text_in("a.md", marked) == "```xml\n<a>\n  <b/>\n# highlight-color: red\n</a>\n```"
