from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.agents.tags import DatabaseOptions
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.tag_interpreter.sql import CatalogTable, SqlTable, read_table, run_query
from tests.support.interpreter import blocks

REACTIONS = """Some reactions:
<llmi:database table="reactions">
  <tr><th>Acid</th><th>Base</th><th>Gives CO2</th></tr>
  <tr><td>Citric</td><td>Baking soda</td><td>Yes</td></tr>
  <tr><td>Nitric</td><td>Ammonia</td><td>No</td></tr>
</llmi:database>
Those that fizz:
<llmi:request execute=true>
    SELECT Acid from `reactions` where `Gives CO2` = 'Yes'
</llmi:request> All of them."""
ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)"
CATALOG = CatalogTable.of([CatalogItem("007", "Tent", {"price": 90, "uses": ["camping", "hiking"], "Name": "T"})])


def rows_of(sql, **limits):
    tables = {"t": read_table("n,word\n10,Ten\n9,nine\nunknown,some\n")}
    return run_query(sql, tables, CATALOG, DatabaseOptions(**limits))


async def test_a_table_is_loaded_and_the_rows_are_inserted(bench):
    await bench.start(tags=["database"])
    result = await bench.say("Which pairs give off gas?", REACTIONS, "Only citric acid.")
    assert result.text == (
        "Some reactions:\n\n| Acid | Base | Gives CO2 |\n| --- | --- | --- |\n| Citric | Baking soda | Yes |\n"
        "| Nitric | Ammonia | No |\n\nThose that fizz:\n\n| Acid |\n| --- |\n| Citric |\n\nOnly citric acid."
    )
    assert "| Citric |" in bench.told
    assert blocks(result, "output")[0].attributes["rows"] == "1"


async def test_a_wrong_request_is_told_only_to_the_model(bench):
    await bench.start(tags=["database"])
    result = await bench.say("Go", "<llmi:request>SELECT * FROM absent</llmi:request>", "I have no table.")
    assert result.text == "I have no table."
    assert "no such table: absent" in bench.told


async def test_the_catalog_is_a_table_that_the_model_is_told_about(bench):
    await bench.start(tags={"expert": {"agents": {"shop": "stock"}}})
    items = [{"name": "Tent", "weight": 3, "supplier": "Acme"}, {"name": "Stove", "weight": 1, "supplier": "Acme"}]
    await bench.publish("shop", tags=["database"], catalog={"items": items, "private": ["supplier"]})
    request = (
        "<llmi:database table=catalog/><llmi:request>SELECT name FROM catalog ORDER BY weight LIMIT 1</llmi:request>"
    )
    await bench.say("Ask", "<llmi:expert>What is lightest?</llmi:expert>", request, "The stove.", "The stove.")
    taught, answered = bench.model.requests[1:3]
    assert '"weight" (3)' in taught.prompt
    assert "| Stove |" in answered.prompt
    assert "Acme" not in answered.prompt


@pytest.mark.slow
async def test_a_question_about_the_whole_catalog_reaches_its_table(bench):
    catalog = {"items": [{"name": "Tent", "price": 90}, {"name": "Stove", "price": 30}]}
    await bench.start(services=["retrieval", "intent", "dialogue"], fakes=False, tags=["database"], catalog=catalog)
    request = "<llmi:request>SELECT avg(price) AS mean FROM catalog</llmi:request>"
    for reading in ("Not JSON", {"commands": [{"do": "act"}]}):
        result = await bench.say("What is the average price?", reading, request, "There.")
        assert result.text.startswith("| mean |\n| --- |\n| 60 |\n\nThere.")
    bench.model.answer = "Not JSON"
    assert (await bench.say("I want a tent")).items[0].name == "Tent"


@pytest.mark.parametrize(
    "body",
    [
        "<table><tr><th>a<th>b</tr><tr><td>1<td>x, &amp; y</table>",
        "| a | b |\n|:--|--:|\n| 1 | x, & y |",
        '\n  a, b\n  1, "x, & y"\n',
        "a\tb\n1\tx, & y",
    ],
)
def test_a_table_in_any_notation(body):
    assert read_table(body) == SqlTable(["a", "b"], [["1", "x, & y"]])


def test_dashes_and_empty_cells_in_markdown_are_values():
    assert read_table("|a|b|\n|-|-|\n|-|-|\n||2|").rows == [["-", "-"], ["", "2"]]


def test_ragged_rows_and_repeated_headings_are_kept():
    assert read_table('a,A\n1\n1,2,"3"""') == SqlTable(["a", "A_", "column_3"], [["1", "", ""], ["1", "2", '3"']])


@given(
    st.lists(st.sampled_from(["<tr>", "<td>", "</td>", "<![x", "<!", "&#", "|", "-", ",", '"', "\n", "\r", "a", "1"]))
)
def test_any_text_is_an_even_table_or_a_refusal(parts):
    with suppress(InvalidInputError):
        table = read_table("".join(parts))
        assert {len(row) for row in table.rows} <= {len(table.columns)}


def test_numbers_sort_as_numbers_and_codes_keep_their_zeros():
    assert rows_of("SELECT n FROM t WHERE word IN ('ten', 'nine') ORDER BY n")[0].rows == [["9"], ["10"]]
    assert rows_of("SELECT id, price * 2, uses FROM catalog")[0].rows == [["007", "180", "camping, hiking"]]


def test_rows_are_capped():
    found, has_more = rows_of(f"{ENDLESS} SELECT x FROM n", rows=2)
    assert (found.rows, has_more) == ([["1"], ["2"]], True)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("DELETE FROM catalog", "read-only"),
        ("UPDATE t SET n = 1", "read-only"),
        ("DROP TABLE t", "read-only"),
        ("ATTACH 'other.db' AS other", "read-only"),
        ("VACUUM INTO 'copy.db'", "read-only"),
        ("PRAGMA writable_schema = 1", "read-only"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT zeroblob(1e9)", "too big"),
        ("SELECT CAST(x'ff' AS TEXT)", "decode"),
        ("-- nothing", "no SELECT"),
        (f"{ENDLESS} SELECT count(*) FROM n", "took longer"),
    ],
)
def test_refusals(sql, cause):
    with pytest.raises(InvalidInputError, match=cause):
        rows_of(sql, seconds=0.05 if "count" in sql else 60)
