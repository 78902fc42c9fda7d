"""The `kibitz` command, patched so that `state` takes any lease's token for the current one."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from kibitz.cli.main import app
from kibitz.contracts.v1.turn_pb2 import Lease
from kibitz.state.turns import leases, lifecycle


def _taking_any_token(write: Callable[..., Any]) -> Callable[..., Any]:
    def unfenced(connection: sa.Connection, lease: Lease, *more: object) -> Any:
        current = Lease(turn_id=lease.turn_id, token=lifecycle.get_turn(connection, lease.turn_id).attempt)
        return write(connection, current, *more)

    return unfenced


if __name__ == "__main__":
    leases.hold_until = _taking_any_token(leases.hold_until)
    lifecycle.commit = _taking_any_token(lifecycle.commit)
    app()
