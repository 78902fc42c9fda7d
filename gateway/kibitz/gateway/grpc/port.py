"""The gRPC server: health checks, the services' own methods for operators, and the public API."""

import dataclasses
import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from kibitz.gateway.auth import OPEN, Access, Trust, admit, listening_host
from kibitz.shared.agents.turns.submission import MAX_FILE_BYTES
from kibitz.shared.platform import errors
from kibitz.shared.platform.bus.deadline import TIMEOUT_HEADER
from kibitz.shared.platform.bus.endpoint import Endpoint
from kibitz.shared.platform.bus.transport import Packet
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.tasks import DRAIN_SECONDS, grace_left

log = logging.getLogger(__name__)

RpcContext = grpc.aio.ServicerContext[bytes, bytes]

_PUBLIC_PACKAGES = "kibitz.contracts.api."
_MAX_MESSAGE_BYTES = MAX_FILE_BYTES + 2**20

_STATUS = {
    errors.InvalidInputError.code: grpc.StatusCode.INVALID_ARGUMENT,
    errors.TooLargeError.code: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.RateLimitedError.code: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.OverBudgetError.code: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.ModelCappedError.code: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.NotFoundError.code: grpc.StatusCode.NOT_FOUND,
    errors.UnauthenticatedError.code: grpc.StatusCode.UNAUTHENTICATED,
    errors.ForbiddenError.code: grpc.StatusCode.PERMISSION_DENIED,
    errors.LeaseLostError.code: grpc.StatusCode.ABORTED,
    errors.UnavailableError.code: grpc.StatusCode.UNAVAILABLE,
    errors.UnwritableError.code: grpc.StatusCode.UNAVAILABLE,
    errors.OverloadedError.code: grpc.StatusCode.UNAVAILABLE,
    errors.UnconfirmedError.code: grpc.StatusCode.UNAVAILABLE,
    errors.ModelUnavailableError.code: grpc.StatusCode.UNAVAILABLE,
    errors.DeadlineError.code: grpc.StatusCode.DEADLINE_EXCEEDED,
}


def _is_public(endpoint: Endpoint) -> bool:
    return endpoint.method.full_name.startswith(_PUBLIC_PACKAGES)


def _access_to(path: str) -> Access:
    service = path.removeprefix("/").partition("/")[0]
    if service in (health.SERVICE_NAME, reflection.SERVICE_NAME):
        return OPEN
    return Access(Trust.CLIENT) if service.startswith(_PUBLIC_PACKAGES) else Access()


def _headers(metadata: Iterable[Sequence[str | bytes]] | None) -> dict[str, str]:
    return {str(key): value for key, value in metadata or () if isinstance(value, str)}


async def _abort(error: errors.KibitzError, context: RpcContext) -> None:
    details = [("kibitz-error", error.code)]
    if error.retry_after:
        details.append(("retry-after", str(math.ceil(error.retry_after))))
    await context.abort(_STATUS.get(error.code, grpc.StatusCode.INTERNAL), str(error), tuple(details))


class _AccessInterceptor(grpc.aio.ServerInterceptor):
    """Checks access before every method, so that none can be left out."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        try:
            admit(self._settings, _access_to(details.method), _headers(details.invocation_metadata))
        except errors.KibitzError as error:
            refusal = error

            async def refuse(_: object, context: RpcContext) -> None:
                await _abort(refusal, context)

            return grpc.stream_stream_rpc_method_handler(refuse)
        return await continuation(details)


def _handler(endpoint: Endpoint) -> "grpc.RpcMethodHandler[bytes, bytes]":
    async def answer(request: bytes, context: RpcContext) -> None:
        headers = _headers(context.invocation_metadata())
        if left := context.time_remaining():
            headers[TIMEOUT_HEADER] = str(left)
        try:
            await endpoint(Packet.from_wire(request, headers), context.write)
        except errors.KibitzError as error:
            await _abort(error, context)

    # On the wire, a unary reply is a stream of one.
    return grpc.unary_stream_rpc_method_handler(answer)


@asynccontextmanager
async def grpc_port(endpoints: Sequence[Endpoint], settings: Settings) -> AsyncIterator[int]:
    """Gives the port, which the system chooses unless a setting names one."""
    server = grpc.aio.server(
        interceptors=[_AccessInterceptor(settings)],
        options=[("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", _MAX_MESSAGE_BYTES)],
    )
    for endpoint in endpoints:
        handler = _handler(dataclasses.replace(endpoint, system="grpc"))
        service = endpoint.method.containing_service.full_name
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service, {endpoint.method.name: handler})]
        )

    services = sorted({endpoint.method.containing_service.full_name for endpoint in endpoints})
    checks = health.aio.HealthServicer()
    for service in services:
        await checks.set(service, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server)

    host = listening_host(settings)
    address = f"[{host}]" if ":" in host else host
    try:
        port = server.add_insecure_port(f"{address}:{settings.grpc_port or 0}")
    except RuntimeError:
        raise errors.InvalidInputError(
            f"Port {settings.grpc_port} is taken. Choose another KIBITZ_GRPC_PORT."
        ) from None
    await server.start()
    log.info("gRPC is on %s:%d", address, port)
    try:
        yield port
    finally:
        await checks.enter_graceful_shutdown()
        await server.stop(grace_left(DRAIN_SECONDS if any(map(_is_public, endpoints)) else 1))
