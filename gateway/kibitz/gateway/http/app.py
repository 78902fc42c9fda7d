"""Builds the FastAPI app from all the routers."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from kibitz.gateway.http import agents, catalogs, channels, files, handoffs, health, memory, notebooks, tools, turns
from kibitz.gateway.http.access import AccessMiddleware
from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.http.errors import ErrorBody, handle_errors
from kibitz.gateway.http.mcp import routes as mcp
from kibitz.gateway.http.openai import routes as openai
from kibitz.gateway.http.owner import answers, conversations, gaps, inbox, metrics, overview, system
from kibitz.gateway.http.owner import turns as owner_turns
from kibitz.gateway.http.web import routes as web
from kibitz.gateway.http.web.rate_limits import RateLimit
from kibitz.gateway.http.web.visitors import Site


def create_app(context: GatewayContext) -> FastAPI:
    app = FastAPI(
        title="Kibitz",
        version=version("kibitz"),
        responses={"4XX": {"model": ErrorBody}, "5XX": {"model": ErrorBody}},
        # The interactive pages would load scripts from other hosts.
        docs_url=None,
        redoc_url=None,
    )
    app.state.context, app.state.site = context, Site(context)
    app.state.mcp_rate = RateLimit(
        "requests", context.runtime.settings.mcp_requests_per_minute, 60, context.runtime.clock
    )
    handle_errors(app)
    app.add_middleware(AccessMiddleware, settings=context.runtime.settings)
    app.include_router(health.probes(context))
    # This only tells OpenAPI about keys. The middleware checks them.
    described_keys = [Depends(HTTPBearer(auto_error=False))]
    api = (openai, turns, channels, agents, files, memory, notebooks, tools, catalogs, handoffs, mcp)
    for routes in (*api, owner_turns, conversations, answers, gaps, inbox, overview, system, metrics):
        app.include_router(routes.router, dependencies=described_keys)
    app.include_router(web.router)
    return app
