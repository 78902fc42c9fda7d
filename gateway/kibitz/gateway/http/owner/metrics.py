"""`GET /metrics`: every process's figures in Prometheus's text format, whichever replica is asked."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from google.protobuf.empty_pb2 import Empty
from prometheus_client import generate_latest
from prometheus_client.metrics_core import Metric as Family
from prometheus_client.registry import Collector

from kibitz.contracts.v1.overview_rpc import OverviewClient
from kibitz.contracts.v1.trace_pb2 import Replica
from kibitz.gateway.http.access import UncachedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.owner.system import by_service
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.telemetry.metrics import OF_A_PROCESS, Metric, queue_gauges

_REPLICAS = Metric("kibitz.replicas", "gauge", "Processes that run a service and answered in time.")
router = APIRouter(route_class=UncachedRoute, tags=["health"])

_QUEUE_SECONDS = 3


@dataclass
class _Figures(Collector):
    replicas: Sequence[Replica]
    queue: dict[Metric, float]

    def collect(self) -> Iterator[Family]:
        for metric in OF_A_PROCESS:
            family, usual_suffix = _family(metric), "_total" if metric.kind == "counter" else ""
            for replica in self.replicas:
                for sample in (each for each in replica.samples if each.metric == metric.name):
                    # A sum over processes would fall when one of them stops, and be taken for a reset.
                    labels = {**sample.labels, "replica": replica.id}
                    family.add_sample(family.name + (sample.suffix or usual_suffix), labels, sample.value)
            yield family
        for metric, value in self.queue.items():
            family = _family(metric)
            family.add_sample(family.name, {}, value)
            yield family
        family = _family(_REPLICAS)
        for service, replicas in by_service(self.replicas).items():
            family.add_sample(family.name, {"service": service}, len(replicas))
        yield family


def _family(metric: Metric) -> Family:
    name = metric.name.replace(".", "_") + ("_seconds" if metric.unit == "s" else "")
    return Family(name, metric.description, metric.kind)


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
    replicas, queue = await asyncio.gather(context.runtime.list_replicas(), _queue(context.runtime))
    return PlainTextResponse(generate_latest(_Figures(replicas, queue)), media_type="text/plain; version=0.0.4")
