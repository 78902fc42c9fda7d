"""The turns of one process on PostgreSQL, directly and through PgBouncer in transaction mode."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.speed import servers, turns
from scripts.servers import pgbouncer_node, postgres_server


@contextmanager
def _on_postgres(folder: Path, model_url: str, *, pooled: bool) -> Iterator[servers.Target]:
    with ExitStack() as stack:
        url = stack.enter_context(postgres_server(folder / "postgres"))
        if pooled:
            url = stack.enter_context(pgbouncer_node(folder / "pgbouncer", url, "transaction")).url
        yield stack.enter_context(servers.kibitz(folder / "kibitz", model_url, database_url=url))


if __name__ == "__main__":
    turns.main({"direct": partial(_on_postgres, pooled=False), "PgBouncer": partial(_on_postgres, pooled=True)})
