"""Adds the pages and their routes to the app."""

from fastapi import FastAPI

from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.http.web import bootstrap, chats, files, memory, messages, pages, tools
from kibitz.gateway.http.web.site import Site


def add_web_page(app: FastAPI, context: GatewayContext) -> None:
    """These routes serve only the page and change with it, so OpenAPI leaves them out."""
    app.state.site = Site(context)
    app.include_router(pages.router)
    for routes in (bootstrap, chats, files, memory, messages, tools):
        app.include_router(routes.router, prefix="/web", include_in_schema=False)
