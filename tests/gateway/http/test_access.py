"""Every route and every gRPC method, as each kind of caller."""

import asyncio
import re
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

import grpc
import httpx2
import pytest
import pytest_asyncio
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from kibitz.cli.services import SERVICES, running
from kibitz.gateway.grpc.port import grpc_port
from kibitz.gateway.grpc.service import TurnService
from kibitz.gateway.http.app import create_app
from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.http.server import http_server
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings

pytestmark = pytest.mark.asyncio(loop_scope="module")

KEYS = {"api_keys": ("client", "both"), "staff_keys": ("staff", "both"), "admin_keys": ("red green blue",)}
# Written out, so that opening a route to more callers means changing this test.
OPEN = {
    *("/healthz", "/readyz", "/openapi.json", "/", "/embed", "/widget.js", "/owner"),
    *("/static/x", "/static/chat/translations.js", "/v1/links/x/x"),
}
FOR_THE_OWNER = re.compile(r"/owner/api/|/v1/agents/x/catalog|/later|/mounted")
FOR_STAFF = re.compile(r"/owner/api/inbox/|/v1/handoffs")
OUTSIDERS = [
    {"x-forwarded-for": "192.0.2.1"},
    {"x-forwarded-for": "127.0.0.1"},
    {"x-forwarded-port": "443"},
    {"forwarded": "for=192.0.2.1"},
    {"via": "1.1 proxy"},
    {"x-real-ip": "192.0.2.1"},
    {"cf-connecting-ip": "192.0.2.1"},
    {"true-client-ip": "192.0.2.1"},
    {"origin": "https://shop.example"},
    {"origin": "http://127.0.0.1.shop.example"},
    {"origin": "null"},
    {"referer": "https://shop.example/"},
    {"sec-fetch-site": "cross-site"},
]
FOREIGN_HOSTS = [{"host": host} for host in ("shop.example", "localhost.shop.example:80", "192.0.2.1", "")]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def host(tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("access"), sandbox="off")
    async with Host.open(settings) as opened, running(opened, SERVICES), Runtime("http", opened) as runtime:
        await runtime.serve(TurnService(runtime, []))
        yield opened


@asynccontextmanager
async def gateway(host, **settings):
    async with Runtime("http", replace(host, settings=host.settings.model_copy(update=settings))) as runtime:
        yield runtime


def routes_of(app, prefix=""):
    for route in iter_route_contexts(app.routes):
        path = prefix + re.sub(r"\{.*?\}", "x", route.path)
        if isinstance(mounted := getattr(route.original_route, "app", None), FastAPI):
            yield from routes_of(mounted, path)
        else:
            yield from ((method, path) for method in route.methods - {"HEAD"})


async def refused_routes(host, headers, **settings):
    """The paths of all routes, and of those that refuse the caller. Some were added with no thought of access."""
    async with gateway(host, **settings) as runtime:
        app, mounted = create_app(GatewayContext(runtime, [])), FastAPI()
        for path in ("/later", "/v1/later"):
            app.add_api_route(path, lambda: "secret")
        app.mount("/mounted", mounted)
        routes, refused = set(routes_of(app)), set()
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://127.0.0.1") as http:
            for method, path in routes:
                answer = await http.request(method, path, headers={"kibitz-visitor": "none"} | headers)
                # Past the rule, the page's routes still ask who the visitor is, and whether an agent is there for them.
                is_past_the_rule = re.search("unknown_visitor|invalid_identity|No agent here", answer.text)
                if answer.status_code in (401, 403) and not is_past_the_rule:
                    refused.add((method, path))
    assert {("GET", "/v1/users/x/export"), ("GET", "/metrics"), ("GET", "/mounted/openapi.json")} < routes
    return routes, refused


@pytest.mark.parametrize("headers", OUTSIDERS + FOREIGN_HOSTS, ids=str)
async def test_with_no_keys_every_route_refuses_whoever_is_not_on_this_machine(host, headers):
    routes, refused = await refused_routes(host, headers)
    assert {path for _, path in routes - refused} == OPEN


@pytest.mark.parametrize("headers", [{}, {"host": "LocalHost:8000"}, {"host": "[::1]:80", "authorization": "Bearer x"}])
async def test_with_no_keys_a_program_on_this_machine_is_the_owner(host, headers):
    assert (await refused_routes(host, headers))[1] == set()


async def test_with_no_keys_our_own_pages_reach_only_their_routes(host):
    routes, refused = await refused_routes(host, {"origin": "http://127.0.0.1", "sec-fetch-site": "same-origin"})
    assert refused == {each for each in routes if each[1] not in OPEN and not re.match("/web|/owner|/metrics", each[1])}


def is_for_anyone(path):
    return path in {*OPEN, "/.well-known/ucp"} or path.startswith("/web/")


@pytest.mark.parametrize(
    ("key", "may_call"),
    [
        (None, is_for_anyone),
        ("red", lambda path: path in OPEN),
        ("client", lambda path: not FOR_THE_OWNER.match(path) and not FOR_STAFF.match(path)),
        ("staff", lambda path: is_for_anyone(path) or FOR_STAFF.match(path)),
        ("both", lambda path: not FOR_THE_OWNER.match(path) or FOR_STAFF.match(path)),
        ("red green blue", lambda path: True),
    ],
)
async def test_with_keys_every_route_goes_by_the_key_alone(host, key, may_call):
    headers = {"host": "shop.example", "via": "1.1 proxy"} | ({"authorization": f"Bearer {key}"} if key else {})
    routes, refused = await refused_routes(host, headers, **KEYS)
    assert refused == {(method, path) for method, path in routes if not may_call(path)}


@pytest.mark.parametrize(("path", "status"), [("/v1/users/x/export", b"403"), ("/healthz", b"200"), ("/no", b"404")])
async def test_a_proxy_that_adds_no_header_is_known_by_its_protocol(host, path, status):
    async with gateway(host) as runtime, http_server(runtime, [], 0) as address:
        port = int(address.rpartition(":")[2])
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(f"GET {path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\nConnection: close\r\n\r\n".encode())
        assert (await reader.read()).split()[1] == status
        writer.close()
        await writer.wait_closed()


async def refused_methods(host, headers, **settings):
    methods = {f"/{each.method.containing_service.full_name}/{each.method.name}" for each in host.endpoints}
    async with AsyncExitStack() as stack:
        port = await stack.enter_async_context(grpc_port(host.endpoints, host.settings.model_copy(update=settings)))
        channel = grpc.aio.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)])
        await stack.enter_async_context(channel)
        assert await channel.unary_unary("/grpc.health.v1.Health/Check")(b"", metadata=list(headers.items()))
        # The request cannot be parsed, so a method that lets the caller in does nothing.
        calls = {name: channel.unary_unary(name)(b"\xff", metadata=list(headers.items())) for name in methods}
        codes = {name: (await call.code()).name for name, call in calls.items()}
    assert set(codes.values()) <= {"INVALID_ARGUMENT", "PERMISSION_DENIED", "UNAUTHENTICATED"}
    return methods, {name for name in methods if codes[name] != "INVALID_ARGUMENT"}


@pytest.mark.parametrize("headers", [{}, *OUTSIDERS], ids=str)
async def test_with_no_keys_every_grpc_method_is_for_this_machine_alone(host, headers):
    methods, refused = await refused_methods(host, headers)
    assert refused == (methods if headers else set())


@pytest.mark.parametrize(
    ("key", "opens"),
    [("red", "nothing"), ("staff", "nothing"), ("client", "/kibitz.contracts.api."), ("red green blue", "/")],
)
async def test_with_keys_every_grpc_method_goes_by_the_key(host, key, opens):
    methods, refused = await refused_methods(host, {"authorization": f"Bearer {key}", "via": "2 proxy"}, **KEYS)
    assert refused == {name for name in methods if not name.startswith(opens)}
