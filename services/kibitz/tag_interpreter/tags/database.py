"""`database` and `request`: a table that the model writes, and SQL over it."""

from functools import partial

from kibitz.contracts.stored.v1.steps_pb2 import TagResult
from kibitz.shared.agents.tags import DatabaseOptions
from kibitz.shared.models.markup.escaping import program, table
from kibitz.shared.models.markup.parser import Element, Text
from kibitz.shared.platform.bus.payer import payer
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.storable import storable
from kibitz.tag_interpreter.output.layout import Gap
from kibitz.tag_interpreter.scope import Desk, Shown
from kibitz.tag_interpreter.sql.query import run_query
from kibitz.tag_interpreter.sql.tables import CATALOG, Table, read_table
from kibitz.tag_interpreter.tags import programs


def show_table(desk: Desk, element: Element) -> None:
    try:
        _read_and_show(desk, element)
    except InvalidInputError:
        desk.draft.paragraph(element.body.strip())


def keep_table(desk: Desk, element: Element) -> None:
    name = (element.attributes.get("table") or element.attributes.get("name") or "data").lower()
    is_catalog = name == CATALOG and desk.turn.agent.catalog is not None
    if not element.body.strip() and (is_catalog or name in desk.tables):
        desk.draft.add(Gap.NONE)  # It only names the table that the next request reads.
        return
    if name.startswith("sqlite_") or is_catalog:
        desk.tell(element, f"The name {name} is taken, and that table cannot be changed. Choose another.")
        return
    try:
        desk.tables[name] = written = _read_and_show(desk, element)
    except InvalidInputError as error:
        desk.tell(element, str(error))
        return
    desk.draft.block("database", {"table": name}, table(written.columns, written.rows))


def run_request(desk: Desk, element: Element) -> None:
    if not programs.is_meant_to_run(element):
        programs.show(desk, element)
        return
    turn, sql, result_id = desk.turn, program(element.body), desk.id_of(element)

    async def query() -> TagResult:
        catalog = await turn.resources.catalogs.get(turn.context.agent)
        limits = turn.agent.tags.database or DatabaseOptions()
        found, has_more = await turn.runtime.workers.threads.run(
            payer.get(), partial(run_query, sql, desk.tables, catalog, limits)
        )
        more = f"\n| … {'| ' * (len(found.columns) - 1)}|" if has_more else ""
        attributes = {"rows": str(len(found.rows)), "more": str(has_more).lower()}
        return TagResult(text=storable(table(found.columns, found.rows)) + more, attributes=attributes)

    async def work() -> str:
        result = await desk.once(element, query)
        status = "failed" if result.failed else "ok"
        desk.draft.block("request", {"id": result_id}, sql)
        desk.draft.block("output", {"id": result_id, "status": status, **result.attributes}, result.text)
        if result.failed:
            return f"Error: {result.text}"
        desk.show_result(result_id, Shown(Text(result.text)))
        more = " There are more." if result.attributes["more"] == "true" else ""
        return f"{result.text}\n[Rows shown: {result.attributes['rows']}.{more}]"

    desk.ask(element, work)


def _read_and_show(desk: Desk, element: Element) -> Table:
    written = read_table(program(element.body))
    desk.draft.paragraph(table(written.columns, written.rows))
    return written
