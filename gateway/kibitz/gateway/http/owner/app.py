"""The page, and all the routes of this package as one router."""

from fastapi import APIRouter, Depends, Response
from fastapi.security import HTTPBearer

from kibitz.gateway.http.owner import metrics, system, turns
from kibitz.gateway.http.web.pages import STATIC, page

router = APIRouter()
for _routes in (turns, system, metrics):
    # This only tells OpenAPI about keys. The middleware checks them.
    router.include_router(_routes.router, dependencies=[Depends(HTTPBearer(auto_error=False))])


@router.get("/owner", include_in_schema=False)
async def owners_page() -> Response:
    """Anyone may load it, for it is empty until it has asked the routes above."""
    return page(STATIC / "owner" / "index.html")
