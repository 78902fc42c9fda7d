from fastapi import FastAPI

from kibitz.gateway.http.context import Context
from kibitz.gateway.http.web import bootstrap, chats, files, memory, messages, pages, tools
from kibitz.gateway.http.web.site import Site


def add_web_page(app: FastAPI, context: Context) -> None:
    """These routes serve the page alone and change with it, so the API's description leaves them out."""
    app.state.site = Site(context)
    for router in (pages.router, bootstrap.pages):
        app.include_router(router, include_in_schema=False)
    for routes in (bootstrap, chats, files, memory, messages, tools):
        app.include_router(routes.router, prefix="/web", include_in_schema=False)
