import io

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from kibitz.shared.formats.documents.markup import read_html, read_markdown
from kibitz.shared.formats.documents.office.read import read_office


def text_of(document):
    return " ".join(text for section in document.sections for text in section.blocks)


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>s3cret",
        "<b hidden><p>s3cret</p></b>",
        "<div hidden><div>s3cret</div>s3cret</div>",
        '<span style="color: red; DISPLAY : None !important">s3cret</span>',
        '<div style="visibility:hidden"><b>s3cret</b></div>',
        '<i style="font-size:0px">s3cret</i><i style="opacity:0.0">s3cret</i>',
        '<div style="position:absolute;left:-9999px">s3cret</div>',
        '<div style="max-height:0;overflow:hidden">s3cret</div>',
        '<div class="a staff">s3cret</div><style>/* x */ h5, .staff { display: none }</style>',
        '<style>main #n{display:none}</style><main><p id="n">s3cret</main>',
        '<div class="d-none">s3cret</div>',
        '<style>.a{display:none} @media (min-width:9em){p{display:block}}</style><p class="a">s3cret</p>',
        '<div style="font:0/0 a">s3cret</div>',
        '<div id="a" class="hidden">s3cret</div><script>menu.classList.toggle("hidden")</script>',
        '<div hidden><img alt="s3cret"></div>',
        '<img style="visibility:hidden" alt="s3cret">',
        '<table><tr><td><i hidden title="s3cret"></i><svg hidden aria-label="s3cret"></svg></table>',
        "<ul><li hidden>s3cret<li></ul>",
        '<a hidden href="https://example.com/s3cret"></a>',
        '<div class="faq"><button>Buy</button><p hidden>s3cret</p></div>',
    ],
)
@pytest.mark.parametrize("read", [read_html, read_markdown])
def test_what_a_page_hides_is_left_out(read, hidden):
    document = read(f"<p>Tea &amp; 1 &lt; 2.</p>{hidden}<p>Cake.</p>")
    assert "s3cret" not in text_of(document)
    assert text_of(document).startswith("Tea & 1 < 2.")
    assert text_of(document).endswith("Cake.")
    assert document.has_hidden_text


@pytest.mark.parametrize(
    "page",
    [
        "<details><summary>Returns?</summary>30 days</details>",
        '<div id="a" hidden>30 days</div><button aria-controls="a">Returns</button>',
        '<a href="#a">Returns</a><p>More<div id="a" style="display:none">30 days</div>',
        '<div role="tabpanel" hidden>30 days</div>',
        '<div hidden="until-found">30 days</div>',
        '<h3><button aria-expanded="false">Returns</button></h3><div hidden><p>30 days</div>',
        '<style>.p{display:none}</style><button class="accordion">Returns</button><div class="p">30 days</div>',
        '<style>.a{display:none} .item.open .a{display:block}</style><div class="item"><p class="a">30 days</div>',
        '<style>@media print{.a{display:none}} .a:after{opacity:0} nav .a{display:none}</style><p class="a">30 days',
        '<div class="faq-answer" style="display:none">30 days</div>',
        '<div class="hidden md:block">30 days</div>',
        '<section data-w-id="a1" style="opacity:0">30 days</section>',
        '<section style="opacity:0;transform:translateY(20px)">30 days</section>',
        '<style>.a{opacity:0;animation:appear 1s forwards}</style><p class="a">30 days',
        "<style>section{opacity:0} section.seen{opacity:1}</style><section>30 days</section>",
        "<style>p{color:transparent;background:linear-gradient(red,blue);background-clip:text}</style><p>30 days",
        '<style>.row{font-size:0} .cell{font:14px Arial}</style><div class="row"><p class="cell">30 days</div>',
        '<div hidden id="S:0">30 days</div><script>$RC("B:0","S:0")</script>',
        '<p id="more" hidden>30 days</p><script>function more() { $("#more").show() }</script>',
        '<noscript><style>.page{display:none}</style></noscript><div class="page">30 days</div>',
        '<h3>Can I return it?</h3><div style="display:none">30 days</div>',
        '<div role="dialog" hidden>30 days</div>',
        '<div style="font-size:0"><span style="font-size:14px">30 days</span></div>',
        '<p aria-hidden="true" style="overflow:hidden;opacity:0.9">30 days<input hidden>',
    ],
)
def test_what_a_reader_can_see_or_open_is_kept(page):
    document = read_html(page)
    assert "30 days" in text_of(document)
    assert not document.has_hidden_text


def test_a_hidden_cell_leaves_the_others_under_their_headings():
    page = "<table><tr><th>Item<th hidden>Cost<th>Price<tr><td>Mug<td hidden>1<td>4<tr hidden><td>Pot<td>2<td>9</table>"
    assert text_of(read_html(page)) == "| Item | Price |\n| --- | --- |\n| Mug | 4 |"


def test_what_word_hides_is_left_out():
    file = docx.Document()
    file.styles.add_style("Note", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    file.styles.add_style("Small note", WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Note"]
    file.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph = file.add_paragraph("Tea.")
    paragraph.add_run("s3cret").font.hidden = True
    paragraph.add_run("s3cret", "Aside")
    file.add_comment(paragraph.runs[0], "s3cret")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:t>s3cret</w:t></w:r></w:del>"))
    file.add_paragraph("s3cret", "Small note").add_run("Cake.").font.hidden = False
    kept, deleted = file.add_table(2, 1).rows
    kept.cells[0].paragraphs[0].add_run("s3cret").font.hidden = True
    deleted.cells[0].text = "s3cret"
    deleted._tr.get_or_add_trPr().append(parse_xml(f"<w:del {nsdecls('w')}/>"))
    file.save(content := io.BytesIO())

    document = read_office("a.docx", content.getvalue())

    assert (text_of(document), document.has_hidden_text) == ("Tea. Cake.", True)


@pytest.mark.parametrize(
    ("gone", "side", "text"), [(0, "gridBefore", "|  | L | 9 |"), (2, "gridAfter", "| Pot | L |  |")]
)
def test_a_word_row_that_skips_a_column_keeps_its_headings(gone, side, text):
    file = docx.Document()
    head, row = file.add_table(2, 3).rows
    for cell, content in zip([*head.cells, *row.cells], ["Item", "Size", "Price", "Pot", "L", "9"], strict=True):
        cell.text = content
    row._tr.remove(row.cells[gone]._tc)
    row._tr.get_or_add_trPr().append(parse_xml(f'<w:{side} {nsdecls("w")} w:val="1"/>'))
    file.save(content := io.BytesIO())

    assert text_of(read_office("a.docx", content.getvalue())).splitlines()[-1] == text
