"""`GET /metrics`: every process's figures, whichever replica is asked."""

import asyncio

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.overview_rpc import OverviewClient
from kibitz.gateway.http.access import UncachedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.telemetry.metrics import Metric, queue_gauges

router = APIRouter(route_class=UncachedRoute, tags=["health"])

_QUEUE_SECONDS = 3


async def _queue(runtime: Runtime) -> dict[Metric, float]:
    """Nothing while `state` is away: a zero would tell an autoscaler that all is quiet."""
    try:
        async with asyncio.timeout(_QUEUE_SECONDS):
            return queue_gauges(await runtime.client(OverviewClient, retry_seconds=0).get_queue(Empty()))
    except (UnavailableError, TimeoutError):
        return {}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(context: WithContext) -> PlainTextResponse:
    """In Prometheus's text format."""
    from kibitz.gateway.http.owner.exposition import exposition  # Most servers are never asked.

    replicas, queue = await asyncio.gather(context.runtime.list_replicas(), _queue(context.runtime))
    return PlainTextResponse(exposition(replicas, queue), media_type="text/plain; version=0.0.4")
