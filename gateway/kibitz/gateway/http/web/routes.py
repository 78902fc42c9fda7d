"""All the routes of the pages. They change with the pages, so OpenAPI leaves them out."""

from fastapi import APIRouter

from kibitz.gateway.http.web import bootstrap, chats, feedback, files, memory, messages, pages, staff_replies, tools

router = APIRouter(include_in_schema=False)
router.include_router(pages.router)
for _routes in (bootstrap, chats, feedback, files, memory, messages, staff_replies, tools):
    router.include_router(_routes.router, prefix="/web")
