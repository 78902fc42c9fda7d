"""Metrics in Prometheus's text format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from prometheus_client import generate_latest
from prometheus_client.metrics_core import Metric as Family
from prometheus_client.registry import Collector

from kibitz.contracts.v1.trace_pb2 import Replica
from kibitz.gateway.http.owner.system import by_service
from kibitz.shared.platform.telemetry.metrics import OF_A_PROCESS, Metric

_REPLICAS = Metric("kibitz.replicas", "gauge", "Processes that run a service and answered in time.")


def exposition(replicas: Sequence[Replica], queue: dict[Metric, float]) -> bytes:
    return generate_latest(_Figures(replicas, queue))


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
