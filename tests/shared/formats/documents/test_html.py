import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml.html import fragment_fromstring
from markdown_it import MarkdownIt

from tests.support.sections import sections_of, text_in, titled

LISTING = "```yaml\na:\n  b: <1>\n\n  c: 2\n```"
LINES = ["a:", "  b: &lt;1&gt;", "", "  c: 2"]


def lines(template, joint=""):
    return joint.join(template.format(line=line, number=number) for number, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    "page",
    [
        '<pre><code class="language-yaml">' + lines("{line}\n") + "</code><button class=copy-btn>Copy</button></pre>",
        '<pre class="language-yaml line-numbers">' + lines("<span class=token-line>{line}<br></span>"),
        "<div class=language-yaml><span class=lang>yaml</span><pre>" + lines("<span class=line>{line}</span>", "\n"),
        "<pre data-language=yaml>" + lines("<div><div class=gutter>{number}</div><div>{line}</div></div>"),
        "<div class=highlight-yaml><pre>" + lines("<span class=linenos>{number}</span>{line}\n"),
        '<pre class="brush: yaml">' + lines("{line}", "<br>").replace("  ", "&nbsp;&nbsp;"),
        "<div class=language-yaml><table><tr><td class=linenos><pre>1\n2\n3\n4</pre><td><pre>" + lines("{line}\n"),
    ],
)
def test_highlighted_code_is_exact(page):
    assert text_in("a.html", page) == LISTING


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<ol start=4><li>a<ul><li>b</ul><li value=9>c<li>d</ol>", "4. a\n\n   - b\n9. c\n10. d"),
        ("<ol><li>a</li><ol type=a><li>b<li>c</ol><li>d</ol>", "1. a\n\n   - a. b\n   - b. c\n2. d"),
        ("<ol type=I start=4><li>a<li>b</ol>", "- IV. a\n- V. b"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ol><li>Run:<pre>a\n  b</pre></ol>", "1. Run:\n\n   ```\n   a\n     b\n   ```"),
        ('<p><del>9</del><s>8</s><i style="text-decoration: line-through">7</i> 5 €', "5 €"),
        ("<p>20 m<sup>2</sup>, <b>bo</b><b>ld </b>and <code>a  `b`</code>", "20 m^2, **bold** and `` a  `b` ``"),
        ('<p><img src=a.png alt="A map"><img src=b.png> <a href=b.html>here</a>', "A map here"),
        ("<p>my_file, 2 * 3, arr[2], a < b, R&amp;D, C:\\Users", "my_file, 2 * 3, arr[2], a < b, R&D, C:\\Users"),
        ("<p>Press <button>Save</button> now", "Press Save now"),
        ("<div>Press <button>Save</button> now</div>", "Press Save now"),
        ("<pre><button>Copy</button><code>ls</code></pre>", "```\nls\n```"),
        (
            "<p>We take no cash, only cards.<div class=credit-link>Credit</div>",
            "We take no cash, only cards.\n\nCredit",
        ),
        (
            "<table><tr><td><th>Pro<th>Free<tr><th>Logs<td><svg aria-label=Yes></svg><td><i title=No></i></table>",
            "|  | Pro | Free |\n| --- | --- | --- |\n| Logs | Yes | No |",
        ),
        ("<div class='row no-gutter'>Open daily</div>", "Open daily"),
        ("<div class='admonition note'><p class=admonition-title>Note<p>Hot.</div>", "> **Note**\n>\n> Hot."),
        ("<dl><dt>Size<dd>Large</dl>", "**Size**\n\nLarge"),
    ],
)
def test_structure_becomes_markdown(page, text):
    assert text_in("a.html", page) == text


@settings(max_examples=150, derandomize=True)
@given(st.lists(st.sampled_from([*"*_`<>&#[]()\\~|!= a", "<b>", "&lt;", "](x)", "<!--", "~~~"]), max_size=8))
def test_text_stays_text(pieces):
    text = " ".join(("".join(pieces) + "z").split())
    rendered = MarkdownIt().enable("strikethrough").render(text_in("a.html", f"<p>{html.escape(text)}"))
    paragraph = fragment_fromstring(rendered)
    assert (paragraph.tag, paragraph.text, len(paragraph)) == ("p", text, 0)


def test_a_merged_cell_is_in_each_of_its_rows_and_columns():
    page = """<table><tr><th rowspan=2>Zone<th colspan=2>Price<tr><th>Small<th>Large
    <tr><td rowspan=2>EU<td>4<td>6|7<tr><td colspan=2>free<tr><td>US<td><td>9</table>"""
    assert text_in("a.html", page).split("\n") == [
        "| Zone | Price Small | Price Large |",
        "| --- | --- | --- |",
        "| EU | 4 | 6\\|7 |",
        "| EU | free | free |",
        "| US |  | 9 |",
    ]


def test_code_in_a_cell_keeps_its_lines():
    page = "<table><tr><th>System<th>Run<tr><td>Linux<td><pre>a\nb</pre></table>"
    assert text_in("a.html", page) == "System:\n\nLinux\n\nRun:\n\n```\na\nb\n```"


def test_a_long_table_repeats_its_header():
    sections = sections_of("a.html", "<table><tr><th>Item<th>Fee" + "<tr><td>Mug<td>2" * 1000)
    assert len(sections) > 2
    assert all(each.text.startswith("| Item | Fee |\n| --- | --- |\n| Mug") for each in sections)
    assert sum(each.text.count("Mug") for each in sections) == 1000


@pytest.mark.parametrize(
    "tabs",
    [
        "<div><ul role=tablist><li role=tab>Docker<li role=tab>Debian</ul><div>"
        "<div role=tabpanel><p>Pull.</div><div role=tabpanel hidden><p>Install.</div></div></div>",
        "<div><input type=radio><div class=tabbed-labels><label>Docker</label><label>Debian</label></div>"
        "<div><div class=tabbed-block><p>Pull.</div><div class=tabbed-block><p>Install.</div></div></div>",
        "<div><label class=sd-tab-label>Docker</label><div><p>Pull.</div>"
        "<label class=sd-tab-label>Debian</label><div><p>Install.</div></div>",
    ],
)
def test_each_tab_is_a_section(tabs):
    assert titled("a.html", f"<h2>Setup</h2>{tabs}<p>Then start.") == [
        ("a > Setup > Docker", "Pull."),
        ("a > Setup > Debian", "Install."),
        ("a > Setup", "Then start."),
    ]


@pytest.mark.parametrize(
    "entry",
    [
        "<details><summary>{}</summary>{}</details>",
        "<ul><li><details><summary><h3>{}</h3></summary><div style='display:none'>{}</div></details></ul>",
        "<dl><div><dt>{}<dd>{}</div></dl>",
        "<ul><li><h3><button aria-expanded=false>{}</button></h3><div hidden>{}</div></ul>",
    ],
)
def test_each_question_is_a_section(entry):
    page = "<h1>FAQ</h1>" + entry.format("Dogs?", "Yes.") + entry.format("Cats?", "No.")
    assert titled("a.html", page) == [("FAQ > Dogs?", "Yes."), ("FAQ > Cats?", "No.")]


@pytest.mark.parametrize(
    "heading",
    [
        '<h2 id=fees>Fees<a class=headerlink href="#fees">¶</a></h2>',
        '<section id=fees><span id=old></span><h2>Fees<a href="#fees">#</a></h2>',
        '<a name=fees></a><h2><a href="#fees">Fees</a></h2>',
        '<h2><a id=fees href="#fees"><span class=sr-only>Link</span></a>Fees</h2>',
    ],
)
def test_a_section_links_to_its_heading(heading):
    page = f'{heading}<p>See <a href="../b (1).html#c">B</a> and <a href="javascript:x()">C</a>.'
    (section,) = sections_of("a.html", page, link="https://docs.example/a/")
    assert (section.title, section.link) == ("a > Fees", "https://docs.example/a/#fees")
    assert section.text == "See [B](https://docs.example/b%20%281%29.html#c) and C."


def test_several_top_headings_are_chapters():
    page = "<title>Guide</title><h1>One</h1>a<h1>Two</h1>b"
    assert titled("a.html", page) == [("Guide > One", "a"), ("Guide > Two", "b")]


MENU = '<a href="/">Home</a> <a href="/a">Shop</a> <a href="/b">Help</a>'
POLICY = "Send it back within thirty days, and we refund the whole price and the postage."
COOKIES = "<div class=cookie-bar>We use cookies. <button>Accept</button></div>"
FOOTER = '<footer><p>Ring <a href="tel:5550100">555 0100</a></p><p>© 2024 Kettle</p></footer>'


@pytest.mark.parametrize(
    "page",
    [
        f"<nav>{MENU}</nav><main><aside class=toc>{MENU}</aside><article><ol class=breadcrumbs><li>{MENU}</ol>"
        "{}<footer><a href=/e>Edit this page</a><span class=lastUpdated_x>Monday</span></footer></article>"
        f"<nav>Next</nav></main><aside>Our news</aside>{FOOTER}{COOKIES}",
        f"<div id=header>{MENU}</div><div class='page has-sidebar'><div class=content>{{}}</div>"
        f"<div id=sidebar>Our news</div></div>{COOKIES}<div class=site-footer>Thanks</div>",
        f"<header><h1><a href=/>Kettle</a></h1><nav>{MENU}</nav></header><div role=main>{{}}"
        "<div class=article-votes>Was this helpful?</div><div id=comments class=comments-area>First!</div></div>",
        f"<table><tr><td class=menu>{MENU}<td>{{}}</table>",
    ],
)
def test_what_a_site_repeats_is_left_out(page):
    page = page.format(f"<header><h1>Returns</h1></header><p>{POLICY}</p>")
    assert titled("a.html", page, link="https://shop.example/returns") == [("Returns", POLICY)]


def test_content_with_the_name_of_a_menu_stays():
    page = f"""<nav>{MENU}</nav><main><h1>Terms</h1><p>{POLICY}<div class=cookie-policy>We set <a href=/c>two</a>.</div>
    <section id=navigation><a href=/m>Map</a></section><div class=menu>Soup 4</div><div class=card-footer>9 €</div>"""
    assert text_in("a.html", page).split("\n\n") == [POLICY, "We set two.", "Map", "Soup 4", "9 €"]


def test_a_site_of_one_page_loses_only_its_menu():
    page = f"""<header><nav><a href="#a">Food</a><a href="#b">Visit</a></nav><p>Since 1990</header>
    <main>{POLICY}</main><aside>Closed on Mondays</aside>{FOOTER}{COOKIES}"""
    assert text_in("a.html", page).split("\n\n") == [
        "Since 1990",
        POLICY,
        "Closed on Mondays",
        "Ring [555 0100](tel:5550100)",
    ]


def test_the_home_page_keeps_the_contacts_in_its_footer():
    page = f"<nav>{MENU}</nav><main>{POLICY}</main>{FOOTER}"
    assert text_in("a.html", page, link="https://shop.example/") == f"{POLICY}\n\nRing [555 0100](tel:5550100)"
